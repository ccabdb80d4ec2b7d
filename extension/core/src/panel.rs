//! What passes between the worker and the extension's own pages.

use serde::{Deserialize, Serialize};

use crate::consent::{Prompt, PromptId};
use crate::settings::{Change, Settings};

/// Everything that the popup shows.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Panel {
    /// Why agents cannot reach this browser, and the fix.
    pub trouble: Option<String>,
    pub settings: Settings,
    pub prompts: Vec<Prompt>,
    pub sessions: Vec<SessionSummary>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SessionSummary {
    pub mark: String,
    pub own_tabs: usize,
    pub borrowed_tabs: usize,
    pub foreground_reason: Option<String>,
}

/// Something that the person did.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Intent {
    Shown(PromptId),
    Allow(PromptId),
    Deny(PromptId),
    Change(Change),
}

/// Turns Chrome's reason for closing the host's port into the fix.
pub fn explain_disconnection(cause: &str) -> &'static str {
    if cause.contains("administrator") {
        "A browser policy blocks native messaging. Ask your administrator to allow dev.lendtab.host."
    } else if cause.contains("not found") || cause.contains("forbidden") {
        "The bsk command is not set up for this browser. Run “bsk install” in a terminal."
    } else {
        "The connection to bsk was lost, and Lendtab is trying again. “bsk logs” shows why."
    }
}
