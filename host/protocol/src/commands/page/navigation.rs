//! Loading pages.

use std::fmt;

use clap::{Args, ValueEnum};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::TabId;
use crate::policy::{
    CallInfo, ClientPolicy, PageNeed, Policy, ResultInfo, Wording, declare, declare_client, declare_replies,
};
use crate::text::one_line;

/// The field that joins the JSON of a command that arrives at a page, and holds a short view of it. An action that
/// leads to a page has its view under the same name.
pub const VIEW_FIELD: &str = "changes";

/// Ends a reply's plain output with the view in its `result`. An action prints its own.
pub(crate) fn with_view(result: &Value, text: String) -> String {
    match result[VIEW_FIELD].as_str().filter(|_| result.get("action").is_none()) {
        Some(view) => format!("{text}\n{view}"),
        None => text,
    }
}

/// How far a page has loaded, earliest first.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[value(rename_all = "lower")]
pub enum Phase {
    Commit,
    DomContentLoaded,
    #[default]
    Load,
    NetworkIdle,
}

impl fmt::Display for Phase {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub struct WaitUntil {
    /// How far the page must load
    #[arg(long, value_enum, default_value_t)]
    pub wait_until: Phase,
}

/// Load a URL in the current tab
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub struct Navigate {
    /// A URL, or back or forward
    pub url: Option<String>,
    #[command(flatten)]
    pub until: WaitUntil,
}

/// Go back in the tab's history
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub struct NavigateBack {
    #[command(flatten)]
    pub until: WaitUntil,
}

/// Go forward in the tab's history
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub struct NavigateForward {
    #[command(flatten)]
    pub until: WaitUntil,
}

/// Reload the page
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub struct Reload {
    /// Bypass the cache
    #[arg(long)]
    pub hard: bool,
    #[command(flatten)]
    pub until: WaitUntil,
}

/// Wait for the navigation that the last action began, or else for the next one
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub struct WaitForNavigation {
    #[command(flatten)]
    pub until: WaitUntil,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Navigated {
    pub tab_id: TabId,
    pub reached: Phase,
    /// `navigate-back`, `navigate-forward` or `reload`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    /// The URL asked for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub previous_url: Option<String>,
    pub final_url: String,
    /// The HTTP status, unless it is a success.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub status: Option<u16>,
}

impl fmt::Display for Navigated {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(command) = &self.command {
            write!(f, "{command}: ")?;
        }
        write!(f, "tab={} reached={}", self.tab_id, self.reached)?;
        if let Some(status) = self.status {
            write!(f, " status={status}")?;
        }
        write!(f, "\nurl={}", one_line(&self.final_url))
    }
}

declare! {
    Navigate: Policy::NAVIGATION, |it| CallInfo::worded(Wording::Address {
        url: it.url.clone().unwrap_or_default(),
        around: ["Go to ", ""],
        otherwise: "Go to another page",
    });
    NavigateBack: Policy::NAVIGATION, |_| CallInfo::plain("Go back");
    NavigateForward: Policy::NAVIGATION, |_| CallInfo::plain("Go forward");
    Reload: Policy { uses_page: true, ..Policy::NAVIGATION }, |_| CallInfo::plain("Reload the page");
    WaitForNavigation: Policy { needs: PageNeed::Answer, uses_page: false, ..Policy::PAGE_READ },
        |_| CallInfo::plain("Wait for the page");
}

declare_replies! {
    Navigated: |it| ResultInfo::arrival(it.tab_id, &it.final_url);
}

declare_client! {
    Navigate: ClientPolicy::NAVIGATION;
    NavigateBack: ClientPolicy::NAVIGATION;
    NavigateForward: ClientPolicy::NAVIGATION;
    Reload: ClientPolicy::NAVIGATION;
    WaitForNavigation: ClientPolicy::CHECK;
}
