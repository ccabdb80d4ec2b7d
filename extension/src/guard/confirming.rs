//! Asking the person before an action that may not be undone.

use lendtab_core::access::risk::Trigger;
use lendtab_core::address::origin;
use lendtab_core::input::aim::Need;
use lendtab_core::user::consent::{Prompt, Question};
use lendtab_core::user::feed;
use lendtab_core::view::{Label, Page};
use lendtab_protocol::{EffectState, Error, Reason, RefId, Result, Spec, Target};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::act::Action;
use crate::clock::{self, race};
use crate::context::OnTab;
use crate::probe::TOP_FRAME;
use crate::{site_permissions, state};

const MAX_TEXT_CHARS: usize = 300;
/// Allow lapses this long before the call does, so that what is allowed has time to be done.
const TIME_TO_ACT_MS: u64 = 5000;

/// What an action is about to be done to. It must be the same after the person has answered.
#[derive(Default, PartialEq)]
pub struct Subject {
    url: String,
    /// The action in the person's words.
    pub deed: String,
    target: Option<RefId>,
    /// The target, and the controls that the input would set off.
    pub elements: Vec<(Option<RefId>, Label)>,
    /// The last of them is the button of the form that Enter would submit.
    submits: bool,
    pub is_risky: bool,
}

impl Subject {
    /// Adds the controls in an answer of the probe's `reachedBy`.
    pub fn add_reached(
        &mut self,
        page: &Page,
        trigger: Trigger,
        (around, button): (Vec<RefId>, Option<RefId>),
    ) {
        let button = page.first_control(button.as_slice()).filter(|_| trigger == Trigger::Enter);
        for node in page.first_control(&around).into_iter().chain(button) {
            self.is_risky |= trigger.is_risky_on(page, node);
            self.elements.push((page.ref_of(node), page.label(node).into_owned()));
        }
        self.submits = button.is_some();
    }

    pub fn worded(mut self, command: &str, params: &Value) -> Self {
        let (named, submitted) = self.elements.split_at(self.elements.len() - usize::from(self.submits));
        let [named, submitted] = [named, submitted].map(|elements| elements.last().map(|(_, label)| label));
        self.deed = feed::deed(command, params, named, submitted);
        self
    }

    /// Refuses an action whose subject is no longer the one that the person allowed.
    pub fn hold_to(&self, now: Result<Self>) -> Result<()> {
        let how = match now {
            Ok(now) if now == *self => return Ok(()),
            Ok(now) if now.url != self.url => "the tab is at another URL".into(),
            Ok(_) => format!("they allowed {}, and the target is no longer the same", self.deed),
            Err(error)
                if matches!(
                    error.reason,
                    Reason::RefNotFound
                        | Reason::SelectorNotFound
                        | Reason::TargetNotFound
                        | Reason::PageChanged
                ) =>
            {
                error.message
            }
            Err(error) => return Err(error),
        };
        Err(Error::new(Reason::TargetChanged, format!("the page changed while the person was asked: {how}")))
    }

    /// The control that would be set off, as a Deny remembers it.
    fn control(&self) -> Option<(String, String)> {
        let (_, label) = self.elements.last().filter(|(_, label)| !label.name.is_empty())?;
        Some((origin(&self.url), label.name.clone()))
    }
}

impl OnTab {
    /// Asks if `--confirm` says to, and then ties the action to the element that was allowed.
    pub async fn confirm(&self, spec: &Spec, params: &mut Value) -> Result<()> {
        let Some(text) = self.call.scope.confirm.as_deref().map(str::trim) else { return Ok(()) };
        if text.is_empty() || text.chars().count() > MAX_TEXT_CHARS {
            return Err(Error::new(
                Reason::InvalidArgument,
                format!("--confirm takes 1 to {MAX_TEXT_CHARS} characters"),
            )
            .with_hint("Say what will happen, as in --confirm \"Pay invoice 41\"."));
        }
        self.make_ready(spec.tool).await?;
        let subject = self.subject(spec, params).await?;
        self.ask_to_act(&subject, Some(text)).await?;
        subject.hold_to(self.subject(spec, params).await)?;
        if let Some(target) = subject.target {
            params["target"] = json!({ "ref": format!("e{target}") });
        }
        Ok(())
    }

