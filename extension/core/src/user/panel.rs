//! What passes between the worker and the extension's own pages.

use lendtab_protocol::TabId;
use serde::{Deserialize, Serialize};

use crate::user::consent::{Choices, Prompt, PromptId};
use crate::user::feed::Feed;
use crate::user::help::{HelpAnswer, HelpId, HelpPrompt};
use crate::user::pause::Pauses;
use crate::user::pick::Pick;
use crate::user::settings::{Change, Grant, Settings};

/// What the worker sends.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Update {
    Panel(Box<Panel>),
    Feed(Feed),
}

/// Everything that the popup shows.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Panel {
    /// Why agents cannot reach this browser, and the fix.
    pub trouble: Option<String>,
    pub settings: Settings,
    pub prompts: Vec<Prompt>,
    pub help: Vec<HelpPrompt>,
    pub pick: Option<Pick>,
    pub pauses: Pauses,
    /// Oldest first.
    pub sessions: Vec<SessionSummary>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SessionSummary {
    pub id: String,
    pub owner: String,
    pub mark: String,
    pub created_at_ms: u64,
    pub tabs: Vec<HeldTab>,
    pub current_tab: Option<TabId>,
    /// The sites that the person has allowed it when asked.
    pub allowed_sites: Vec<String>,
    pub foreground_reason: Option<String>,
    /// If it is recording the person, what for.
    pub recording: Option<String>,
    /// The person has agreed to keep its tabs live.
    pub keeps_live: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct HeldTab {
    pub id: TabId,
    pub borrowed: bool,
    /// What the loan allows, here or in the tab that opened this one.
    pub terms: Option<Grant>,
    pub live: bool,
    pub note: Option<String>,
}

/// Something that the person did.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Intent {
    Shown(PromptId),
    Choose(PromptId, Choices),
    Allow(PromptId),
    Deny(PromptId),
    Change(Change),
    Helped(HelpId, HelpAnswer),
    Command(PanelCommand),
}

/// Something that the person did unasked. No session means all of them.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum PanelCommand {
    Show(TabId),
    /// Start to point at an element in it.
    Point(TabId),
    /// Ends the pick with this id. With a note, which may be empty, it goes to the agent.
    EndPick(u64, Option<String>),
    TakeBack(TabId),
    KeepLive(TabId),
    StopLive(TabId),
    Pause(Option<String>),
    Resume(Option<String>),
    Stop(Option<String>),
    Say {
        session: String,
        text: String,
    },
    /// `origin` is where the person saw the tab to be.
    Offer {
        session: String,
        tab: TabId,
        origin: String,
    },
}

impl From<Change> for Intent {
    fn from(change: Change) -> Self {
        Self::Change(change)
    }
}

impl From<PanelCommand> for Intent {
    fn from(control: PanelCommand) -> Self {
        Self::Command(control)
    }
}

/// A session's age.
pub fn age(ms: u64) -> String {
    match ms / 60_000 {
        0 => "just started".into(),
        minutes @ ..60 => format!("{minutes} min"),
        minutes => format!("{} h {} min", minutes / 60, minutes % 60),
    }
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
