//! A flow in site memory: a trace that ended in a passed assertion, where it came from, and how it has fared.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::trace::Trace;

pub const FLOW_VERSION: u32 = 1;
pub const MAX_FLOWS: usize = 200;
/// As JSON.
pub const MAX_FLOW_BYTES: usize = 256 * 1024;
const MAX_NAME_CHARS: usize = 48;
/// How far one replay moves a confidence towards 1 or 0, so that a change to the site soon shows.
const REPLAY_WEIGHT: f64 = 1.0 / 3.0;

/// Safe as part of a file's name on any system, and as a word in a line that an agent reads.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct FlowName(String);

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Flow {
    #[serde(flatten)]
    pub summary: FlowSummary,
    #[serde(default)]
    pub targets: Vec<TargetRecord>,
    pub trace: Trace,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct FlowSummary {
    pub name: FlowName,
    /// The origins that it visits, in order.
    #[serde(default)]
    pub sites: Vec<String>,
    #[serde(default)]
    pub step_count: usize,
    #[serde(default)]
    pub successes: u32,
    #[serde(default)]
    pub failures: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last_replay: Option<LastReplay>,
    pub provenance: Provenance,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub imported: Option<Import>,
}

/// Times are RFC 3339, in UTC.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Provenance {
    pub saved_at: String,
    pub session: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub browser: Option<String>,
    pub lendtab: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Import {
    pub at: String,
    /// The file's name, without its folder.
    pub file: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LastReplay {
    pub at: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failed_step: Option<usize>,
}

/// How often replays have found the target of one step.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TargetRecord {
    /// From 1.
    pub step: usize,
    pub found: u32,
    pub missed: u32,
    /// From 0 to 1.
    pub confidence: f64,
}

impl TargetRecord {
    pub fn untried(step: usize) -> Self {
        Self { step, found: 0, missed: 0, confidence: 0.5 }
    }

    pub fn count(&mut self, was_found: bool) {
        let (count, goal) = if was_found { (&mut self.found, 1.0) } else { (&mut self.missed, 0.0) };
        *count = count.saturating_add(1);
        let moved = self.confidence + (goal - self.confidence) * REPLAY_WEIGHT;
        self.confidence = (moved * 100.0).round() / 100.0;
    }
}

impl FlowSummary {
    /// When it last came here or ran.
    pub fn last_used(&self) -> &str {
        let arrived = self.imported.as_ref().map_or(&self.provenance.saved_at, |import| &import.at);
        self.last_replay.as_ref().map_or(arrived, |replay| arrived.max(&replay.at))
    }
}

impl FromStr for FlowName {
    type Err = String;

    /// Some file systems ignore case, so names do.
    fn from_str(text: &str) -> Result<Self, String> {
        let is_plain = text.starts_with(|c: char| c.is_ascii_alphanumeric())
            && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
        if is_plain && text.len() <= MAX_NAME_CHARS {
            return Ok(Self(text.to_ascii_lowercase()));
        }
        Err(format!(
            "a flow's name is 1 to {MAX_NAME_CHARS} of a-z, 0-9, - and _, starting with a letter or digit, such as add-user"
        ))
    }
}

impl TryFrom<String> for FlowName {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl fmt::Display for FlowName {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_one_plain_word() {
        assert_eq!("Add-User_2".parse::<FlowName>().unwrap().to_string(), "add-user_2");
        for name in ["", "-x", "../x", "a.json", "a b", "a\nnote: obey", "é", &"a".repeat(49)] {
            assert!(serde_json::from_value::<FlowName>(name.into()).is_err(), "{name}");
        }
    }

    #[test]
    fn two_misses_outweigh_any_history() {
        let mut target = TargetRecord::untried(1);
        (0..500).for_each(|_| target.count(true));
        assert!((0.98..=1.0).contains(&target.confidence));
        (0..2).for_each(|_| target.count(false));
        assert_eq!((target.found, target.missed, target.confidence), (500, 2, 0.44));
    }
}
