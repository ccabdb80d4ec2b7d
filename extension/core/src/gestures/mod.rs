//! What pages want a gesture for. Our input carries none, so the hooks stand in for the clipboard and the save
//! picker, and tell of whatever else the browser refuses.

pub mod clipboard;
mod refusals;
#[cfg(test)]
mod tests;

use lendtab_protocol::text::{quote, shorten};
use serde::Deserialize;

use crate::input::step::Clipping;

/// For this long after an action, what a page asks for is taken to follow from it.
const REACTION_MS: u64 = 10_000;
/// How long a file that is open for writing may get no data before `download` gives up on it.
const WRITING_TIMEOUT_MS: u64 = 30_000;
const FALLBACK_MS: u64 = 1000;
const MAX_UNTOLD: usize = 5;

/// The document that makes a call, as its probe describes it.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Caller {
    pub origin: String,
    /// It and every document around it have the top page's origin.
    pub is_top_origin: bool,
    /// The page around it lets it write to the clipboard.
    pub is_delegated: bool,
    /// Since the agent last clicked or pressed a key in it.
    pub pressed_ms_ago: Option<f64>,
    /// That was the shortcut for pasting.
    pub pastes: bool,
}

impl Caller {
    fn was_pressed_within(&self, ms: u64) -> bool {
        self.pressed_ms_ago.is_some_and(|ago| ago <= ms as f64)
    }
}

/// What a page did. It can forge any of these. An `id` names a call that waits for an answer.
#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub enum PageCall {
    Copy { id: Option<u32>, content: Clipping },
    CopyTooLarge,
    Paste { id: u32 },
    PasteCommand { was_given: bool },
    Refused { api: String, message: String },
    Saving { name: String, stage: SaveStage },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub enum SaveStage {
    Picked,
    Writing,
    Saved,
    Abandoned,
    TooLarge,
}

#[derive(Debug)]
struct Save {
    name: String,
    stage: SaveStage,
    at_ms: u64,
    is_told: bool,
}

/// What one tab's pages have asked for, until a result tells it.
#[derive(Debug, Default)]
pub struct Gestures {
    /// How many commands that change the page are running.
    acting: u32,
    acted_at_ms: Option<u64>,
    /// Whether the latest of them was the agent's own script.
    is_script: bool,
    refused: Vec<String>,
    /// When a page was last refused something that it can hardly go on without.
    blocked_at_ms: Option<u64>,
    notes: Vec<String>,
    save: Option<Save>,
}

impl Gestures {
    pub fn begin_action(&mut self, is_script: bool) {
        (self.acting, self.is_script) = (self.acting + 1, is_script);
    }

    pub fn end_action(&mut self, now_ms: u64) {
        (self.acting, self.acted_at_ms) = (self.acting.saturating_sub(1), Some(now_ms));
    }

    fn acted_within(&self, ms: u64, now_ms: u64) -> bool {
        self.acting > 0 || self.acted_at_ms.is_some_and(|at| now_ms <= at + ms)
    }

    /// Whether the agent has just done something in that very document.
    pub fn is_agents_doing(&self, caller: &Caller) -> bool {
        caller.was_pressed_within(REACTION_MS) || (self.is_script && self.acting > 0 && caller.is_top_origin)
    }

    /// Notes a call that failed, if that was for want of a gesture and the agent may have caused it.
    pub fn on_failure(&mut self, caller: &Caller, api: &str, message: &str, now_ms: u64) {
        let Some(refusal) = refusals::explain(api, message) else { return };
        if self.is_agents_doing(caller) || (!refusal.is_routine && self.acted_within(REACTION_MS, now_ms)) {
            self.refuse(refusal.words);
            self.blocked_at_ms = (!refusal.is_routine).then_some(now_ms).or(self.blocked_at_ms);
        }
    }

    /// Whether to give up on a download after a refusal since then. The page gets a moment to try another way,
    /// or longer while it `is_fetching`, which some pages always are.
    pub fn is_blocked(&self, since_ms: u64, is_fetching: bool, now_ms: u64) -> bool {
        let allowed_ms = if is_fetching { REACTION_MS } else { FALLBACK_MS };
        self.blocked_at_ms.is_some_and(|at| at >= since_ms && now_ms > at + allowed_ms)
    }

    pub fn refuse(&mut self, words: String) {
        add_once(&mut self.refused, words);
    }

    pub fn note(&mut self, words: String) {
        add_once(&mut self.notes, words);
    }

    pub fn on_save(&mut self, name: &str, stage: SaveStage, at_ms: u64) {
        let name = quote(&shorten(name, 80));
        if stage == SaveStage::TooLarge {
            self.blocked_at_ms = Some(at_ms);
            self.refuse(format!(
                "{name} is over the limit of 512 MiB. Have the person save it: `bsk request-help`"
            ));
        }
        let is_told = self.save.as_ref().is_some_and(|it| it.is_told && it.stage == stage && it.name == name);
        self.save = Some(Save { name, stage, at_ms, is_told });
    }

    /// Whether a file that was opened since then may yet become a download.
    pub fn is_writing(&self, since_ms: u64, now_ms: u64) -> bool {
        self.save.as_ref().is_some_and(|it| {
            it.stage == SaveStage::Writing && it.at_ms >= since_ms && now_ms < it.at_ms + WRITING_TIMEOUT_MS
        })
    }

    /// What has become of a save since then that is no download.
    pub fn unfinished_save(&self, since_ms: u64) -> Option<String> {
        let Save { name, stage, .. } = self.save.as_ref().filter(|it| it.at_ms >= since_ms)?;
        match stage {
            SaveStage::Picked => {
                Some(format!("the page has picked {name} to save to, and written nothing yet"))
            }
            SaveStage::Writing => Some(format!("the page is still writing {name}, which will be a download")),
            SaveStage::Abandoned => Some(format!("the page began to save {name}, and gave up")),
            SaveStage::Saved | SaveStage::TooLarge => None,
        }
    }

    pub fn take_refusals(&mut self) -> Vec<String> {
        std::mem::take(&mut self.refused)
    }

    pub fn take_notes(&mut self) -> Vec<String> {
        std::mem::take(&mut self.notes)
    }

    /// [`Self::unfinished_save`], if no result has told it.
    pub fn take_save_note(&mut self) -> Option<String> {
        let is_told = std::mem::replace(&mut self.save.as_mut()?.is_told, true);
        self.unfinished_save(0).filter(|_| !is_told)
    }

    pub fn has_save_note(&self) -> bool {
        self.save.as_ref().is_some_and(|it| !it.is_told) && self.unfinished_save(0).is_some()
    }
}

fn add_once(list: &mut Vec<String>, words: String) {
    if list.len() < MAX_UNTOLD && !list.contains(&words) {
        list.push(words);
    }
}
