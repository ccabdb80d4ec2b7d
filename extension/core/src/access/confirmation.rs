//! When the person is asked before an action, and what exactly they then allow.

use lendtab_protocol::policy::{CallInfo, Wording};
use lendtab_protocol::{Error, Reason, RefId, Result};

use super::risk::Trigger;
use crate::address::origin;
use crate::session::registry::Session;
use crate::tab::operations::Reached;
use crate::user::feed;
use crate::user::settings::Settings;
use crate::view::{Label, Page};

const MAX_REASON_CHARS: usize = 300;

/// An element with its ref, if it has one.
pub type Labelled = (Option<RefId>, Label);

/// What an action is about to be done to. It must be the same after the person has answered.
#[derive(Default, PartialEq)]
pub struct PendingAction {
    pub url: String,
    /// The action in the person's words.
    pub words: String,
    pub target: Option<RefId>,
    /// The target, and the controls that the input would set off.
    pub elements: Vec<Labelled>,
    /// The last of them is the button of the form that Enter would submit.
    submits: bool,
    pub is_risky: bool,
}

/// The text of `--confirm`.
pub fn check_reason(text: &str) -> Result<&str> {
    let text = text.trim();
    if text.is_empty() || text.chars().count() > MAX_REASON_CHARS {
        let message = format!("--confirm takes 1 to {MAX_REASON_CHARS} characters");
        let hint = "Say what will happen, as in --confirm \"Pay invoice 41\".";
        return Err(Error::new(Reason::InvalidArgument, message).with_hint(hint));
    }
    Ok(text)
}

/// Whether any press at all could need consent. Finding out what a press would reach costs a capture.
pub fn watches_presses(settings: &Settings, session: Option<&Session>) -> bool {
    settings.confirm_risky || session.is_some_and(|it| !it.refused_controls.is_empty())
}

impl PendingAction {
    pub fn at(url: String) -> Self {
        Self { url, ..Default::default() }
    }

    pub fn add_reached(&mut self, page: &Page, trigger: Trigger, (around, button): Reached) {
        let button = page.first_control(button.as_slice()).filter(|_| trigger == Trigger::Enter);
        for node in page.first_control(&around).into_iter().chain(button) {
            self.is_risky |= trigger.is_risky_on(page, node);
            self.elements.push((page.ref_of(node), page.label(node).into_owned()));
        }
        self.submits = button.is_some();
    }

    pub fn worded(mut self, call: &CallInfo) -> Self {
        if let Wording::Named(_, name) = &call.wording {
            self.elements.push((None, Label { name: name.clone(), ..Default::default() }));
        }
        let (named, submitted) = self.elements.split_at(self.elements.len() - usize::from(self.submits));
        let [named, submitted] = [named, submitted].map(|elements| elements.last().map(|(_, label)| label));
        self.words = feed::describe_for_consent(call, named, submitted);
        self
    }

    /// Whether the setting or an earlier Deny calls for a question. The call has had consent for `allowed`.
    pub fn needs_consent(
        &self,
        settings: &Settings,
        session: Option<&Session>,
        allowed: &[Labelled],
    ) -> bool {
        let is_allowed = self.elements.iter().all(|element| allowed.contains(element));
        !is_allowed && (self.was_denied(session) || (self.is_risky && settings.confirm_risky))
    }

    pub fn was_denied(&self, session: Option<&Session>) -> bool {
        session.zip(self.control()).is_some_and(|(session, it)| session.refused_controls.contains(&it))
    }

    /// A Deny lasts until the person allows the same control. Silence changes nothing.
    pub fn remember(&self, session: &mut Session, answer: &Result<()>) {
        let Some(control) = self.control() else { return };
        match answer {
            Ok(()) => _ = session.refused_controls.remove(&control),
            Err(error) if error.reason == Reason::UserDenied => _ = session.refused_controls.insert(control),
            Err(_) => {}
        }
    }

    /// Refuses an action that is no longer the one that the person allowed.
    pub fn check_unchanged(&self, now: Result<Self>) -> Result<()> {
        use Reason::{PageChanged, RefNotFound, SelectorNotFound, TargetNotFound};
        let how = match now {
            Ok(now) if now == *self => return Ok(()),
            Ok(now) if now.url != self.url => "the tab is at another URL".into(),
            Ok(_) => format!("they allowed {}, and the target is no longer the same", self.words),
            Err(Error {
                reason: RefNotFound | SelectorNotFound | TargetNotFound | PageChanged,
                message,
                ..
            }) => message,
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

#[cfg(test)]
mod tests {
    use super::*;

    fn press(url: &str, name: &str, is_risky: bool) -> PendingAction {
        let label = Label { name: name.into(), ..Default::default() };
        PendingAction { elements: vec![(Some(1), label)], is_risky, ..PendingAction::at(url.into()) }
    }

    #[test]
    fn a_risky_press_is_asked_about_once_in_a_call_and_only_with_the_setting() {
        let (mut settings, pay) = (Settings::default(), press("https://a.test/", "Pay", true));
        settings.confirm_risky = false;
        assert!(!watches_presses(&settings, None) && !pay.needs_consent(&settings, None, &[]));
        settings.confirm_risky = true;
        assert!(pay.needs_consent(&settings, None, &[]));
        assert!(!pay.needs_consent(&settings, None, &pay.elements));
        assert!(!press("https://a.test/", "Next", false).needs_consent(&settings, None, &[]));
    }

    #[test]
    fn a_deny_binds_that_control_on_that_origin_until_it_is_allowed() {
        let (mut settings, mut session) = (Settings::default(), Session::new("one".into(), None, 0));
        settings.confirm_risky = false;
        let next = press("https://a.test/1", "Next", false);
        let asks = |session: &Session| {
            let presses =
                [("https://a.test/2", "Next"), ("https://a.test/2", "Back"), ("https://b.test/", "Next")];
            presses.map(|(url, name)| press(url, name, false).needs_consent(&settings, Some(session), &[]))
        };
        next.remember(&mut session, &Err(Error::new(Reason::UserDenied, "")));
        next.remember(&mut session, &Err(Error::new(Reason::ConfirmationTimeout, "")));
        assert!(watches_presses(&settings, Some(&session)));
        assert_eq!(asks(&session), [true, false, false]);
        next.remember(&mut session, &Ok(()));
        assert_eq!(asks(&session), [false; 3]);
    }

    #[test]
    fn consent_lapses_if_the_page_changes_meanwhile() {
        let allowed = press("https://a.test/", "Pay 5", true);
        let refusal = |now| allowed.check_unchanged(now).err().map(|error| error.reason);
        assert_eq!(refusal(Ok(press("https://a.test/", "Pay 5", true))), None);
        assert_eq!(refusal(Ok(press("https://a.test/", "Pay 500", true))), Some(Reason::TargetChanged));
        assert_eq!(refusal(Ok(press("https://a.test/2", "Pay 5", true))), Some(Reason::TargetChanged));
        assert_eq!(refusal(Err(Error::new(Reason::RefNotFound, ""))), Some(Reason::TargetChanged));
        assert_eq!(refusal(Err(Error::new(Reason::TabNotFound, ""))), Some(Reason::TabNotFound));
    }
}
