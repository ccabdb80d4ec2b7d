//! What a page says of its requests: their bodies, and those that the browser's network layer never sees.
//!
//! The page can forge all of it. So a report joins a request that the browser saw, or is marked as another's answer.

use lendtab_protocol::commands::{Answerer, MAX_BODY_CHARS, NetworkRequestKind, SocketMessage};
use lendtab_protocol::text::shorten;
use serde::Deserialize;

use super::headers::Headers;
use super::log::cut;
use super::record::{FETCH, Record, WEBSOCKET};
use super::{MAX_NAME_CHARS, PageLogs, Terms};
use crate::access::sites::is_loopback;
use crate::tab::load_failures::LoadError;

const MESSAGES_KEPT: usize = 20;
const MAX_MESSAGE_CHARS: usize = 1000;
/// The page's process and the browser's read the clock a little differently.
pub const CLOCK_SLACK_MS: u64 = 20;
/// A load's start is worked out from another clock.
const LOAD_SLACK_MS: u64 = 1000;
const UNKNOWN_METHOD: &str = "?";

/// The whole state of a fetch, an XHR or a WebSocket. It is sent again whenever that changes.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct RequestReport {
    id: String,
    method: String,
    pub url: String,
    is_socket: bool,
    started: u64,
    /// When it was answered, or failed.
    settled: Option<u64>,
    by: Option<Answerer>,
    /// A service worker had the chance to answer.
    controlled: bool,
    /// It is an `http:` request of an `https:` page.
    insecure: bool,
    status: Option<u16>,
    status_text: String,
    error: String,
    request_headers: String,
    response_headers: String,
    request_body: Option<String>,
    response_body: Option<String>,
    /// The response went on after its copy was closed.
    unfinished: bool,
    lost_bodies: bool,
    messages: Vec<SocketMessage>,
    close_code: Option<u16>,
}

/// A load of any other kind that a service worker may have answered, or that may be mixed content.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct LoadReport {
    pub url: String,
    resource_type: String,
    started: u64,
    duration: u64,
    /// None if it is insecure, and got no answer.
    status: Option<u16>,
    mime_type: String,
}

/// The browser exempts this machine, which it trusts without HTTPS.
fn block_as_mixed(record: &mut Record, at_ms: u64) {
    record.fail("blocked:mixed-content", at_ms);
    record.cause = "mixed content: an HTTPS page may not load it over HTTP".into();
}

impl RequestReport {
    fn record(&self) -> Record {
        let record = Record::new(
            &self.method,
            &self.url,
            if self.is_socket { WEBSOCKET } else { FETCH },
            self.started,
        );
        Record {
            page_id: self.id.clone(),
            answered_by: self.by,
            is_unconfirmed: self.by.is_none() && !self.controlled,
            asked: Headers::new(&self.request_headers),
            ..record
        }
    }

    /// For a request that the browser never saw. False if nothing shows what became of it.
    fn conclude(&self, record: &mut Record, at_ms: u64) -> bool {
        let is_aborted = self.error == LoadError::Aborted.text();
        match self.status {
            Some(status) if self.by.is_some() || self.controlled => {
                record.answer(status, &self.status_text, Headers::new(&self.response_headers), at_ms);
                record.answered_by.get_or_insert(Answerer::ServiceWorker);
                record.end(at_ms);
            }
            Some(_) => return false,
            None if self.by.is_some() || (self.controlled && is_aborted) => record.fail(&self.error, at_ms),
            None if self.insecure && !is_aborted && !is_loopback(&self.url) => block_as_mixed(record, at_ms),
            None if self.controlled => {
                record.fail(&self.error, at_ms);
                record.cause =
                    "the page did not send it itself, and a service worker controls the page".into();
            }
            None => return false,
        }
        true
    }

    fn add_to(&self, record: &mut Record, keeps_bodies: bool) {
        if let Some((code, at_ms)) =
            self.close_code.zip(self.settled).filter(|_| record.request.status == Some(101))
        {
            record.close_code = Some(code);
            record.end(at_ms);
        }
        if !keeps_bodies {
            return;
        }
        record.lost_bodies = self.lost_bodies;
        let is_answer = self.status.is_some_and(|status| record.received_status == Some(status));
        let mut keep = |body: &Option<String>| {
            let mut body = body.clone()?;
            record.is_body_cut |= cut(&mut body, MAX_BODY_CHARS);
            Some(body)
        };
        let sent = if record.first_url.is_none() { keep(&self.request_body) } else { None };
        let received = if is_answer { keep(&self.response_body) } else { None };
        record.request.request_body = sent.or(record.request.request_body.take());
        if let Some(body) = received.filter(|_| record.request.kind == NetworkRequestKind::Response) {
            record.request.response_body = Some(if self.unfinished { body + "…" } else { body });
        }
        record.messages = self.messages[self.messages.len().saturating_sub(MESSAGES_KEPT)..].to_vec();
        record.messages.iter_mut().for_each(|message| _ = cut(&mut message.text, MAX_MESSAGE_CHARS));
    }
}

