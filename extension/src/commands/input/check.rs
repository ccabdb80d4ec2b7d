use lendtab_core::view::Page;
use lendtab_protocol::commands::{Check, Checked, Uncheck};
use lendtab_protocol::{Error, Handle, Query, Reason, Result, Target};

use crate::act::action::Action;
use crate::state::handles::OnTab;

impl Handle<Check> for OnTab {
    async fn handle(&self, request: Check) -> Result<Checked> {
        set_checked(self, &request.target, true).await
    }
}

impl Handle<Uncheck> for OnTab {
    async fn handle(&self, request: Uncheck) -> Result<Checked> {
        set_checked(self, &request.target, false).await
    }
}

async fn set_checked(tab: &OnTab, target: &Target, checked: bool) -> Result<Checked> {
    let (mut action, element) = Action::on(tab, &target.required()?).await?;
    let refuse = |why| Error::new(Reason::TargetNotCheckable, format!("{} {why}", element.description));
    // A label or a custom element stands for the box inside it.
    let inner = action.contents(&element).await?.and_then(|control| control.reference);
    let state_of = |reference| Some((reference, action.page.checked(action.page.node_of(reference)?)?));
    let (mut subject, before) = (state_of(element.reference).or_else(|| state_of(inner?)))
        .ok_or_else(|| refuse("cannot be ticked"))?;
    let is_mixed = |page: &Page, node| page.describe(node).contains("[mixed]");
    let was_mixed = action.page.node_of(subject).is_some_and(|node| is_mixed(&action.page, node));
    if before == checked && !was_mixed {
        action.note_read_back(true);
        return Ok(Checked { acted: action.into_report(false).await?, checked });
    }
    if !checked && action.page.role(element.node).ends_with("radio") {
        return Err(refuse("cannot be cleared").with_hint("Check another radio of its group."));
    }
    let mut clicked = element.clone();
    // From mixed, the first click may lead to either state.
    for _ in 0..=usize::from(was_mixed) {
        action.click(&clicked).await?;
        // Its selector may have had to find it again.
        subject = action.target().filter(|&it| it != element.reference).unwrap_or(subject);
        let readable = action.capture_again(Some(&Query::Ref(subject))).await?;
        let now = if readable { action.continuation(subject).await? } else { None };
        let state = now.as_ref().and_then(|now| action.page.checked(now.node));
        match now.zip(state) {
            Some((now, state)) if state != checked || is_mixed(&action.page, now.node) => clicked = now,
            _ => {
                action.note_read_back(state.is_some());
                return Ok(Checked { acted: action.into_report(readable).await?, checked });
            }
        }
    }
    let message = format!("{} was clicked and did not change", clicked.description);
    Err(action.refusal(Error::new(Reason::StateUnchanged, message)).await)
}
