//! A session's receipt of what it made, borrowed and left in doubt.

use std::fmt;

use clap::Args;
use serde::{Deserialize, Serialize};

use crate::TabId;
use crate::policy::{
    CallInfo, ClientPolicy, HelpGroup, Policy, ResultInfo, ScopeFlags, WhilePaused, declare, declare_client,
    declare_replies,
};
use crate::text::{one_line, quote};

/// Of each list, plain output has this many of the latest.
const LINES_PER_LIST: usize = 8;

/// List the session's tabs, windows, files and loans so far, and actions with an unknown outcome
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub struct SessionReceipt {}

/// Enter in the session's receipt a file that the client has written
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
pub struct SessionWrote {
    pub written: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ResourceState {
    Closed,
    Retained,
    Unknown,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ResourceCounts {
    pub created: u32,
    pub closed: u32,
    pub retained: u32,
    pub unknown: u32,
    /// Those of the retained that a running session still has open.
    pub in_use: u32,
}

impl ResourceCounts {
    /// A thing is counted only together with its fate, so the sum always balances.
    pub fn count(&mut self, fate: ResourceState) {
        self.created += 1;
        *match fate {
            ResourceState::Closed => &mut self.closed,
            ResourceState::Retained => &mut self.retained,
            ResourceState::Unknown => &mut self.unknown,
        } += 1;
    }
}

/// Something that the session made and that is, or may be, still there.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Leftover {
    /// `tab`, `window`, `group`, `download` or `file`.
    pub kind: String,
    /// The browser's id for it; none for a file.
    pub id: Option<i32>,
    pub fate: ResourceState,
    /// Why it is still there, or a file's path.
    pub detail: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Loan {
    pub tab_id: TabId,
    pub returned: bool,
    /// What ended it, if the session did not.
    pub ended: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Takeover {
    pub at_ms: u64,
    pub reason: String,
}

/// An action that may or may not have happened.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct UnknownAction {
    pub at_ms: u64,
    pub command: String,
    /// In the words of the person's feed.
    pub action: String,
    pub tab_id: Option<TabId>,
    pub once: Option<String>,
    pub cause: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Receipt {
    pub session_id: String,
    pub tabs: ResourceCounts,
    pub windows: ResourceCounts,
    pub groups: ResourceCounts,
    pub files: ResourceCounts,
    pub left: Vec<Leftover>,
    pub borrowed: u32,
    pub returned: u32,
    pub loans: Vec<Loan>,
    pub foreground: Vec<Takeover>,
    pub unknown_actions: Vec<UnknownAction>,
    /// How many older entries the lists have dropped. The counts include them.
    pub omitted: u32,
}

impl Receipt {
    /// A line for each thing that there is to say.
    pub fn lines(&self) -> Vec<String> {
        let mut lines = Vec::new();
        let rows =
            [("tabs", self.tabs), ("windows", self.windows), ("groups", self.groups), ("files", self.files)];
        for (name, ResourceCounts { created, closed, retained, unknown, in_use }) in rows {
            let in_use = if in_use > 0 { format!(" (in use: {in_use})") } else { String::new() };
            let counts = format!("created={created} closed={closed} retained={retained} unknown={unknown}");
            lines.extend((created > 0).then(|| format!("{name}: {counts}{in_use}")));
        }
        if self.borrowed > 0 {
            lines.push(format!("loans: borrowed={} returned={}", self.borrowed, self.returned));
        }
        let left = self.left.iter().map(|Leftover { kind, id, fate, detail }| {
            let fate = if *fate == ResourceState::Retained { "retained" } else { "unknown" };
            format!("{fate} {kind}{}: {detail}", id.map(|id| format!(" {id}")).unwrap_or_default())
        });
        let loans = self.loans.iter().filter(|loan| !loan.returned).map(|Loan { tab_id, ended, .. }| {
            format!("borrowed tab {tab_id} {}", ended.as_deref().unwrap_or("has not been returned"))
        });
        let foreground = self.foreground.iter().map(|it| format!("foreground: {}", quote(&it.reason)));
        let doubts =
            self.unknown_actions.iter().map(|UnknownAction { action, tab_id, once, cause, .. }| {
                let tab = tab_id.map(|id| format!(" tab={id}")).unwrap_or_default();
                let once = once.as_ref().map(|key| format!(" once={}", quote(key))).unwrap_or_default();
                format!("unknown outcome: {action}{tab}{once} ({cause})")
            });
        let mut unprinted = 0;
        for list in [left.collect::<Vec<_>>(), loans.collect(), foreground.collect(), doubts.collect()] {
            let skipped = list.len().saturating_sub(LINES_PER_LIST);
            unprinted += skipped;
            lines.extend(list.iter().skip(skipped).map(|line| one_line(line)));
        }
        lines.extend((unprinted > 0).then(|| format!("and {unprinted} earlier entries, which --json lists")));
        lines.extend((self.omitted > 0).then(|| format!("and {} entries too old to be kept", self.omitted)));
        lines
    }
}

impl fmt::Display for Receipt {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "receipt {}", self.session_id)?;
        self.lines().iter().try_for_each(|line| write!(f, "\n  {line}"))
    }
}

declare! {
    SessionReceipt: Policy { while_paused: WhilePaused::Runs, ..Policy::SESSION_READ },
        |_| CallInfo::plain("Account for what it has done");
    SessionWrote: Policy::INTERNAL, |_| CallInfo::default();
}

declare_replies! {
    Receipt: |_| ResultInfo::default();
}

declare_client! {
    SessionReceipt: ClientPolicy::new(HelpGroup::Sessions, ScopeFlags::SESSION);
    SessionWrote: ClientPolicy::internal(ScopeFlags::SESSION);
}
