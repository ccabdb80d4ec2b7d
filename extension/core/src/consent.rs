//! Requests to borrow a tab, waiting for the person. Only an explicit, timely Allow grants one.

use lendtab_protocol::text::{one_line, shorten};
use lendtab_protocol::{Error, Reason, Result, TabId};
use serde::{Deserialize, Serialize};

/// How long Allow stays inert after a request appears, so that a key meant for something else cannot approve.
pub const ALLOW_DELAY_MS: u64 = 500;

pub type PromptId = u32;

/// What the person is shown.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Prompt {
    pub id: PromptId,
    pub session: String,
    pub agent: Option<String>,
    pub reason: Option<String>,
    pub tab: TabId,
    pub title: String,
    pub origin: String,
    pub expires_at_ms: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Allowed,
    Denied,
}

#[derive(Debug)]
struct Entry {
    prompt: Prompt,
    waiters: u32,
    shown_at_ms: Option<u64>,
    verdict: Option<Verdict>,
}

#[derive(Debug, Default)]
pub struct Consent {
    entries: Vec<Entry>,
    last_id: PromptId,
}

impl Consent {
    /// Raises a prompt, or joins the same one if it is already up. Pair each call with [`Self::leave`].
    pub fn ask(&mut self, mut prompt: Prompt) -> Result<PromptId> {
        let open = self.entries.iter_mut().filter(|entry| entry.verdict.is_none());
        for entry in open.filter(|entry| entry.prompt.tab == prompt.tab) {
            if entry.prompt.session != prompt.session {
                let message = format!("session {} is asking for tab {}", entry.prompt.session, prompt.tab);
                return Err(Error::new(Reason::BorrowConflict, message));
            }
            if entry.prompt.origin == prompt.origin {
                entry.waiters += 1;
                entry.prompt.expires_at_ms = entry.prompt.expires_at_ms.max(prompt.expires_at_ms);
                return Ok(entry.prompt.id);
            }
        }
        self.last_id += 1;
        prompt.id = self.last_id;
        prompt.title = shorten(&one_line(&prompt.title), 120);
        prompt.reason = prompt.reason.map(|reason| shorten(&one_line(&reason), 300));
        self.entries.push(Entry { prompt, waiters: 1, shown_at_ms: None, verdict: None });
        Ok(self.last_id)
    }

    /// One call stops waiting. The prompt goes with the last.
    pub fn leave(&mut self, id: PromptId) {
        if let Some(entry) = self.entry(id) {
            entry.waiters -= 1;
        }
        self.entries.retain(|entry| entry.waiters > 0);
    }

    /// The popup has just put this prompt before the person.
    pub fn shown(&mut self, id: PromptId, now_ms: u64) {
        if let Some(entry) = self.entry(id) {
            entry.shown_at_ms = Some(now_ms);
        }
    }

    pub fn answer(&mut self, id: PromptId, verdict: Verdict, now_ms: u64) {
        let Some(entry) = self.entry(id).filter(|entry| entry.verdict.is_none()) else { return };
        let armed = entry.shown_at_ms.is_some_and(|shown| now_ms >= shown + ALLOW_DELAY_MS);
        if verdict == Verdict::Denied || (armed && now_ms < entry.prompt.expires_at_ms) {
            entry.verdict = Some(verdict);
        }
    }

    pub fn verdict(&self, id: PromptId) -> Option<Verdict> {
        self.entries.iter().find(|entry| entry.prompt.id == id)?.verdict
    }

    /// Unanswered prompts, oldest first.
    pub fn pending(&self) -> impl Iterator<Item = &Prompt> {
        self.entries.iter().filter(|entry| entry.verdict.is_none()).map(|entry| &entry.prompt)
    }

    fn entry(&mut self, id: PromptId) -> Option<&mut Entry> {
        self.entries.iter_mut().find(|entry| entry.prompt.id == id)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn prompt(session: &str) -> Prompt {
        Prompt { session: session.into(), tab: 7, expires_at_ms: 5000, ..Default::default() }
    }

    #[test]
    fn asking_again_joins_and_a_rival_is_refused() {
        let mut consent = Consent::default();
        let id = consent.ask(prompt("aaaa")).unwrap();
        assert_eq!(consent.ask(prompt("aaaa")), Ok(id));
        assert_eq!(consent.ask(prompt("bbbb")).unwrap_err().reason, Reason::BorrowConflict);
        consent.leave(id);
        assert_eq!(consent.pending().count(), 1);
        consent.leave(id);
        assert_eq!(consent.pending().count(), 0);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn only_a_timely_allow_of_a_shown_prompt_grants(events in prop::collection::vec((0..4u8, 0..900u64), 0..20)) {
            let mut consent = Consent::default();
            let id = consent.ask(prompt("aaaa")).unwrap();
            let (mut now, mut shown, mut expected) = (0, None, None);
            for (event, delay) in events {
                now += delay;
                if event == 0 {
                    consent.shown(id, now);
                    shown = Some(now);
                } else if event == 1 {
                    consent.answer(id, Verdict::Denied, now);
                    expected = expected.or(Some(Verdict::Denied));
                } else {
                    consent.answer(id, Verdict::Allowed, now);
                    let timely = shown.is_some_and(|at| now - at >= 500) && now < 5000;
                    expected = expected.or(timely.then_some(Verdict::Allowed));
                }
                prop_assert_eq!(consent.verdict(id), expected);
            }
        }
    }
}
