use lendtab_core::input::choose::Wanted;
use lendtab_core::input::control::Kind;
use lendtab_protocol::commands::{SelectOptions, Selected};
use lendtab_protocol::{Handle, Result};

use crate::act::action::{Action, vanished};
use crate::state::handles::OnTab;

impl Handle<SelectOptions> for OnTab {
    async fn handle(&self, request: SelectOptions) -> Result<Selected> {
        let wanted = Wanted::all_of(&request);
        let (mut action, element) = Action::on(self, &request.target.required()?).await?;
        let control = action.contents(&element).await?.ok_or_else(|| vanished(&element))?;
        let (readable, multiple, chosen) = if control.kind() == Kind::Select {
            let (readable, chosen) = action.select_native(&element, &control, &wanted).await?;
            (readable, control.multiple, chosen)
        } else {
            let mut chosen = Vec::new();
            for &one in &wanted {
                chosen.push(action.select_aria(&element, &control, one, wanted.len() > 1).await?);
            }
            (!action.has_left() || action.capture_again(None).await?, wanted.len() > 1, chosen)
        };
        let (selected_values, selected_labels) = chosen.into_iter().map(|it| (it.value, it.label)).unzip();
        Ok(Selected {
            acted: action.into_report(readable).await?,
            multiple,
            selected_values,
            selected_labels,
        })
    }
}
