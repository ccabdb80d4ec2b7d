//! What `doctor`, `update`, `daemon` and `browser` ask of an extension. None of it touches a tab or a setting.

use std::fmt;

use clap::Args;
use serde::{Deserialize, Serialize};

use crate::policy::{
    CallInfo, ClientPolicy, Policy, ResultInfo, ScopeFlags, declare, declare_client, declare_replies,
};

/// Ask one extension about its own condition
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub struct SelfCheck {
    /// A page that the doctor would like to open
    #[arg(long)]
    pub url: Option<String>,
}

/// Ask one extension about its own condition
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub struct CheckExtension {
    #[command(flatten)]
    #[serde(flatten)]
    pub check: SelfCheck,
    /// The build in the installed XPI, which an extension that runs from a copy cannot see
    #[arg(long)]
    pub xpi_build: Option<String>,
}

/// Reload the extension, if its files have changed and no session is live
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
pub struct ReloadExtension {}

/// End the host, which the extension then starts again
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
pub struct RestartHost {}

/// Bring a launched browser's last used window forward
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
pub struct FocusBrowser {}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Health {
    /// Of every tenant.
    pub sessions: usize,
    /// Whether the files on disk are another build than the one that is loaded.
    pub outdated: bool,
    pub user_scripts: bool,
    /// Whether a session could open the page without the person being asked.
    pub may_open: bool,
}

impl fmt::Display for Health {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "sessions={} outdated={} user_scripts={}", self.sessions, self.outdated, self.user_scripts)
    }
}

declare! {
    CheckExtension: Policy::MAINTENANCE, |_| CallInfo::default();
    ReloadExtension: Policy::MAINTENANCE, |_| CallInfo::default();
    RestartHost: Policy::MAINTENANCE, |_| CallInfo::default();
    FocusBrowser: Policy::MAINTENANCE, |_| CallInfo::default();
}

declare_replies! {
    Health: |_| ResultInfo::default();
}

declare_client! {
    CheckExtension: ClientPolicy::internal(ScopeFlags::BROWSER);
    ReloadExtension: ClientPolicy::internal(ScopeFlags::BROWSER);
    RestartHost: ClientPolicy::internal(ScopeFlags::BROWSER);
    FocusBrowser: ClientPolicy::internal(ScopeFlags::BROWSER);
}
