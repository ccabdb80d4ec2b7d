//! The network log, with its filters and all that is known of one request.

use std::fmt;

use clap::{Args, ValueEnum};
use serde::{Deserialize, Serialize};

use super::{LogEntries, Network, NetworkRequest, NetworkRequestKind};
use crate::policy::{
    CallInfo, ClientPolicy, Policy, ResultInfo, Summary, declare, declare_client, declare_replies,
};
use crate::text::{one_line, quote};

/// The most that is kept of a request's or a response's body.
pub const MAX_BODY_CHARS: usize = 32_768;

/// List the tab's requests, or show one with its headers, timing and bodies
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ReadNetwork {
    /// One request, by its number in the list: 12, or p7 for a pending one
    #[arg(value_name = "ID", conflicts_with_all = ["since", "limit", "url", "status", "type", "failed"])]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    pub wanted: Network,
    /// Only URLs that contain this; * is a wildcard
    #[arg(long, value_name = "PART")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// Only these statuses, as in 404 or 4xx,5xx; or pending
    #[arg(long)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<String>,
    /// Only this type; fetch includes XHR
    #[arg(id = "type", long = "type", value_name = "TYPE")]
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub resource: Option<RequestType>,
    /// Only requests that failed, were refused, or got a status of 400 or more
    #[arg(long)]
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub failed: bool,
    /// Write the requests to this file as a masked HAR
    #[arg(long, value_name = "FILE", conflicts_with_all = ["limit", "max_text_chars"])]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub har: Option<String>,
}

impl From<Network> for ReadNetwork {
    fn from(wanted: Network) -> Self {
        Self { wanted, ..Default::default() }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RequestType {
    #[value(aliases = ["xhr", "xmlhttprequest"])]
    Fetch,
    #[value(aliases = ["main_frame", "sub_frame"])]
    Document,
    #[value(alias = "js")]
    Script,
    #[value(alias = "css")]
    Stylesheet,
    #[value(alias = "img")]
    Image,
    Font,
    Media,
    #[value(alias = "ws")]
    Websocket,
    Other,
}

impl RequestType {
    /// From an entry's `resource_type`.
    pub fn of(resource_type: &str) -> Self {
        Self::from_str(resource_type, false).unwrap_or(Self::Other)
    }
}

/// Who answered in the server's place.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Answerer {
    ServiceWorker,
    Mock,
    Offline,
}

impl fmt::Display for Answerer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::ServiceWorker => "service worker",
            Self::Mock => "mock",
            Self::Offline => "offline",
        })
    }
}

/// What holds for a request whether or not it has been answered.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RequestFacts {
    /// Such as `p7`. It names the request from its start, while its sequence number comes with its answer.
    pub request_id: String,
    /// In milliseconds since 1970.
    pub started: u64,
    /// Until its end, or until now if it is open.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub duration_ms: Option<u64>,
    /// More of it is to come.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub open: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answered_by: Option<Answerer>,
    /// Why the browser kept the answer from the page.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub cause: String,
    /// How a WebSocket ended.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub close_code: Option<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub details: Option<Box<RequestDetails>>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RequestDetails {
    pub request_headers: Vec<HttpHeader>,
    pub response_headers: Vec<HttpHeader>,
    /// What the server answered, even if the page was not given it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub received_status: Option<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub preflight_status: Option<u16>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub preflight_headers: Vec<HttpHeader>,
    /// From its start until it was sent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub blocked_ms: Option<u64>,
    /// From then until its answer began.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wait_ms: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub receive_ms: Option<u64>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub from_cache: bool,
    /// The latest of a WebSocket's.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub messages: Vec<SocketMessage>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct HttpHeader {
    pub name: String,
    pub value: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SocketMessage {
    /// By the page.
    pub sent: bool,
    pub text: String,
    pub timestamp: u64,
}

