//! The requests that wait for the person: for their consent, and for their help.

use std::collections::BTreeMap;

use lendtab_core::user::consent::{Choices, Consent, Decision, Prompt, PromptId};
use lendtab_core::user::help::{HelpAnswer, HelpId, HelpPrompt, LiveRequest};
use lendtab_protocol::Result;

use crate::runtime::clock;
use crate::runtime::watch::watched;

watched! {
    static CONSENT: Consent;
    /// Each with its answer, once given.
    static HELP: BTreeMap<HelpId, (HelpPrompt, Option<HelpAnswer>)>;
}

/// A call's interest in a request for consent. A cancelled or expired call withdraws it.
pub struct ConsentRequest(PromptId);

impl ConsentRequest {
    pub fn new(prompt: Prompt) -> Result<Self> {
        CONSENT.update(|consent| consent.ask(prompt)).map(Self)
    }

    pub async fn answer(&self) -> (Decision, Choices) {
        CONSENT.until(|consent| Some((consent.decision(self.0)?, consent.choices(self.0)))).await
    }
}

impl Drop for ConsentRequest {
    fn drop(&mut self) {
        CONSENT.update(|consent| consent.leave(self.0));
    }
}

pub fn awaiting_consent() -> Vec<Prompt> {
    CONSENT.read(|consent| consent.pending().cloned().collect())
}

pub fn note_shown(id: PromptId) {
    CONSENT.update(|consent| consent.shown(id, clock::now()));
}

pub fn choose(id: PromptId, choices: Choices) {
    CONSENT.update(|consent| consent.choose(id, choices));
}

pub fn decide(id: PromptId, decision: Decision) {
    CONSENT.update(|consent| consent.answer(id, decision, clock::now()));
}

/// A request for help, which is withdrawn when it is dropped.
pub struct HelpRequest(HelpId);

impl HelpRequest {
    pub fn new(prompt: HelpPrompt) -> Self {
        HELP.update(|help| {
            // An answer to an earlier request must never fit this one.
            let id = clock::now().max(help.last_key_value().map_or(0, |(last, _)| last + 1));
            help.insert(id, (HelpPrompt { id, ..prompt }, None));
            Self(id)
        })
    }

    pub fn offer_live(&self, state: LiveRequest) {
        HELP.update(|help| _ = help.get_mut(&self.0).map(|(prompt, _)| prompt.live = Some(state)));
    }

    pub fn answer(&self) -> Option<HelpAnswer> {
        HELP.read(|help| help.get(&self.0)?.1.clone())
    }
}

impl Drop for HelpRequest {
    fn drop(&mut self) {
        HELP.update(|help| help.remove(&self.0));
    }
}

pub fn awaiting_help() -> Vec<HelpPrompt> {
    HELP.read(|help| help.values().filter(|(_, answer)| answer.is_none()).map(|(it, _)| it.clone()).collect())
}

pub fn has_help_requests() -> bool {
    HELP.read(|help| !help.is_empty())
}

pub fn answer_help(id: HelpId, given: HelpAnswer) {
    HELP.update(|help| _ = help.get_mut(&id).map(|(_, answer)| answer.get_or_insert(given)));
}
