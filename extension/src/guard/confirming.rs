//! Asking the person before an action that may not be undone.

use lendtab_core::address::origin;
use lendtab_core::consent::{Prompt, Question};
use lendtab_core::feed;
use lendtab_core::input::aim::Need;
use lendtab_core::risk::{Trigger, looks_irreversible};
use lendtab_core::view::Label;
use lendtab_protocol::{Error, Reason, RefId, Result, Spec, Target};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::act::Action;
use crate::clock::{self, race};
use crate::context::OnTab;
use crate::probe::TOP_FRAME;
use crate::state;

const LONGEST_TEXT: usize = 300;
/// Allow lapses this long before the call does, so that what is allowed has time to be done.
const TIME_TO_ACT_MS: u64 = 5000;

/// What an action is about to be done to. It must be the same after the person has answered.
#[derive(Default, PartialEq)]
pub struct Subject {
    url: String,
    /// The action in the person's words.
    deed: String,
    target: Option<RefId>,
    /// The target, and the controls that the input would set off.
    elements: Vec<(Option<RefId>, Label)>,
    is_risky: bool,
}

impl OnTab {
    /// Asks if `--confirm` or the person's setting says to, and gives what they have allowed.
    pub async fn confirmation(&self, spec: &Spec, params: &Value) -> Result<Option<Subject>> {
        let text = self.call.scope.confirm.as_deref().map(str::trim);
        if text.is_some_and(|text| text.is_empty() || text.chars().count() > LONGEST_TEXT) {
            return Err(Error::new(
                Reason::InvalidArgument,
                format!("--confirm takes 1 to {LONGEST_TEXT} characters"),
            )
            .with_hint("Say what will happen, as in --confirm \"Pay invoice 41\"."));
        }
        let may_be_risky = Trigger::of(spec.name, params).is_some() || chooses_a_risk(params);
        if text.is_none() && !(may_be_risky && state::read(|state| state.settings.confirm_risky)) {
            return Ok(None);
        }
        self.make_ready(spec.tool).await?;
        let subject = self.subject(spec, params).await?;
        if text.is_none() && !subject.is_risky {
            return Ok(None);
        }
        let time_left = self.call.deadline_ms.saturating_sub(clock::now());
        let prompt = Prompt {
            question: Question::Act,
            tab: self.id,
            title: subject.deed.clone(),
            origin: origin(&subject.url),
            reason: text.map(String::from),
            expires_at_ms: self.call.deadline_ms - TIME_TO_ACT_MS.min(time_left / 5),
            ..Default::default()
        };
        let session = self.in_session();
        race(self.until(|_| None), session.ask(prompt)).await?;
        self.call.note("the person allowed it");
        // They may have gone to look at the page.
        session.hold_off(spec).await;
        Ok(Some(subject))
    }

    /// Refuses an action whose subject has changed, and otherwise ties it to the element that was allowed.
    pub async fn hold_to(&self, allowed: &Subject, spec: &Spec, params: &mut Value) -> Result<()> {
        let changed = |how: &str| {
            Error::new(Reason::TargetChanged, format!("the page changed while the person was asked: {how}"))
        };
        let now = self.subject(spec, params).await.map_err(|error| match error.reason {
            Reason::RefNotFound | Reason::SelectorNotFound | Reason::TargetNotFound => {
                changed(&error.message)
            }
            _ => error,
        })?;
        if now.url != allowed.url {
            return Err(changed("the tab is at another URL"));
        } else if now != *allowed {
            return Err(changed(&format!(
                "they allowed {}, and the target is no longer the same",
                allowed.deed
            )));
        }
        if let Some(target) = allowed.target {
            params["target"] = json!({ "ref": format!("e{target}") });
        }
        Ok(())
    }

    async fn subject(&self, spec: &Spec, params: &Value) -> Result<Subject> {
        let url = self.read(|tab| tab.loading.url.clone())?;
        let mut subject = Subject { url, is_risky: chooses_a_risk(params), ..Default::default() };
        let mut target = Target::deserialize(&params["target"]).unwrap_or_default();
        if spec.name == "drag" && params["to"].is_null() && target.optional().is_err() {
            // With the source named by a flag, the one positional is where it goes.
            target.target = None;
        }
        let (query, trigger) = (target.optional()?, Trigger::of(spec.name, params));
        let mut submits = None;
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
                let (around, button): (Vec<RefId>, Option<RefId>) =
                    self.probe(frame, "reachedBy", (point, target)).await?;
                let page = &action.page;
                let control = page.first_control(&around);
                let button = page.first_control(button.as_slice()).filter(|_| trigger == Trigger::Enter);
                for node in control.into_iter().chain(button) {
                    subject.is_risky |= trigger.is_risky_on(page, node);
                    subject.elements.push((page.ref_of(node), page.label(node).into_owned()));
                }
                submits = button.map(|node| page.label(node).into_owned());
            }
        }
        let named = &subject.elements[..subject.elements.len() - usize::from(submits.is_some())];
        subject.deed = feed::deed(spec.name, params, named.last().map(|(_, label)| label), submits.as_ref());
        Ok(subject)
    }
}

/// Whether a `select` chooses something such as "Delete selected".
fn chooses_a_risk(params: &Value) -> bool {
    let mut values = params["values"].as_array().into_iter().flatten();
    values.any(|value| value.as_str().is_some_and(|value| looks_irreversible(value, true)))
}
