//! What mocks have answered in a tab, so that nothing which follows from it passes for real.

use serde::{Deserialize, Serialize};

const KEPT: usize = 20;
const LISTED: usize = 3;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Trail {
    /// The latest last, each only once.
    answers: Vec<Answered>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Answered {
    words: String,
    at_ms: u64,
    is_told: bool,
}

impl Trail {
    pub(super) fn add(&mut self, words: String, at_ms: u64) {
        self.answers.retain(|it| it.words != words);
        self.answers.drain(..self.answers.len().saturating_sub(KEPT - 1));
        self.answers.push(Answered { words, at_ms, is_told: false });
    }

    /// The tab was loaded afresh, from this moment on.
    pub fn restart(&mut self, at_ms: u64) {
        self.answers.retain(|it| it.at_ms >= at_ms);
    }

    /// What no result has told yet, or for a check all that the page may show. The latest comes first.
    pub fn tell(&mut self, is_check: bool) -> Vec<String> {
        let due = self.answers.iter_mut().rev().filter_map(|it| {
            (!std::mem::replace(&mut it.is_told, true) || is_check).then(|| it.words.clone())
        });
        due.collect()
    }

    /// The note for what [`Self::tell`] gave.
    pub fn note(answers: &[String], is_check: bool) -> String {
        let lead = if is_check { "this was checked against mocks, not the real server" } else { "mocked" };
        let more = if answers.len() > LISTED { "; and more" } else { "" };
        format!("{lead}: {}{more}", answers[..answers.len().min(LISTED)].join("; "))
    }
}
