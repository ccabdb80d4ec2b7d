//! The session's own tabs, and borrowing the person's.

use std::fmt;

use clap::{Args, ValueEnum};
use serde::{Deserialize, Serialize};

use crate::policy::{
    CallInfo, ClientPolicy, HelpGroup, Journal, Policy, ResultInfo, ScopeFlags, WhilePaused, Wording,
    declare, declare_client, declare_replies,
};
use crate::text::{one_line, shorten, table};
use crate::{TabId, WindowId};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TabScope {
    User,
    Agent,
    #[default]
    All,
}

/// List the session's tabs, and the person's that could be borrowed
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub struct TabList {
    /// Whose tabs
    #[arg(long, value_enum, default_value_t)]
    pub scope: TabScope,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct TabInfo {
    pub tab_id: TabId,
    pub title: String,
    /// Without query or fragment, unless the session holds the tab.
    pub url: String,
    pub window_id: WindowId,
    pub active: bool,
    pub scope: TabScope,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub borrowed: bool,
    /// Whether commands go to this tab by default.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub current: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Tabs {
    pub tabs: Vec<TabInfo>,
}

impl fmt::Display for Tabs {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let rows = self.tabs.iter().map(|tab| {
            let scope = if tab.scope == TabScope::User { "user" } else { "agent" };
            [
                tab.tab_id.to_string(),
                scope.into(),
                tab.window_id.to_string(),
                shorten(&tab.title, 60),
                shorten(&tab.url, 200),
            ]
        });
        f.write_str(&table(["TAB", "SCOPE", "WIN", "TITLE", "URL"], rows))
    }
}

/// Open a tab in the Agent Window and make it current
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub struct TabCreate {
    /// The page to load
    #[arg(long)]
    pub url: Option<String>,
    /// Leave the current tab as it is
    #[arg(long)]
    pub no_active: bool,
    /// Position in the tab strip
    #[arg(long)]
    pub index: Option<u32>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct TabCreated {
    pub tab_id: TabId,
    pub window_id: WindowId,
    pub url: String,
}

impl fmt::Display for TabCreated {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "tab_id={} window_id={} url={}", self.tab_id, self.window_id, one_line(&self.url))
    }
}

/// Make one of the session's tabs current
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub struct TabSelect {
    /// Tab id
    pub tab: TabId,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct TabSelected {
    pub tab_id: TabId,
    pub window_id: WindowId,
}

impl fmt::Display for TabSelected {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "selected tab_id={} window_id={}", self.tab_id, self.window_id)
    }
}

/// Close a tab that the session opened
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub struct TabClose {
    /// Tab id
    pub tab: TabId,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct TabClosed {
    pub tab_id: TabId,
}

impl fmt::Display for TabClosed {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "closed tab_id={}", self.tab_id)
    }
}

/// Hand one of the session's own tabs to the person, in their window; it outlives the session
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub struct TabKeep {
    /// Tab id [default: the current tab]
    pub tab: Option<TabId>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct TabKept {
    pub tab_id: TabId,
    pub window_id: WindowId,
}

impl fmt::Display for TabKept {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "kept tab_id={} window_id={}: it is the person's now", self.tab_id, self.window_id)
    }
}

/// Ask the person to lend a tab; it moves to the Agent Window and becomes current
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub struct TabBorrow {
    /// Tab id
    pub tab: TabId,
    /// Why you need it, shown to the person
    #[arg(long, value_name = "TEXT")]
    pub reason: Option<String>,
    /// Ask only to read it
    #[arg(long)]
    pub read_only: bool,
    /// Ask to use evaluate in it too
    #[arg(long, conflicts_with = "read_only")]
    pub scripts: bool,
}

/// What the person allows in a borrowed tab.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct LoanTerms {
    /// The origin on which they hold.
    pub site: String,
    pub read_only: bool,
    pub scripts: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct TabBorrowed {
    pub tab_id: TabId,
    pub original_window_id: WindowId,
    pub original_index: u32,
    pub agent_window_id: WindowId,
    pub terms: LoanTerms,
}

impl fmt::Display for TabBorrowed {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { tab_id, original_window_id, original_index, agent_window_id, terms } = self;
        write!(f, "borrowed tab_id={tab_id} from window_id={original_window_id} index={original_index}")?;
        writeln!(f, " into window_id={agent_window_id}")?;
        let may = if terms.read_only { "read only" } else { "read and act" };
        let scripts = if terms.scripts { "with" } else { "no" };
        write!(f, "terms: {may} on {}, {scripts} scripts", one_line(&terms.site))
    }
}

/// Put a borrowed tab back where it was
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub struct TabReturn {
    /// Tab id
    pub tab: TabId,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct TabReturned {
    pub tab_id: TabId,
    pub returned_to_window_id: WindowId,
    pub returned_to_index: u32,
    /// Whether its own window was gone.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub fallback: bool,
}

impl fmt::Display for TabReturned {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { tab_id, returned_to_window_id, returned_to_index, fallback } = self;
        write!(f, "returned tab_id={tab_id} to window_id={returned_to_window_id} index={returned_to_index}")?;
        f.write_str(if *fallback { " (its own window was closed)" } else { "" })
    }
}

declare! {
    TabList: Policy::SESSION_READ, |_| CallInfo::plain("List the open tabs");
    TabCreate: Policy { chooses_tab: true, ends_with_view: true, journal: Journal::Step, ..Policy::SESSION_WRITE },
        |it| CallInfo::worded(Wording::Address {
            url: it.url.clone().unwrap_or_default(),
            around: ["Open ", " in a new tab"],
            otherwise: "Open a tab",
        });
    TabSelect: Policy { chooses_tab: true, ..Policy::SESSION_WRITE },
        |it| CallInfo::plain("Switch tabs").in_tab(it.tab);
    TabClose: Policy { journal: Journal::Step, ..Policy::SESSION_WRITE },
        |it| CallInfo::plain("Close one of its tabs").in_tab(it.tab);
    TabKeep: Policy::SESSION_WRITE, |it| CallInfo::plain("Hand one of its tabs over to you").in_tab(it.tab);
    TabBorrow: Policy { chooses_tab: true, ends_with_view: true, yields_to_person: false, ..Policy::SESSION_WRITE },
        |_| CallInfo::plain("Ask to borrow a tab");
    TabReturn: Policy { while_paused: WhilePaused::Runs, yields_to_person: false, ..Policy::SESSION_WRITE },
        |it| CallInfo::plain("Give a tab back").in_tab(it.tab);
}

declare_replies! {
    Tabs: |_| ResultInfo::default();
    TabCreated: |it| ResultInfo::arrival(it.tab_id, &it.url);
    TabBorrowed: |it| ResultInfo::arrival(it.tab_id, &it.terms.site);
    TabSelected, TabClosed, TabKept, TabReturned: |it| ResultInfo::in_tab(it.tab_id);
}

declare_client! {
    TabList: ClientPolicy::TABS;
    TabCreate: ClientPolicy::new(HelpGroup::Tabs, ScopeFlags { dialog: true, ..ScopeFlags::SESSION });
    TabSelect: ClientPolicy::TABS;
    TabClose: ClientPolicy::new(HelpGroup::Tabs, ScopeFlags { dialog: true, ..ScopeFlags::SESSION });
    TabKeep: ClientPolicy::new(HelpGroup::Person, ScopeFlags::SESSION);
    TabBorrow: ClientPolicy::new(HelpGroup::Person, ScopeFlags::SESSION);
    TabReturn: ClientPolicy::new(HelpGroup::Person, ScopeFlags::SESSION);
}
