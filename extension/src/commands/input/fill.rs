use lendtab_core::input::aim::Need;
use lendtab_core::input::control::{Control, ControlRequest, Kind};
use lendtab_core::input::fill::{self, MAX_VALUE_BYTES, ReadBack};
use lendtab_protocol::commands::{Fill, Filled};
use lendtab_protocol::{Error, Handle, Reason, Result};

use crate::act::action::{Action, vanished};
use crate::page::secrets;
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
        if field.kind() == Kind::Editor
            && let Some(part) = action.part_to_fill(&element, request.no_clear).await?
        {
            return action.replace_found(part, &value).await;
        }
        action.focus(&element, Need::Typing, true).await?;

        let (kind, wanted, held) = action.write(&element, &field, &value, request.no_clear).await?;
        let readable = action.capture_again(None).await?;
        // A framework may put its own value back when it renders. An editor was read after that already.
        let is_read = kind == Kind::Editor && action.contents(&element).await?.is_some();
        let settled = if is_read { None } else { action.read_back(&element, &field).await? };
        action.note_read_back(is_read || settled.is_some());
        let field = Control { value: settled.map_or(held, |field| field.value), ..field };
        let reformatted = match fill::judge(kind, &wanted, &field.value) {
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
