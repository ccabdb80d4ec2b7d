//! Commands about the hosts and browsers themselves.

use std::fmt;

use clap::Args;
use serde::{Deserialize, Serialize};

use super::SessionInfo;
use crate::policy::{
    CallInfo, ClientPolicy, HelpGroup, InBatch, Policy, ResultInfo, ScopeFlags, declare, declare_client,
    declare_replies,
};
use crate::text::{printable, table};

/// Show the host, the connected browsers and their sessions
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub struct Status {}

/// The host fields describe the first browser's host; each browser names its own in `host_pid`.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct StatusReport {
    pub daemon_version: String,
    pub protocol_version: u32,
    pub pid: u32,
    pub uptime_secs: u64,
    /// Always null: the host opens no TCP port.
    pub ws_port: Option<u16>,
    pub sock_path: String,
    pub browsers: Vec<BrowserInfo>,
    pub sessions: Vec<SessionInfo>,
    pub version_skew_browsers: Vec<BrowserInfo>,
}

impl fmt::Display for StatusReport {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "version   {} (protocol {})", self.daemon_version, self.protocol_version)?;
        writeln!(f, "pid       {}", self.pid)?;
        writeln!(f, "uptime    {}s", self.uptime_secs)?;
        writeln!(f, "socket    {}", self.sock_path)?;
        writeln!(f, "browsers  {}", self.browsers.len())?;
        write!(f, "sessions  {}", self.sessions.len())?;
        for BrowserInfo { instance_id, mode, .. } in self.browsers.iter().filter(|it| !it.mode.is_empty()) {
            write!(f, "\nMode: {mode}")?;
            if self.browsers.len() > 1 {
                write!(f, " ({instance_id})")?;
            }
        }
        for session in &self.sessions {
            for tab in &session.tabs {
                let rung = tab.running.map(|rung| format!(", {rung}")).unwrap_or_default();
                write!(f, "\ntab       {} in {}{rung}; {}", tab.tab_id, session.session_id, tab.queue)?;
            }
        }
        for BrowserInfo { instance_id, extension_version, .. } in &self.version_skew_browsers {
            write!(
                f,
                "\nskew      {instance_id} has extension {extension_version}: run `bsk install`, then reload it"
            )?;
        }
        Ok(())
    }
}

/// List the connected browser profiles
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub struct Browsers {}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct BrowserInfo {
    pub instance_id: String,
    pub browser_name: String,
    pub browser_version: String,
    pub extension_version: String,
    pub label: String,
    pub session_count: usize,
    pub connected_at_ms: u64,
    /// Whether the extension is another release than the client. The client sets it.
    pub version_skew: bool,
    pub extension_protocol_version: u32,
    /// The client sets it.
    pub host_pid: u32,
    /// The size of the worker's WebAssembly memory, which never shrinks.
    #[serde(default)]
    pub worker_memory_bytes: usize,
    /// `headed` or `headless`.
    #[serde(default)]
    pub mode: String,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct BrowserList(pub Vec<BrowserInfo>);

impl fmt::Display for BrowserList {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let rows = self.0.iter().map(|browser| {
            [
                browser.instance_id.clone(),
                format!("{} {}", browser.browser_name, browser.browser_version),
                browser.extension_version.clone(),
                if browser.label.is_empty() { "-".into() } else { browser.label.clone() },
                browser.session_count.to_string(),
            ]
        });
        f.write_str(&table(["INSTANCE", "BROWSER", "EXT", "LABEL", "SESSIONS"], rows))
    }
}

/// Print the end of the host's log
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub struct Logs {
    /// How many lines
    #[arg(short = 'n', long, default_value_t = 200)]
    pub lines: usize,
    /// Keep printing new lines
    #[arg(short, long)]
    pub follow: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct LogLines {
    pub lines: Vec<String>,
}

impl fmt::Display for LogLines {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&printable(&self.lines.join("\n")))
    }
}

/// Ask one extension about its browser and sessions
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub struct Describe {}

/// Make the extension's worker panic, to check that it recovers
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub struct CrashWorker {}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Description {
    pub browser: BrowserInfo,
    pub sessions: Vec<SessionInfo>,
}

impl fmt::Display for Description {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        BrowserList(vec![self.browser.clone()]).fmt(f)
    }
}

declare! {
    Describe: Policy::MAINTENANCE, |_| CallInfo::default();
    CrashWorker: Policy::MAINTENANCE, |_| CallInfo::default();
}

declare_replies! {
    Description: |_| ResultInfo::default();
}

declare_client! {
    Status: ClientPolicy::new(HelpGroup::Status, ScopeFlags::NONE);
    Browsers: ClientPolicy::new(HelpGroup::Status, ScopeFlags::NONE);
    Logs: ClientPolicy {
        for_tenants: false,
        in_batch: InBatch::Never,
        ..ClientPolicy::new(HelpGroup::Status, ScopeFlags::NONE)
    };
    Describe: ClientPolicy::internal(ScopeFlags::BROWSER);
    CrashWorker: ClientPolicy::internal(ScopeFlags::BROWSER);
}
