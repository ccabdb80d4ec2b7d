//! Asking the person for help, and hearing from them.

use std::fmt;

use clap::Args;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::policy::{
    CallInfo, ClientPolicy, Ending, HelpGroup, Inputs, Journal, Policy, ResultInfo, ScopeFlags, Summary,
    WhilePaused, declare, declare_client, declare_replies,
};
use crate::text::quote;
use crate::{Error, Reason, TabId};

/// Ask the person to do something in the tab, such as a sign-in, and wait for them
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub struct RequestHelp {
    /// What they should do
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub prompt: String,
    /// A short heading
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub title: Option<String>,
    /// A ref or CSS to highlight; repeat for each
    #[arg(long = "target", value_name = "TARGET")]
    pub targets: Vec<String>,
    /// A condition that ends the wait by itself: url=/home, or a contract as `assert` takes it
    #[arg(long, value_name = "CONDITION")]
    pub completion_criteria: Option<String>,
}

/// Ask the person to do something in the tab, such as a sign-in, and wait for them
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct AskPerson {
    #[command(flatten)]
    #[serde(flatten)]
    pub help: RequestHelp,
    /// Ask them to keep the tab drawing while it is covered; the prompt says why
    #[arg(long, conflicts_with_all = ["targets", "completion_criteria"])]
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub keep_live: bool,
    /// Ask them to point at an element; its ref comes with the result
    #[arg(long, conflicts_with_all = ["keep_live", "completion_criteria"])]
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub pick: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum HelpOutcome {
    /// The person pressed Done.
    Continued,
    Cancelled,
    TimedOut,
    /// The criteria were met.
    Completed,
    /// The person has turned requests for help off.
    Disabled,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Helped {
    pub outcome: HelpOutcome,
    pub tab_id: TabId,
    /// `system`, when the criteria were met.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub completed_by: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub resolved_targets: Vec<ResolvedTarget>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct ResolvedTarget {
    pub matched: bool,
    #[serde(rename = "ref", default, skip_serializing_if = "Option::is_none")]
    pub reference: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub selector: Option<String>,
}

impl Helped {
    fn shortfall(&self) -> Option<Error> {
        let reason = match self.outcome {
            HelpOutcome::Continued | HelpOutcome::Completed => return None,
            HelpOutcome::TimedOut => Reason::DeadlineExceeded,
            HelpOutcome::Cancelled | HelpOutcome::Disabled => Reason::CallCancelled,
        };
        Some(
            Error::new(reason, format!("the person did not help: {self}"))
                .with_hint("Tell them what you need."),
        )
    }
}

impl fmt::Display for Helped {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "tab={} outcome={}", self.tab_id, json!(self.outcome).as_str().unwrap_or_default())?;
        self.note.iter().try_for_each(|note| write!(f, " note={}", quote(note)))
    }
}

/// Get the person's messages and offered tabs, which otherwise come with the next result
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub struct Inbox {
    /// Wait for one, or for a pause to end
    #[arg(long)]
    pub wait: bool,
}

/// The items themselves are in the result's `from_person`, as for any command.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct InboxRead {
    pub count: usize,
    pub paused: bool,
}

impl fmt::Display for InboxRead {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "inbox count={} paused={}", self.count, self.paused)
    }
}

declare! {
    AskPerson: Policy { journal: Journal::Step, ..Policy::SESSION_READ },
        |it| CallInfo::plain(match (it.keep_live, it.pick) {
            (true, _) => "Ask to keep the tab live",
            (_, true) => "Ask you to point at something",
            _ => "Ask for your help",
        });
    Inbox: Policy { while_paused: WhilePaused::Runs, ..Policy::SESSION_READ },
        |it| CallInfo::plain(if it.wait { "Wait for a message from you" } else { "Check for messages" });
}

declare_replies! {
    Helped: |it| ResultInfo { ending: Ending::Help(it.outcome), ..ResultInfo::in_tab(it.tab_id) };
    InboxRead: |_| ResultInfo::default();
}

declare_client! {
    // While the person is asked, focus and dialogs are theirs.
    AskPerson: ClientPolicy::new(HelpGroup::Person, ScopeFlags::TAB),
        inputs = |it| Inputs { criteria: it.help.completion_criteria.as_mut(), ..Default::default() },
        summary = |it| Summary { shortfall: it.shortfall(), ..Default::default() };
    Inbox: ClientPolicy { only_waits: true, ..ClientPolicy::new(HelpGroup::Person, ScopeFlags::SESSION) };
}
