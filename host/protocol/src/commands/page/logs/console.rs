//! The console, with where each message came from.

use std::fmt;

use clap::{Args, ValueEnum};
use serde::{Deserialize, Serialize};

use super::{Console, ConsoleMessage, LogEntries};
use crate::policy::{CallInfo, ClientPolicy, Policy, ResultInfo, declare, declare_client, declare_replies};
use crate::text::one_line;

/// Show the tab's console messages and uncaught errors
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ReadConsole {
    #[command(flatten)]
    #[serde(flatten)]
    pub wanted: Console,
    /// Only messages of this level or a graver one
    #[arg(long)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub level: Option<Severity>,
}

impl From<Console> for ReadConsole {
    fn from(wanted: Console) -> Self {
        Self { wanted, level: None }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Debug,
    #[value(alias = "log")]
    Info,
    #[value(alias = "warn")]
    Warning,
    Error,
}

impl Severity {
    pub fn of(message: &ConsoleMessage) -> Self {
        match message.level.as_str() {
            "debug" => Self::Debug,
            "warning" => Self::Warning,
            "error" => Self::Error,
            _ => Self::Info,
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct LoggedMessage {
    #[serde(flatten)]
    pub message: ConsoleMessage,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub from_worker: bool,
    /// It arrived after the tab had left the page that logged it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub from_earlier_page: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct PageLoad {
    /// The sequence number of the last entry before it.
    pub after: u64,
    pub url: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ConsoleLog {
    #[serde(flatten)]
    pub log: LogEntries<LoggedMessage>,
    /// Those between the entries, and after the last.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub page_loads: Vec<PageLoad>,
}

impl fmt::Display for LoggedMessage {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let worker = if self.from_worker { " (worker)" } else { "" };
        let page = if self.from_earlier_page { " (earlier page)" } else { "" };
        self.message.write(f, &format!("{worker}{page}"))
    }
}

impl fmt::Display for ConsoleLog {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.log.entries.is_empty() {
            return self.log.fmt(f);
        }
        let line =
            |f: &mut fmt::Formatter, load: &PageLoad| writeln!(f, "page load: {}", one_line(&load.url));
        let mut loads = self.page_loads.iter().peekable();
        for entry in &self.log.entries {
            while let Some(load) = loads.next_if(|load| load.after < entry.sequence) {
                line(f, load)?;
            }
            writeln!(f, "#{} {}", entry.sequence, entry.record)?;
        }
        loads.try_for_each(|load| line(f, load))
    }
}

declare! {
    ReadConsole: Policy::PAGE_LOG, |_| CallInfo::plain("Read the page’s console");
}

declare_replies! {
    ConsoleLog: |it| ResultInfo::in_tab(it.log.tab_id);
}

declare_client! {
    ReadConsole: ClientPolicy::PAGE_LOG;
}
