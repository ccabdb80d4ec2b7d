//! "Ask before paying, sending or deleting", at the one place where controls are pressed.

use lendtab_core::access::risk::{self, Trigger};
use lendtab_core::input::control::{ControlRequest, Kind};
use lendtab_core::input::key_defaults::after_keydown;
use lendtab_core::input::keys::Chord;
use lendtab_core::input::step::Planned;
use lendtab_core::user::feed;
use lendtab_protocol::{RefId, Result};
use serde_json::json;

use super::Action;
use crate::guard::Subject;
use crate::state;
use crate::targets::Element;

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
            Box::pin(self.clear_subject(async || self.pressed(frame, trigger, target).await)).await?;
        }
        if risk::chooses(steps) {
            Box::pin(self.clear_subject(async || self.chosen(frame, steps, target).await)).await?;
        }
        Ok(())
    }

    /// Asks ahead about a key that is to come after other input, so that a Deny leaves the page untouched.
    pub async fn clear_key(&mut self, trigger: Option<Trigger>, element: Option<&Element>) -> Result<()> {
        let Some(trigger) = trigger.filter(|_| self.presses_are_watched()) else { return Ok(()) };
        let (frame, target) = self.key_target(element).await?;
        Box::pin(self.clear_subject(async || self.pressed(frame, trigger, target).await)).await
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
            None => (self.focused(crate::probe::TOP_FRAME).await?.0, None),
        })
    }

    fn presses_are_watched(&self) -> bool {
        state::read(|state| {
            let session = state.registry.session(&self.tab.session);
            state.settings.confirm_risky || session.is_ok_and(|it| !it.refused_controls.is_empty())
        })
    }

    async fn clear_subject(&self, find: impl AsyncFn() -> Result<Subject>) -> Result<()> {
        let subject = find().await?;
        if !self.tab.needs_consent(&subject) {
            return Ok(());
        }
        self.tab.ask_to_act(&subject, None).await?;
        subject.hold_to(find().await)
    }

    async fn pressed(&self, frame: i32, trigger: Trigger, target: Option<RefId>) -> Result<Subject> {
        let mut subject = self.tab.new_subject()?;
        let field = self.control(frame, ControlRequest { target, ..Default::default() });
        // A text is full of spaces, and each would cost a look.
        if trigger == Trigger::Space && field.await?.is_some_and(|it| it.kind().takes_text()) {
            return Ok(subject);
        }
        // The action's own look may be older than the control.
        let page = self.tab.look(None).await?;
        let (point, command, params) = match trigger {
            Trigger::Pointer(point) => (point, "click", json!({})),
            _ if self.tab.call.name == "type" => (None, "type", json!({})),
            Trigger::Enter => (None, "press", json!({ "key": "Enter" })),
            Trigger::Space => (None, "press", json!({ "key": "Space" })),
        };
        let reached = self.tab.probe(frame, "reachedBy", (point, target)).await?;
        subject.add_reached(&page, trigger, reached);
        Ok(subject.worded(command, &params))
    }

    async fn chosen(&self, frame: i32, steps: &[Planned], target: Option<RefId>) -> Result<Subject> {
        let mut subject = self.tab.new_subject()?;
        let control = self.control(frame, ControlRequest { target, contents: true, trial: None }).await?;
        let Some(select) = control.filter(|it| it.kind() == Kind::Select) else { return Ok(subject) };
        let page = self.tab.look(None).await?;
        let label =
            select.reference.and_then(|it| page.node_of(it)).map(|node| page.label(node).into_owned());
        subject.deed = feed::deed("select", &json!({}), label.as_ref(), None);
        subject.elements.push((select.reference, label.unwrap_or_default()));
        if let Some(option) = risk::risky_choice(steps, &select.options) {
            subject.deed = feed::with_option(&subject.deed, &option.label);
            subject.is_risky = true;
        }
        Ok(subject)
    }
}