/// A request that has been answered, or has failed.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct LoggedRequest {
    #[serde(flatten)]
    pub request: NetworkRequest,
    #[serde(flatten)]
    pub facts: RequestFacts,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PendingRequest {
    pub method: String,
    pub url: String,
    pub resource_type: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request_body: Option<String>,
    #[serde(flatten)]
    pub facts: RequestFacts,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct NetworkLog {
    #[serde(flatten)]
    pub log: LogEntries<LoggedRequest>,
    /// Each becomes an entry when it is answered, so none is missed by `--since`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pending: Vec<PendingRequest>,
    /// The file that has the requests in place of this result.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub har: Option<HarFile>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct HarFile {
    pub path: String,
    pub requests: usize,
}

fn span(ms: u64) -> String {
    if ms < 1000 { format!("{ms}ms") } else { format!("{}.{}s", ms / 1000, ms % 1000 / 100) }
}

impl RequestFacts {
    fn write_marks(&self, f: &mut fmt::Formatter, state: &str) -> fmt::Result {
        self.duration_ms.iter().try_for_each(|&ms| write!(f, " {}", span(ms)))?;
        f.write_str(state)?;
        self.answered_by.iter().try_for_each(|by| write!(f, " [{by}]"))
    }

    /// Every line is indented and begins with a word or a sign of ours.
    fn write_details(&self, f: &mut fmt::Formatter, resource_type: &str) -> fmt::Result {
        let Some(details) = &self.details else { return Ok(()) };
        let cached = if details.from_cache { ", from the cache" } else { "" };
        // The browser has one name for both.
        let kind = if resource_type == "xmlhttprequest" { "fetch or XHR" } else { resource_type };
        write!(f, "\n  type: {}{cached}", one_line(kind))?;
        let phases = [
            ("blocked", details.blocked_ms),
            ("waiting", details.wait_ms),
            ("receiving", details.receive_ms),
        ];
        let phases =
            Vec::from_iter(phases.iter().filter_map(|(name, ms)| Some(format!("{name} {}", span((*ms)?)))));
        if !phases.is_empty() {
            write!(f, "\n  timing: {}", phases.join(", "))?;
        }
        let lines = |f: &mut fmt::Formatter, sign: char, headers: &[HttpHeader]| {
            headers
                .iter()
                .try_for_each(|it| write!(f, "\n  {sign} {}: {}", one_line(&it.name), one_line(&it.value)))
        };
        lines(f, '>', &details.request_headers)?;
        lines(f, '<', &details.response_headers)?;
        if let Some(status) = details.preflight_status {
            write!(f, "\n  preflight: {status}")?;
            lines(f, '<', &details.preflight_headers)?;
        }
        details.messages.iter().try_for_each(|message| {
            write!(f, "\n  {}: {}", if message.sent { "sent" } else { "received" }, quote(&message.text))
        })
    }
}

impl fmt::Display for LoggedRequest {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { request, facts } = self;
        request.write_outcome(f)?;
        match request.kind {
            _ if facts.cause.is_empty() => {}
            NetworkRequestKind::Failure => write!(f, " ({})", one_line(&facts.cause))?,
            NetworkRequestKind::Response => write!(f, " - refused: {}", one_line(&facts.cause))?,
        }
        let state = match (facts.close_code, RequestType::of(&request.resource_type)) {
            (Some(code), _) => format!(" [closed {code}]"),
            _ if !facts.open => String::new(),
            (_, RequestType::Websocket) => " [open]".into(),
            _ => " [still receiving]".into(),
        };
        facts.write_marks(f, &state)?;
        facts.write_details(f, &request.resource_type)?;
        request.write_bodies(f)
    }
}

impl fmt::Display for PendingRequest {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { method, url, resource_type, request_body, facts } = self;
        f.write_str(&one_line(&format!("#{} PENDING {method} {url}", facts.request_id)))?;
        facts.write_marks(f, "")?;
        facts.write_details(f, resource_type)?;
        request_body.iter().try_for_each(|body| write!(f, "\n  request: {}", quote(body)))
    }
}

impl fmt::Display for NetworkLog {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(HarFile { path, requests }) = &self.har {
            return write!(f, "network ok requests={requests} har={}", one_line(path));
        }
        if !self.log.entries.is_empty() || self.pending.is_empty() {
            self.log.fmt(f)?;
        }
        self.pending.iter().try_for_each(|request| writeln!(f, "{request}"))
    }
}

declare! {
    ReadNetwork: Policy::PAGE_LOG, |_| CallInfo::plain("List the page’s requests");
}

declare_replies! {
    NetworkLog: |it| ResultInfo::in_tab(it.log.tab_id);
}

declare_client! {
    ReadNetwork: ClientPolicy { paths: &["har"], ..ClientPolicy::PAGE_LOG },
        summary = |it| Summary::wrote(it.har.map(|har| har.path));
}
