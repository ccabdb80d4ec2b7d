//! Answering `network`: a filtered list, one request, or everything for a HAR.

use lendtab_protocol::commands::{
    LogEntries, LogEntry, LoggedRequest, MAX_BODY_CHARS, MAX_RECORD_CHARS, NetworkLog, NetworkRequestKind,
    PendingRequest, ReadNetwork, RequestType,
};
use lendtab_protocol::text::{quote, shorten};
use lendtab_protocol::{Error, Reason, Result, TabId};

use super::PageLogs;
use super::log::Stretch;
use super::record::{FETCH, Record, Showing, WEBSOCKET};
use crate::address::url_matches;
use crate::secrets::Masker;

const PENDING: &str = "pending";

#[derive(Debug, Clone, Copy)]
enum RequestId {
    Sequence(u64),
    Number(u64),
}

/// The arguments of `network`, checked.
pub struct Query<'a> {
    asked: &'a ReadNetwork,
    id: Option<RequestId>,
    /// The digits that a status begins with, or [`PENDING`].
    statuses: Vec<String>,
}

fn invalid(text: &str, what: &str, hint: &'static str) -> Error {
    Error::new(Reason::InvalidArgument, format!("{} is not {what}", quote(&shorten(text, 40))))
        .with_hint(hint)
}

fn parse_id(text: &str) -> Result<RequestId> {
    let id = text.trim_start_matches('#');
    let id = id
        .strip_prefix('p')
        .map_or_else(|| id.parse().map(RequestId::Sequence), |it| it.parse().map(RequestId::Number));
    id.map_err(|_| {
        invalid(
            text,
            "a request's ID",
            "Pass a number from `bsk network`, such as 12 or p7. To search, use --url.",
        )
    })
}

fn parse_status(text: &str) -> Result<String> {
    let status = text.trim().to_ascii_lowercase();
    let digits = status.trim_end_matches('x');
    let is_status = status.len() == 3
        && digits.starts_with(['1', '2', '3', '4', '5'])
        && digits.bytes().all(|it| it.is_ascii_digit());
    match is_status || status == PENDING {
        true => Ok(digits.into()),
        false => Err(invalid(text, "a status", "Pass --status 404, --status 4xx,5xx or --status pending.")),
    }
}

impl<'a> Query<'a> {
    pub fn new(asked: &'a ReadNetwork) -> Result<Self> {
        let statuses = asked.status.iter().flat_map(|list| list.split(',')).map(parse_status);
        Ok(Self {
            asked,
            id: asked.request.as_deref().map(parse_id).transpose()?,
            statuses: statuses.collect::<Result<_>>()?,
        })
    }

    fn wants(&self, record: &Record, is_pending: bool, masker: &Masker) -> bool {
        let (asked, request) = (self.asked, &record.request);
        let has_status = || {
            let status = if is_pending {
                Some(PENDING.into())
            } else {
                record.received_status.map(|it| it.to_string())
            };
            status.is_some_and(|status| self.statuses.iter().any(|start| status.starts_with(start)))
        };
        (!asked.failed || request.kind == NetworkRequestKind::Failure || record.problem().is_some())
            && asked.resource.is_none_or(|wanted| wanted == RequestType::of(&request.resource_type))
            && (self.statuses.is_empty() || has_status())
            // Matched as it is shown, so that no pattern can spell out a secret.
            && asked.url.as_ref().is_none_or(|pattern| url_matches(&masker.text(&request.url), pattern))
    }
}

fn as_entry(entry: &LogEntry<Record>, showing: Showing) -> LogEntry<LoggedRequest> {
    let (record, truncated) = entry.record.shown(showing);
    LogEntry { sequence: entry.sequence, record, truncated }
}

fn as_pending(record: &Record, showing: Showing) -> PendingRequest {
    let (LoggedRequest { request, facts }, _) = record.shown(showing);
    let (method, url, resource_type) = (request.method, request.url, request.resource_type);
    PendingRequest { method, url, resource_type, request_body: request.request_body, facts }
}

