//! `--confirm`: asking the person before an action, and tying it to the element that they allowed.

use lendtab_core::access::confirmation::{PendingAction, check_reason};
use lendtab_core::access::risk::Trigger;
use lendtab_core::input::aim::Need;
use lendtab_core::tab::operations::{self, TOP_FRAME};
use lendtab_protocol::policy::Input;
use lendtab_protocol::{Effect, Result};

use crate::act::action::Action;
use crate::act::presses;
use crate::page::{probe, readiness};
use crate::state::handles::OnTab;

pub async fn ask(tab: &OnTab) -> Result<()> {
    let call = tab.call();
    let Some(reason) = call.scope.confirm.as_deref().filter(|_| call.spec.effect == Effect::Write) else {
        return Ok(());
    };
    let reason = check_reason(reason)?;
    readiness::ensure(tab).await?;
    let pending = foresee(tab).await?;
    presses::ask(tab, &pending, Some(reason)).await?;
    pending.check_unchanged(foresee(tab).await)?;
    call.confirmed_target.set(pending.target);
    Ok(())
}

/// What the call would be done to, were it to run now.
async fn foresee(tab: &OnTab) -> Result<PendingAction> {
    let (info, mut pending) = (&tab.call().info, PendingAction::at(tab.url()?));
    let (query, trigger) = (info.target.optional()?, Trigger::foreseen(&info.input));
    if query.is_some() || trigger.is_some_and(|trigger| trigger != Trigger::Pointer(None)) {
        let (mut action, element) = Action::maybe_on(tab, query).await?;
        let target = element.as_ref().map(|element| element.reference);
        pending.target = target.filter(|_| !matches!(info.input, Input::Drag(_)));
        pending.elements.extend(element.iter().map(|it| (target, action.page.label(it.node).into_owned())));
        if let Some(trigger) = trigger {
            let (frame, point) = match (trigger, &element) {
                // A closed list's option has no place on the screen.
                (Trigger::Pointer(offset), Some(element)) if action.page.role(element.node) != "option" => {
                    let reach = action.aim(element, Need::Click, offset).await?;
                    (reach.frame, Some(reach.point))
                }
                (_, Some(element)) => (element.frame, None),
                (Trigger::Pointer(at), None) => action.spot(at).await.map(|it| (it.frame, Some(it.point)))?,
                (_, None) => (action.focused(TOP_FRAME).await?.0, None),
            };
            let reached = probe::call(tab, frame, operations::INPUT_RECEIVERS, &(point, target)).await?;
            pending.add_reached(&action.page, trigger, reached);
        }
    }
    Ok(pending.worded(info))
}
