use lendtab_core::input::aim::Need;
use lendtab_core::input::control::{Control, ControlRequest, Kind};
use lendtab_core::input::fill::{self, MAX_VALUE_BYTES, ReadBack};
use lendtab_protocol::commands::{Fill, Filled};
use lendtab_protocol::{Error, Handle, Reason, Result};

use crate::act::action::{Action, vanished};
use crate::page::secrets;
use crate::page::targets::{self, Element};
use crate::state::handles::OnTab;

impl Handle<Fill> for OnTab {
    async fn handle(&self, request: Fill) -> Result<Filled> {
        let value = request.text.value.unwrap_or_default().replace("\r\n", "\n");
        if value.len() > MAX_VALUE_BYTES {
            return Err(Error::new(
                Reason::InvalidArgument,
                format!("a value may have {} MiB at most", MAX_VALUE_BYTES >> 20),
            ));
        }
        let (mut action, element) = Action::on(self, &request.target.required()?).await?;
        let trial =
            ControlRequest { target: Some(element.reference), contents: true, trial: Some(value.clone()) };
        let field = action.control(element.frame, trial).await?.ok_or_else(|| vanished(&element))?;
        if field.secret {
            secrets::note_filled(self, &value, &action.page);
        }
        fill::check(&field, &element.description, &value)?;
        action.focus(&element, Need::Typing, true).await?;

        let (kind, wanted, held) = action.write(&element, &field, &value, request.no_clear).await?;
        let readable = action.capture_again(None).await?;
        // A framework may put its own value back when it renders. An editor was read after that already.
        let settled = if kind == Kind::Editor { None } else { read_back(&mut action, &element).await? };
        let field = Control { value: settled.map_or(held, |field| field.value), ..field };
        let reformatted = match fill::judge(kind, &wanted, &field.value) {
            ReadBack::Exact => None,
            ReadBack::Reformatted => {
                Some(if field.secret { "•••".into() } else { field.value.clone() })
            }
            ReadBack::Mismatch => return Err(fill::mismatch(&field, &element.description, &wanted)),
        };
        Ok(Filled {
            acted: action.into_report(readable).await?,
            value_length: field.value.chars().count(),
            reformatted,
        })
    }
}

/// The field as it is now, or the one that the page has drawn in its place.
async fn read_back(action: &mut Action<'_>, element: &Element) -> Result<Option<Control>> {
    let field = action.contents(element).await?;
    if field.is_some() || action.has_left() {
        return Ok(field);
    }
    let label = action.tab.read(|tab| tab.shown.label(element.reference))?;
    let Some(node) = label.and_then(|label| action.page.successor(&label)) else {
        action.tab.call().note("the field left the page before it could be read back");
        return Ok(None);
    };
    let successor = targets::element(action.tab, &mut action.page, node).await?;
    action.contents(&successor).await
}