/// Why a request is shown without the body of its answer.
fn missing_body(record: &Record, keeps_bodies: bool) -> Option<&'static str> {
    let has_none = record.request.response_body.is_none() && record.messages.is_empty();
    match record.request.resource_type.as_str() {
        _ if record.lost_bodies => Some("its bodies were dropped to make room for others"),
        _ if !has_none || !matches!(record.request.status, Some(..300 | 400..)) => None,
        FETCH | WEBSOCKET if !keeps_bodies => {
            Some("bodies are not kept on this site until you run `bsk network --bodies`")
        }
        FETCH if record.is_open => None,
        FETCH => Some(
            "its response's body was not seen: a worker asked for it, or the page did before bodies were kept",
        ),
        WEBSOCKET => None,
        _ => Some("a response's body is kept only for fetch and XHR"),
    }
}

impl PageLogs {
    /// The requests that await their answer, oldest first.
    pub fn pending(&self) -> impl Iterator<Item = &Record> {
        self.pending.iter().filter(|it| !it.is_unconfirmed && it.is_live(self.page_since_ms))
    }

    /// With the notes that go with it.
    pub fn read_network(
        &self,
        tab_id: TabId,
        query: &Query,
        masker: &Masker,
        keeps_bodies: bool,
        now_ms: u64,
    ) -> Result<(NetworkLog, Vec<String>)> {
        let (range, is_har) = (&query.asked.wanted.excerpt, query.asked.har.is_some());
        let mut stretch = Stretch::from(range);
        let details = is_har || query.id.is_some();
        if is_har {
            (stretch.limit, stretch.chars) = (usize::MAX, MAX_BODY_CHARS + 1);
        } else if details && range.max_text_chars.is_none() {
            stretch.chars = MAX_RECORD_CHARS;
        }
        let (bodies, page_since_ms) = (details || query.asked.wanted.bodies, self.page_since_ms);
        let showing = Showing { bodies, details, chars: stretch.chars, now_ms, page_since_ms };
        if let Some(id) = query.id {
            return self.read_one(tab_id, id, showing, keeps_bodies);
        }
        let (log, note) = self.network.read(
            tab_id,
            stretch,
            |it| query.wants(it, false, masker),
            |it| as_entry(it, showing),
        );
        let mut notes = Vec::from_iter(note);
        let pending = Vec::from_iter(self.pending().filter(|it| query.wants(it, true, masker)));
        if pending.len() > stretch.limit {
            notes.push(format!("{} more requests are pending", pending.len() - stretch.limit));
        }
        let pending = pending.iter().take(stretch.limit).map(|it| as_pending(it, showing)).collect();
        Ok((NetworkLog { log, pending, har: None }, notes))
    }

    fn read_one(
        &self,
        tab_id: TabId,
        id: RequestId,
        showing: Showing,
        keeps_bodies: bool,
    ) -> Result<(NetworkLog, Vec<String>)> {
        let is_numbered =
            |record: &Record| matches!(id, RequestId::Number(number) if number == record.number);
        let entry = self.network.entries.iter().rfind(|entry| {
            matches!(id, RequestId::Sequence(sequence) if sequence == entry.sequence)
                || is_numbered(&entry.record)
        });
        let pending =
            Vec::from_iter(self.pending().filter(|it| is_numbered(it)).map(|it| as_pending(it, showing)));
        if entry.is_none() && pending.is_empty() {
            return Err(Error::new(
                Reason::InvalidArgument,
                format!("the log of tab {tab_id} has no such request"),
            )
            .with_hint("`bsk network` lists the requests that are kept, each with its ID."));
        }
        let entries = Vec::from_iter(entry.map(|entry| as_entry(entry, showing)));
        let truncated = entries.iter().any(|entry| entry.truncated);
        let next_since = entry.map_or(self.network.last_sequence, |entry| entry.sequence);
        let note = entry.and_then(|entry| missing_body(&entry.record, keeps_bodies));
        let log = LogEntries { tab_id, entries, next_since, truncated };
        Ok((NetworkLog { log, pending, har: None }, Vec::from_iter(note.map(String::from))))
    }
}
