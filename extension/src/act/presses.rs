//! "Ask before paying, sending or deleting", at the one place where controls are pressed.

use lendtab_core::access::confirmation::{PendingAction, watches_presses};
use lendtab_core::access::risk::{self, Trigger};
use lendtab_core::address::origin;
use lendtab_core::input::control::{ControlRequest, Kind};
use lendtab_core::input::key_defaults::after_keydown;
use lendtab_core::input::keys::Chord;
use lendtab_core::input::step::Planned;
use lendtab_core::session::registry::Session;
use lendtab_core::tab::operations::{self, TOP_FRAME};
use lendtab_core::user::consent::{Prompt, Question};
use lendtab_core::user::feed::{describe_for_consent, with_option};
use lendtab_core::user::settings::Settings;
use lendtab_protocol::policy::{CallInfo, Input, Wording};
use lendtab_protocol::{EffectState, RefId, Result};

use super::action::Action;
use crate::access::{asking, popup_grants};
use crate::page::targets::Element;
use crate::page::{capture, conditions, probe};
use crate::runtime::clock::{self, race};
use crate::state::handles::OnTab;
use crate::state::registry;
use crate::user::{interventions, settings};

/// Allow lapses this long before the call does, so that what is allowed has time to be done.
const TIME_TO_ACT_MS: u64 = 5000;

fn with_rules<T>(tab: &OnTab, ask: impl FnOnce(&Settings, Option<&Session>) -> T) -> T {
    settings::read(|settings| registry::read(|registry| ask(settings, registry.session(tab.session()).ok())))
}

/// Asks the person to allow an action. `reason` is the agent's own.
pub async fn ask(tab: &OnTab, pending: &PendingAction, reason: Option<&str>) -> Result<()> {
    let (call, session) = (tab.call(), tab.in_session());
    let time_left = call.deadline_ms.saturating_sub(clock::now());
    let prompt = Prompt {
        question: Question::Act,
        tab: tab.id(),
        title: pending.words.clone(),
        origin: origin(&pending.url),
        reason: reason.map(String::from),
        expires_at_ms: call.deadline_ms - TIME_TO_ACT_MS.min(time_left / 5),
        was_denied: with_rules(tab, |_, session| pending.was_denied(session)),
        ..Default::default()
    };
    let answered = async {
        race(tab.until(|_| None), asking::ask(&session, prompt)).await?;
        // They may have gone to look at the page.
        interventions::wait_for_quiet(&session).await;
        Ok(())
    };
    let answer = popup_grants::withheld_during(tab, answered).await;
    _ = registry::update_session(tab.session(), |session| pending.remember(session, &answer));
    answer?;
    call.note(match reason {
        Some(_) => "the person allowed it",
        None => "the person allowed it; they are asked before this control is pressed",
    });
    call.allowed_controls.borrow_mut().extend(pending.elements.iter().cloned());
    // Once the call has done something, it may itself have changed what it required.
    if call.effect.get() == EffectState::None {
        Box::pin(conditions::check_required(tab)).await?;
    }
    Ok(())
}

