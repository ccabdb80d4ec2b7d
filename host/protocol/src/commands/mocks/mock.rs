//! Answering a page's requests in place of its server.

use std::fmt;

use clap::{Args, value_parser};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use crate::Millis;
use crate::policy::{
    CallInfo, ClientPolicy, FileText, HelpGroup, Inputs, Journal, Policy, ResultInfo, ScopeFlags, declare,
    declare_client, declare_replies,
};
use crate::text::{one_line, quote};

pub const MAX_MOCK_BODY_BYTES: usize = 1024 * 1024;
/// The field of a result, and the option of a trace's check, which says that mocks had a part in it.
pub const MOCKED: &str = "mocked";

/// Answer matching fetch and XHR requests in the session's own tabs, in place of the server
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct MockAdd {
    /// Part of the URL; * is a wildcard
    pub pattern: String,
    /// Only requests with this method
    #[arg(long)]
    pub method: Option<String>,
    /// From 200 to 599 [default: 200]
    #[arg(long, value_parser = value_parser!(u16).range(200..=599))]
    pub status: Option<u16>,
    /// The response's text, up to 1 MiB; JSON gets its content type
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub body: Option<String>,
    /// Take the body from a file, or from standard input with -
    #[arg(long, value_name = "FILE", conflicts_with = "body")]
    pub body_file: Option<String>,
    /// A response header; repeat for each
    #[arg(long, value_name = "NAME: VALUE")]
    pub header: Vec<String>,
    /// Answer this late; by itself, it delays the server's own answer
    #[arg(long, value_name = "TIME")]
    pub delay: Option<Millis>,
    /// Fail as a broken connection does
    #[arg(long, conflicts_with_all = ["status", "body", "body_file", "header"])]
    pub abort: bool,
    /// Only this many requests [default: all]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    pub times: Option<u32>,
}

impl MockAdd {
    /// None if it makes up no response: the request fails, or is only delayed.
    pub fn response_status(&self) -> Option<u16> {
        let is_described = self.status.is_some() || self.body.is_some() || !self.header.is_empty();
        (!self.abort && (is_described || self.delay.is_none())).then(|| self.status.unwrap_or(200))
    }

    /// With names in lower case, and a content type for the body. One that has no colon has no name.
    pub fn response_headers(&self) -> Vec<(String, String)> {
        let split = |header: &String| {
            let (name, value) = header.split_once(':').unwrap_or(("", header));
            (name.trim().to_ascii_lowercase(), value.trim().to_owned())
        };
        let mut headers: Vec<_> = self.header.iter().map(split).collect();
        if let Some(body) = &self.body
            && headers.iter().all(|(name, _)| name != "content-type")
        {
            let is_json = serde_json::from_str::<IgnoredAny>(body).is_ok();
            let kind = if is_json { "application/json" } else { "text/plain; charset=utf-8" };
            headers.push(("content-type".into(), kind.into()));
        }
        headers
    }
}

/// Show the session's mocks, and how often each has answered
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MockList {}

/// Remove the session's mocks
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct MockClear {
    /// Only those that were added with this pattern
    pub pattern: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct MockInfo {
    pub pattern: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub method: Option<String>,
    /// None if it aborts, or only delays.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<u16>,
    pub body_bytes: usize,
    pub abort: bool,
    pub delay_ms: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub times: Option<u32>,
    pub answered: u32,
    /// The origin whose pages it is for, besides loopback and the pattern's own. None until the session loads one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub site: Option<String>,
}

impl MockInfo {
    pub fn is_used_up(&self) -> bool {
        self.times.is_some_and(|times| self.answered >= times)
    }

    /// Such as `status 500 after 2s`.
    pub fn effect(&self) -> String {
        let answer = match self.status {
            Some(status) => format!("status {status}"),
            None if self.abort => "aborted".into(),
            None => "sent to the server".into(),
        };
        if self.delay_ms == 0 { answer } else { format!("{answer} after {}", Millis(self.delay_ms)) }
    }
}

impl fmt::Display for MockInfo {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.method.iter().try_for_each(|method| write!(f, "{} ", one_line(method)))?;
        write!(f, "{}: {}", quote(&self.pattern), self.effect())?;
        if self.body_bytes > 0 {
            write!(f, ", {} bytes", self.body_bytes)?;
        }
        self.times.iter().try_for_each(|times| write!(f, ", times={times}"))
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct MockAdded {
    pub mock: MockInfo,
}

impl fmt::Display for MockAdded {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "mock add ok {}", self.mock)
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct MocksListed {
    /// The newest first, which is the order in which they are tried.
    pub mocks: Vec<MockInfo>,
}

impl fmt::Display for MocksListed {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.mocks.is_empty() {
            return f.write_str("no mocks");
        }
        self.mocks.iter().try_for_each(|mock| {
            let end = if mock.is_used_up() { " (used up)" } else { "" };
            writeln!(f, "{mock}, answered={}{end}", mock.answered)
        })
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct MocksCleared {
    pub removed: usize,
    pub left: usize,
}

impl fmt::Display for MocksCleared {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "mock clear ok removed={} left={}", self.removed, self.left)
    }
}

const MOCKING: Policy = Policy { journal: Journal::Step, ..Policy::SESSION_WRITE };

declare! {
    MockAdd: Policy { runs_script: true, secret_argument: Some("/body"), ..MOCKING },
        |_| CallInfo::plain("Fake a server’s answer in its own tabs");
    MockList: Policy::SESSION_READ, |_| CallInfo::plain("List its faked answers");
    MockClear: MOCKING, |_| CallInfo::plain("Stop faking answers");
}

declare_replies! {
    MockAdded, MocksListed, MocksCleared: |_| ResultInfo::default();
}

const IN_SESSION: ClientPolicy = ClientPolicy::new(HelpGroup::Debugging, ScopeFlags::SESSION);

declare_client! {
    MockAdd: ClientPolicy { paths: &["body_file"], ..IN_SESSION }, inputs = |it| Inputs {
        file_text: Some(FileText { text: &mut it.body, file: &mut it.body_file, max_bytes: MAX_MOCK_BODY_BYTES }),
        ..Default::default()
    };
    MockList: IN_SESSION;
    MockClear: IN_SESSION;
}