impl PageLogs {
    fn records_mut(&mut self) -> impl Iterator<Item = &mut Record> {
        self.network.entries.iter_mut().map(|entry| &mut entry.record).chain(&mut self.pending)
    }

    pub(super) fn take_report(&mut self, mut report: RequestReport, terms: Terms, now_ms: u64) {
        let is_believed = match report.by {
            None => true,
            Some(Answerer::Mock) => terms.mocks,
            Some(Answerer::Offline) => terms.offline,
            Some(Answerer::ServiceWorker) => false,
        };
        // The browser's account of an older request is gone, and it must not pass for one that had none.
        if !is_believed || report.id.is_empty() || (report.by.is_none() && report.started < self.began_ms) {
            return;
        }
        report.id = shorten(&report.id, MAX_NAME_CHARS);
        if !self.records_mut().any(|it| it.page_id == report.id) {
            let told = report.record();
            if report.by.is_some() || !self.join_browsers(&told) {
                self.add_pending(told);
            }
        }
        let unseen = self.pending.iter().position(|it| it.page_id == report.id && it.browser_id.is_empty());
        if let Some((place, at_ms)) = unseen.zip(report.settled) {
            let mut record = self.pending.remove(place);
            if report.conclude(&mut record, at_ms) {
                self.enter(record, now_ms);
            }
        }
        self.records_mut()
            .filter(|it| it.page_id == report.id)
            .for_each(|it| report.add_to(it, terms.bodies));
        if report.error == "net::ERR_FAILED" {
            self.note_failure_in_page(&report.id, now_ms);
        }
    }

    /// Whether the page has seen a request fail, of which the browser has yet to tell.
    pub fn awaits_failure(&self, since_ms: u64) -> bool {
        self.pending.iter().any(|it| it.has_failed_in_page && it.started_ms >= since_ms)
    }

    fn note_failure_in_page(&mut self, page_id: &str, now_ms: u64) {
        let Some(record) = self.records_mut().filter(|it| it.page_id == page_id).last() else { return };
        record.has_failed_in_page = true;
        if record.judge_cors(now_ms) {
            let (problem, url) = (record.problem().unwrap_or_default(), record.request.url.clone());
            self.log_failed_load(&problem, &url, now_ms);
        }
    }

    /// Like requests are matched in the order in which they started.
    fn join_browsers(&mut self, told: &Record) -> bool {
        let fits = |it: &&mut Record| {
            it.page_id.is_empty()
                && !it.browser_id.is_empty()
                && it.first_url.is_none()
                && it.started_ms + CLOCK_SLACK_MS >= told.started_ms
                && it.is_like(told)
        };
        let first = self.records_mut().filter(fits).min_by_key(|it| it.number);
        let Some(id) = first.map(|it| it.browser_id.clone()) else { return false };
        self.records_mut()
            .filter(|it| it.browser_id == id)
            .for_each(|it| it.page_id.clone_from(&told.page_id));
        true
    }

    pub(super) fn take_load(&mut self, load: LoadReport, now_ms: u64) {
        // Only the hooks know the method of a fetch, and only the browser that of a form.
        let is_get = match load.resource_type.as_str() {
            FETCH | "ping" => false,
            super::record::PAGE => !self.is_page_from_form,
            _ => true,
        };
        let told = |url: &str| {
            Record::new(if is_get { "GET" } else { UNKNOWN_METHOD }, url, &load.resource_type, load.started)
        };
        let (mut record, upgraded) = (told(&load.url), told(&load.url.replacen("http:", "https:", 1)));
        let was_seen = self.records_mut().any(|it| {
            let is_same = it.has_address_of(&record) || it.has_address_of(&upgraded);
            is_same && !it.browser_id.is_empty() && it.started_ms + LOAD_SLACK_MS >= load.started
        });
        if was_seen || load.started < self.began_ms {
            return;
        }
        let ended_ms = load.started.saturating_add(load.duration);
        match load.status {
            Some(status) => {
                record.answer(status, "", Headers::default(), ended_ms);
                record.request.mime_type = shorten(&load.mime_type, MAX_NAME_CHARS);
                record.answered_by = Some(Answerer::ServiceWorker);
                record.end(ended_ms);
            }
            None if is_loopback(&load.url) => return,
            None => block_as_mixed(&mut record, ended_ms),
        }
        record.number = self.next_number();
        self.enter(record, now_ms);
    }
}