impl Action<'_> {
    /// Asks the person if a plan would set off a control that needs their consent.
    pub(super) async fn clear_plan(
        &self,
        frame: i32,
        steps: &[Planned],
        target: Option<RefId>,
    ) -> Result<()> {
        if !self.presses_are_watched() {
            return Ok(());
        }
        if let Some(trigger) = Trigger::in_plan(steps) {
            Box::pin(self.clear_press(async || self.pressed(frame, trigger, target).await)).await?;
        }
        if risk::chooses(steps) {
            Box::pin(self.clear_press(async || self.chosen(frame, steps, target).await)).await?;
        }
        Ok(())
    }

    /// Asks ahead about a key that is to come after other input, so that a Deny leaves the page untouched.
    pub async fn clear_key(&mut self, trigger: Option<Trigger>, element: Option<&Element>) -> Result<()> {
        let Some(trigger) = trigger.filter(|_| self.presses_are_watched()) else { return Ok(()) };
        let (frame, target) = self.key_target(element).await?;
        Box::pin(self.clear_press(async || self.pressed(frame, trigger, target).await)).await
    }

    /// The same for a key that would move the choice in a select.
    pub async fn clear_choice(&mut self, chord: &Chord, element: Option<&Element>) -> Result<()> {
        if !self.presses_are_watched() {
            return Ok(());
        }
        let (frame, target) = self.key_target(element).await?;
        match self.control(frame, ControlRequest { target, ..Default::default() }).await? {
            Some(select) if select.kind() == Kind::Select => {
                self.clear_plan(frame, &after_keydown(chord, &select, &Default::default()), target).await
            }
            _ => Ok(()),
        }
    }

    async fn key_target(&mut self, element: Option<&Element>) -> Result<(i32, Option<RefId>)> {
        Ok(match element {
            Some(element) => (element.frame, Some(element.reference)),
            None => (self.focused(TOP_FRAME).await?.0, None),
        })
    }

    /// The same for something that is set off without any input.
    pub async fn clear_call(&self, find: impl AsyncFn() -> Result<PendingAction>) -> Result<()> {
        self.tab.until(|tab| (!tab.popups.awaits_grant).then_some(())).await?;
        if self.presses_are_watched() { Box::pin(self.clear_press(find)).await } else { Ok(()) }
    }

    fn presses_are_watched(&self) -> bool {
        with_rules(self.tab, watches_presses)
    }

    async fn clear_press(&self, find: impl AsyncFn() -> Result<PendingAction>) -> Result<()> {
        let (pending, allowed) = (find().await?, &self.tab.call().allowed_controls);
        if !with_rules(self.tab, |settings, session| {
            pending.needs_consent(settings, session, &allowed.borrow())
        }) {
            return Ok(());
        }
        ask(self.tab, &pending, None).await?;
        pending.check_unchanged(find().await)
    }

    async fn pressed(&self, frame: i32, trigger: Trigger, target: Option<RefId>) -> Result<PendingAction> {
        let mut pending = PendingAction::at(self.tab.url()?);
        let field = self.control(frame, ControlRequest { target, ..Default::default() });
        // A text is full of spaces, and each would cost a capture.
        if trigger == Trigger::Space && field.await?.is_some_and(|it| it.kind().takes_text()) {
            return Ok(pending);
        }
        // The action's own capture may be older than the control.
        let page = capture::page(self.tab, None).await?;
        let (point, wording) = match trigger {
            Trigger::Pointer(point) => (point, Wording::CLICK),
            _ if matches!(self.tab.call().info.input, Input::Typed(_)) => (None, Wording::TYPE),
            Trigger::Enter => (None, Wording::Key("Enter".into(), 1)),
            Trigger::Space => (None, Wording::Key("Space".into(), 1)),
        };
        let reached = probe::call(self.tab, frame, operations::INPUT_RECEIVERS, &(point, target)).await?;
        pending.add_reached(&page, trigger, reached);
        Ok(pending.worded(&CallInfo::worded(wording)))
    }

    async fn chosen(&self, frame: i32, steps: &[Planned], target: Option<RefId>) -> Result<PendingAction> {
        let mut pending = PendingAction::at(self.tab.url()?);
        let control = self.control(frame, ControlRequest { target, contents: true, trial: None }).await?;
        let Some(select) = control.filter(|it| it.kind() == Kind::Select) else { return Ok(pending) };
        let page = capture::page(self.tab, None).await?;
        let label =
            select.reference.and_then(|it| page.node_of(it)).map(|node| page.label(node).into_owned());
        pending.words = describe_for_consent(&CallInfo::worded(Wording::CHOOSE), label.as_ref(), None);
        pending.elements.push((select.reference, label.unwrap_or_default()));
        if let Some(option) = risk::risky_choice(steps, &select.options) {
            pending.words = with_option(&pending.words, &option.label);
            pending.is_risky = true;
        }
        Ok(pending)
    }
}