    /// Whether the setting or an earlier Deny calls for a question that this call has not yet put.
    pub fn needs_consent(&self, subject: &Subject) -> bool {
        let is_allowed = subject.elements.iter().all(|it| self.call.allowed_controls.borrow().contains(it));
        !is_allowed
            && (self.was_denied(subject)
                || (subject.is_risky && state::read(|state| state.settings.confirm_risky)))
    }

    fn was_denied(&self, subject: &Subject) -> bool {
        let Some(control) = subject.control() else { return false };
        state::read(|state| {
            state.registry.session(&self.session).is_ok_and(|it| it.refused_controls.contains(&control))
        })
    }

    /// `reason` is the agent's own.
    pub async fn ask_to_act(&self, subject: &Subject, reason: Option<&str>) -> Result<()> {
        let time_left = self.call.deadline_ms.saturating_sub(clock::now());
        let prompt = Prompt {
            question: Question::Act,
            tab: self.id,
            title: subject.deed.clone(),
            origin: origin(&subject.url),
            reason: reason.map(String::from),
            expires_at_ms: self.call.deadline_ms - TIME_TO_ACT_MS.min(time_left / 5),
            was_denied: self.was_denied(subject),
            ..Default::default()
        };
        let session = self.in_session();
        let answered = async {
            race(self.until(|_| None), session.ask(prompt)).await?;
            // They may have gone to look at the page.
            session.wait_for_quiet().await;
            Ok(())
        };
        let answer: Result<()> = site_permissions::withheld_during(self, answered).await;
        state::update_registry(|registry| {
            let (Ok(session), Some(control)) = (registry.session_mut(&self.session), subject.control())
            else {
                return;
            };
            match &answer {
                Ok(()) => _ = session.refused_controls.remove(&control),
                Err(error) if error.reason == Reason::UserDenied => {
                    _ = session.refused_controls.insert(control)
                }
                Err(_) => {}
            }
        });
        answer?;
        self.call.note(match reason {
            Some(_) => "the person allowed it",
            None => "the person allowed it; they are asked before this control is pressed",
        });
        self.call.allowed_controls.borrow_mut().extend(subject.elements.iter().cloned());
        // Once the call has done something, it may itself have changed what it required.
        if self.call.effect.get() == EffectState::None {
            Box::pin(self.require()).await?;
        }
        Ok(())
    }

    pub fn new_subject(&self) -> Result<Subject> {
        Ok(Subject { url: self.read(|tab| tab.loading.url.clone())?, ..Default::default() })
    }

    async fn subject(&self, spec: &Spec, params: &Value) -> Result<Subject> {
        let mut subject = self.new_subject()?;
        let mut target = Target::deserialize(&params["target"]).unwrap_or_default();
        if spec.name == "drag" && params["to"].is_null() && target.optional().is_err() {
            // With the source named by a flag, the one positional is where it goes.
            target.target = None;
        }
        let (query, trigger) = (target.optional()?, Trigger::foreseen(spec.name, params));
        if query.is_some() || trigger.is_some_and(|trigger| trigger != Trigger::Pointer(None)) {
            let (mut action, element) = Action::maybe_on(self, query).await?;
            let target = element.as_ref().map(|element| element.reference);
            subject.target = target.filter(|_| spec.name != "drag");
            subject
                .elements
                .extend(element.iter().map(|it| (target, action.page.label(it.node).into_owned())));
            if let Some(trigger) = trigger {
                let (frame, point) = match (trigger, &element) {
                    // A closed list's option has no place on the screen.
                    (Trigger::Pointer(offset), Some(element))
                        if action.page.role(element.node) != "option" =>
                    {
                        let reach = action.aim(element, Need::Click, offset).await?;
                        (reach.frame, Some(reach.point))
                    }
                    (_, Some(element)) => (element.frame, None),
                    (Trigger::Pointer(at), None) => {
                        action.spot(at).await.map(|it| (it.frame, Some(it.point)))?
                    }
                    (_, None) => (action.focused(TOP_FRAME).await?.0, None),
                };
                subject.add_reached(
                    &action.page,
                    trigger,
                    self.probe(frame, "reachedBy", (point, target)).await?,
                );
            }
        }
        Ok(subject.worded(spec.name, params))
    }
}
