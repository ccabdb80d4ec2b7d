//! The person pointing at an element for an agent.

use lendtab_protocol::{PickedElement, TabId};
use serde::{Deserialize, Serialize};

/// A pick that is under way, as the note's window shows it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Pick {
    /// Tells it from an earlier one, whose window may still be closing.
    pub id: u64,
    pub session: String,
    pub agent: String,
    pub tab: TabId,
    /// The agent's words, if it has asked for this.
    pub question: Option<String>,
    pub choice: Choice,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Choice {
    None,
    /// They have clicked, and the element is being named.
    Naming,
    Named(PickedElement),
    /// With the reason.
    Failed(String),
}

/// What the worker tells a frame.
#[derive(Debug, Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum PickStep {
    /// For a few seconds, so that no page stays deaf to clicks after the worker has died.
    Listen,
    /// The element on which the context menu was opened is chosen.
    TakeMenuTarget,
    /// The person has chosen in another frame.
    Unchoose,
    End,
}

/// What a frame says of the person's own input.
#[derive(Debug, Clone, Copy, Deserialize)]
pub enum PickReport {
    Chosen,
    Escaped,
}
