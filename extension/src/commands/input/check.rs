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
    let state = |page: &Page| {
        [Some(element.reference), inner].into_iter().find_map(|id| page.checked(page.node_of(id?)?))
    };
    let before = state(&action.page).ok_or_else(|| refuse("cannot be ticked"))?;
    let is_mixed = |page: &Page| {
        page.node_of(element.reference).is_some_and(|node| page.describe(node).contains("[mixed]"))
    };
    if before == checked && !is_mixed(&action.page) {
        return Ok(Checked { acted: action.into_report(false).await?, checked });
    }
    if !checked && action.page.role(element.node).ends_with("radio") {
        return Err(refuse("cannot be cleared").with_hint("Check another radio of its group."));
    }
    let query = Query::Ref(element.reference);
    // From mixed, the first click may lead to either state.
    let clicks = if is_mixed(&action.page) { 2 } else { 1 };
    for _ in 0..clicks {
        action.click(&element).await?;
        let readable = action.capture_again(Some(&query)).await?;
        if !readable || state(&action.page).is_none_or(|now| now == checked && !is_mixed(&action.page)) {
            return Ok(Checked { acted: action.into_report(readable).await?, checked });
        }
    }
    Err(Error::new(Reason::StateUnchanged, format!("{} was clicked and did not change", element.description)))
}
