use lendtab_core::input::aim::Need;
use lendtab_core::input::step::Step;
use lendtab_protocol::commands::{Blur, Focus, Focused};
use lendtab_protocol::{Handle, Result};

use crate::act::action::Action;
use crate::page::targets::Element;
use crate::state::handles::OnTab;

impl Handle<Focus> for OnTab {
    async fn handle(&self, request: Focus) -> Result<Focused> {
        let (mut action, element) = Action::on(self, &request.target.required()?).await?;
        let was_focused = action.has_focus(&element).await?;
        action.focus(&element, Need::Sight, false).await?;
        report(action, &element, was_focused).await
    }
}

impl Handle<Blur> for OnTab {
    async fn handle(&self, request: Blur) -> Result<Focused> {
        let (mut action, element) = Action::on(self, &request.target.required()?).await?;
        let was_focused = action.has_focus(&element).await?;
        action.perform(element.frame, vec![Step::Blur { target: element.reference }.into()]).await?;
        Ok(Focused { was_focused: Some(was_focused), ..report(action, &element, was_focused).await? })
    }
}

async fn report(mut action: Action<'_>, element: &Element, was_focused: bool) -> Result<Focused> {
    let readable = action.capture_again(None).await?;
    let focused = action.has_focus(element).await?;
    action.report.changed |= focused != was_focused;
    Ok(Focused { acted: action.into_report(readable).await?, was_focused: None, focused })
}
