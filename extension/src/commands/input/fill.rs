use lendtab_core::input::aim::Need;
use lendtab_core::input::control::{Control, ControlRequest, Kind};
use lendtab_core::input::fill::{self, MAX_VALUE_BYTES, ReadBack};
use lendtab_protocol::commands::{Fill, Filled};
use lendtab_protocol::{Error, Handle, Reason, Result};

use crate::act::action::{Action, vanished};
use crate::page::secrets;
use crate::page::targets::Element;
use crate::state::handles::OnTab;

pub(super) fn checked_value(value: Option<String>) -> Result<String> {
    let value = value.unwrap_or_default().replace("\r\n", "\n");
    if value.len() > MAX_VALUE_BYTES {
        let message = format!("a value may have {} MiB at most", MAX_VALUE_BYTES >> 20);
        return Err(Error::new(Reason::InvalidArgument, message));
    }
    Ok(value)
}

impl Handle<Fill> for OnTab {
    async fn handle(&self, request: Fill) -> Result<Filled> {
        let value = checked_value(request.text.value)?;
        let (mut action, element) = Action::on(self, &request.target.required()?).await?;
        let mut field = try_value(&action, &element, &value).await?;
        if let Some(slider) = action.slider_for(&element, &field, &value).await? {
            return Box::pin(action.fill_slider(&element, slider, &value)).await;
        }
        if let Err(error) = fill::check(&field, &element.description, &value)
            && error.reason == Reason::TargetNotFillable
        {
            let Some(woken) = Box::pin(action.wake_field(&element)).await? else {
                return Err(action.still_closed(error).await);
            };
            let is_same_field = field.kind().takes_text() && field.reference == Some(woken.field.reference);
            field = try_value(&action, &woken.field, &value).await?;
            if !is_same_field {
                return Box::pin(action.fill_opened(&element, woken, field, (&value, request.no_clear)))
                    .await;
            }
        }
        fill::check(&field, &element.description, &value)?;
        if field.kind() == Kind::Editor
            && let Some(part) = action.part_to_fill(&element, request.no_clear).await?
        {
            return action.replace_found(part, &value).await;
        }
        action.focus(&element, Need::Typing, true).await?;

        let mut written = write(&mut action, &element, &field, &value, request.no_clear).await?;
        let was_asked_to_change =
            fill::judge(written.kind, &written.wanted, &field.value) == ReadBack::Mismatch;
        if was_asked_to_change
            && written.kind != Kind::Editor
            && Box::pin(action.click_if_ignored(&element, &field)).await?
        {
            written = write(&mut action, &element, &field, &value, request.no_clear).await?;
        }
        let Written { kind, wanted, mut field, readable } = written;
        let has_chips = Box::pin(action.finish_chips(&element, &mut field, &wanted)).await?;
        let reformatted = match fill::judge(kind, &wanted, &field.value) {
            _ if has_chips => None,
            ReadBack::Exact => None,
            ReadBack::Reformatted => {
                Some(if field.secret { "•••".into() } else { field.value.clone() })
            }
            ReadBack::Mismatch => {
                return Err(action.refusal(fill::mismatch(&field, &element.description, &wanted)).await);
            }
        };
        Ok(Filled {
            acted: action.into_report(readable).await?,
            value_length: field.value.chars().count(),
            reformatted,
        })
    }
}

/// Reads a field, with what `value` would become in it.
async fn try_value(action: &Action<'_>, element: &Element, value: &str) -> Result<Control> {
    let trial = ControlRequest { target: Some(element.reference), contents: true, trial: Some(value.into()) };
    let field = action.control(element.frame, trial).await?.ok_or_else(|| vanished(element))?;
    if field.secret {
        secrets::note_filled(action.tab, value, &action.page);
    }
    Ok(field)
}

struct Written {
    kind: Kind,
    wanted: String,
    /// As it is once the page has settled.
    field: Control,
    readable: bool,
}

async fn write(
    action: &mut Action<'_>,
    element: &Element,
    field: &Control,
    value: &str,
    append: bool,
) -> Result<Written> {
    let (kind, wanted, held) = action.write(element, field, value, append).await?;
    let readable = action.capture_again(None).await?;
    // A framework may put its own value back when it renders. An editor was read after that already,
    // unless it has been replaced.
    let is_same = !action.page.redrawn.contains(&element.reference);
    let is_read = kind == Kind::Editor && is_same && action.contents(element).await?.is_some();
    let settled = if is_read { None } else { action.read_back(element, field).await? };
    action.note_read_back(is_read || settled.is_some());
    let field = Control { value: settled.map_or(held, |field| field.value), ..field.clone() };
    Ok(Written { kind, wanted, field, readable })
}
