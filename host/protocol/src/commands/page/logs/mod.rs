//! What a tab has logged and requested.

mod console;
mod network;

use std::fmt;

use clap::{Args, value_parser};
use serde::{Deserialize, Serialize};

pub use self::console::*;
pub use self::network::*;
use crate::TabId;
use crate::imitation::further_lines;
use crate::text::{one_line, quote};

/// The most that is kept of any one text.
pub const MAX_RECORD_CHARS: usize = 4096;

// Which entries to give. A doc comment here would become the help of its commands.
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub struct LogRange {
    /// Entries after this number [default: the latest ones]
    #[arg(long, value_name = "SEQUENCE")]
    pub since: Option<u64>,
    /// At most this many, up to 200 [default: 50]
    #[arg(long, value_parser = value_parser!(u32).range(1..))]
    pub limit: Option<u32>,
    /// Cut each text to this length [default: 1000]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    pub max_text_chars: Option<u32>,
}

/// Show the tab's console messages and uncaught errors
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub struct Console {
    #[command(flatten)]
    pub excerpt: LogRange,
    /// Add stack traces
    #[arg(long)]
    pub include_stack: bool,
}

/// Show the tab's responses and failed requests
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub struct Network {
    #[command(flatten)]
    pub excerpt: LogRange,
    /// Record fetch and XHR bodies from now on, and show those recorded
    #[arg(long)]
    pub bodies: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct LogEntries<T> {
    pub tab_id: TabId,
    #[serde(default = "Vec::new", skip_serializing_if = "Vec::is_empty")]
    pub entries: Vec<LogEntry<T>>,
    pub next_since: u64,
    /// Entries were left out, or a text was cut.
    pub truncated: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct LogEntry<T> {
    pub sequence: u64,
    #[serde(flatten)]
    pub record: T,
    /// One of its texts was cut.
    pub truncated: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MessageKind {
    #[default]
    Console,
    Exception,
    /// From the browser, not from the page's code.
    Log,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ConsoleMessage {
    pub kind: MessageKind,
    pub level: String,
    pub text: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub url: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<u32>,
    /// In milliseconds since 1970.
    pub timestamp: u64,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub stack_trace: Vec<StackFrame>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct StackFrame {
    pub function_name: String,
    pub url: String,
    pub line: u32,
    pub column: u32,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NetworkRequestKind {
    #[default]
    Response,
    Failure,
}

/// A request, and how it was answered.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct NetworkRequest {
    pub kind: NetworkRequestKind,
    pub method: String,
    pub url: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<u16>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub status_text: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub mime_type: String,
    pub resource_type: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub error_text: String,
    pub timestamp: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request_body: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub response_body: Option<String>,
}

impl<T: fmt::Display> fmt::Display for LogEntries<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.entries.is_empty() {
            return f.write_str("no entries");
        }
        self.entries.iter().try_for_each(|entry| writeln!(f, "#{} {}", entry.sequence, entry.record))
    }
}

impl fmt::Display for ConsoleMessage {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.write(f, "")
    }
}

impl ConsoleMessage {
    /// Further lines are indented, so that a message cannot pass for another entry.
    fn write(&self, f: &mut fmt::Formatter, marks: &str) -> fmt::Result {
        write!(f, "{} {}{marks}", one_line(&self.level), format!("{:?}", self.kind).to_lowercase())?;
        if !self.url.is_empty() {
            let place: String = self.line.iter().chain(&self.column).map(|at| format!(":{at}")).collect();
            write!(f, " [{}{place}]", one_line(&self.url))?;
        }
        write!(f, " {}", further_lines(&self.text))?;
        self.stack_trace.iter().try_for_each(|StackFrame { function_name, url, line, column }| {
            write!(f, "\n    at {}:{line}:{column}", one_line(format!("{function_name} {url}").trim()))
        })
    }
}

impl fmt::Display for NetworkRequest {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.write_outcome(f)?;
        self.write_bodies(f)
    }
}

impl NetworkRequest {
    fn write_outcome(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let request = one_line(&format!("{} {}", self.method, self.url));
        match self.kind {
            NetworkRequestKind::Response => write!(f, "{} {request}", self.status.unwrap_or_default()),
            NetworkRequestKind::Failure => write!(f, "FAILED {request} - {}", one_line(&self.error_text)),
        }
    }

    fn write_bodies(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (name, body) in [("request", &self.request_body), ("response", &self.response_body)] {
            if let Some(body) = body {
                write!(f, "\n  {name}: {}", quote(body))?;
            }
        }
        Ok(())
    }
}
