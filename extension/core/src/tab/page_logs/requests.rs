//! Following requests by the browser's events. One becomes an entry when it is answered or fails.

use lendtab_protocol::commands::{Answerer, MAX_BODY_CHARS, NetworkRequestKind};

use super::cors::{self, Preflight};
use super::headers::Headers;
use super::log::cut;
use super::mime::{self, LoadQuestion, Refusal};
use super::record::{PAGE, Record, WEBSOCKET};
use super::{PageLogs, Terms};
use crate::tab::load_failures::LoadError;

const MAX_PENDING: usize = 500;
const MAX_DOUBTS: usize = 50;
/// Of all the bodies and socket messages of a tab.
const MAX_KEPT_BYTES: usize = 2_000_000;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Stage {
    #[default]
    Begun,
    Sent,
    /// The headers of an answer have come, and the browser has yet to check them.
    Heard,
    Answered,
    Redirected,
    Ended,
    Failed,
    /// It turned out to be no request of the page's, or one that the session may not know of.
    Void,
}

/// One event of a request.
#[derive(Debug, Clone, Copy, Default)]
pub struct Sighting<'a> {
    pub stage: Stage,
    pub id: &'a str,
    pub frame: i32,
    pub at_ms: u64,
    pub method: &'a str,
    pub url: &'a str,
    pub resource_type: &'a str,
    pub status: Option<u16>,
    pub status_text: &'a str,
    /// Lines of `name: value`: the request's once it is sent, and later the answer's.
    pub headers: &'a str,
    /// Of a form or a beacon.
    pub body: Option<&'a str>,
    pub from_cache: bool,
    pub error: &'a str,
    /// The browser tells of a request as sent before its preflight, and as answered even if CORS then withholds that.
    pub precedes_cors: bool,
}

/// A load that was refused, if its frame answers yes.
#[derive(Debug, Clone)]
pub struct Doubt {
    pub frame: i32,
    pub question: LoadQuestion,
    number: u64,
    cause: String,
}

impl PageLogs {
    /// Says whether it has raised a [`Doubt`].
    pub fn take_sighting(&mut self, seen: &Sighting, terms: Terms, now_ms: u64) -> bool {
        if self.follow_preflight(seen) {
            return false;
        }
        let place = self.pending.iter().position(|it| it.browser_id == seen.id);
        let pending = place.map(|place| &mut self.pending[place]);
        match (seen.stage, pending) {
            (Stage::Begun, _) => self.begin(seen, terms),
            (Stage::Sent, Some(record)) => {
                (record.sent_ms, record.asked) = (Some(seen.at_ms), Headers::new(seen.headers));
            }
            (Stage::Heard, Some(record)) => {
                (record.received_status, record.answer) = (seen.status, Headers::new(seen.headers));
                record.answered_ms = Some(seen.at_ms);
            }
            (Stage::Sent | Stage::Heard, None) => {}
            (Stage::Answered | Stage::Redirected, _) => {
                let record = place.map(|place| self.pending.remove(place));
                return self.take_answer(record, seen, now_ms);
            }
            (Stage::Ended | Stage::Void, Some(_)) => self.pending.retain(|it| it.browser_id != seen.id),
            (Stage::Ended | Stage::Void, None) => {
                // A socket's request ends with its handshake.
                let record = self.receiving(seen.id).filter(|it| it.request.resource_type != WEBSOCKET);
                record.into_iter().for_each(|record| record.end(seen.at_ms));
            }
            (Stage::Failed, _) => {
                let record = place.map(|place| self.pending.remove(place));
                self.take_failure(record, seen, terms, now_ms);
            }
        }
        false
    }

    fn begin(&mut self, seen: &Sighting, terms: Terms) {
        let mut record = Record::new(seen.method, seen.url, seen.resource_type, seen.at_ms);
        record.browser_id = seen.id.into();
        if let Some(mut body) = seen.body.filter(|_| terms.bodies).map(String::from) {
            record.is_body_cut = cut(&mut body, MAX_BODY_CHARS);
            record.request.request_body = Some(body);
        }
        self.pending.retain(|it| it.browser_id != seen.id);
        let awaits_browser = |it: &Record| {
            it.browser_id.is_empty()
                && it.answered_by.is_none()
                && it.is_live(self.page_since_ms)
                && it.is_like(&record)
        };
        if let Some(step) = self.network.after(0).rfind(|it| it.browser_id == seen.id) {
            record.page_id.clone_from(&step.page_id);
            record.first_url = Some(step.first_url.as_ref().unwrap_or(&step.request.url).clone());
        } else if let Some(told) = self.pending.iter().position(awaits_browser) {
            let told = &mut self.pending[told];
            (told.browser_id, told.is_unconfirmed) = (record.browser_id, false);
            return;
        }
        self.add_pending(record);
        if seen.body.is_some() {
            self.bound_bodies();
        }
    }

    /// A preflight is part of the request that it is for. As an entry, it would pass for that one's answer.
    fn follow_preflight(&mut self, seen: &Sighting) -> bool {
        if seen.method != "OPTIONS" {
            return false;
        }
        if seen.stage == Stage::Sent {
            let asked = Headers::new(seen.headers);
            let Some(method) = asked.get("access-control-request-method") else { return false };
            let wanted = Record::new(method, seen.url, "", 0);
            self.pending.retain(|it| it.browser_id != seen.id);
            let awaits = |it: &&mut Record| {
                it.has_address_of(&wanted)
                    && it.request.method == method
                    && (it.sent_ms.is_none() || seen.precedes_cors)
                    && it.preflight.is_none()
            };
            let mut number = 0;
            if let Some(record) = self.pending.iter_mut().find(awaits) {
                (number, record.preflight) =
                    (record.number, Some(Box::new(Preflight { asked, ..Default::default() })));
            }
            self.preflights.truncate(MAX_PENDING);
            self.preflights.push_front((seen.id.into(), number));
            return true;
        }
        let Some(&(_, number)) = self.preflights.iter().find(|(id, _)| id == seen.id) else { return false };
        let preflight =
            self.pending.iter_mut().find(|it| it.number == number).and_then(|it| it.preflight.as_mut());
        match (seen.stage, preflight) {
            (Stage::Heard, Some(it)) => (it.status, it.answer) = (seen.status, Headers::new(seen.headers)),
            (Stage::Ended | Stage::Failed | Stage::Void, _) => {
                self.preflights.retain(|(id, _)| id != seen.id)
            }
            _ => {}
        }
        true
    }

    fn take_answer(&mut self, record: Option<Record>, seen: &Sighting, now_ms: u64) -> bool {
        let (mut record, is_whole) = record.map_or_else(|| (self.unannounced(seen), false), |it| (it, true));
        let status = seen.status.unwrap_or_default();
        record.answer(status, seen.status_text, Headers::new(seen.headers), seen.at_ms);
        record.from_cache = seen.from_cache;
        record.awaits_cors =
            seen.precedes_cors && ![PAGE, "sub_frame", WEBSOCKET].contains(&seen.resource_type);
        if record.judge_cors(seen.at_ms) {
            self.enter(record, now_ms);
            return false;
        }
        if seen.stage == Stage::Redirected && is_whole {
            record.end(seen.at_ms);
        }
        if seen.resource_type == PAGE {
            self.page_answered_ms = Some(seen.at_ms);
        }
        let url = record.first_url.as_ref().unwrap_or(&record.request.url);
        let refusal = matches!(status, 200..300)
            .then(|| mime::refusal(seen.resource_type, url, &record.asked, &record.answer));
        let doubts = self.doubts.len();
        match refusal.flatten() {
            Some(Refusal { cause, question: None }) => record.cause = cause,
            Some(Refusal { cause, question: Some(question) }) if doubts < MAX_DOUBTS => {
                self.doubts.push(Doubt { frame: seen.frame, question, number: record.number, cause });
            }
            _ => {}
        }
        self.enter(record, now_ms);
        self.doubts.len() > doubts
    }

    fn take_failure(&mut self, pending: Option<Record>, seen: &Sighting, terms: Terms, now_ms: u64) {
        let was_pending = pending.is_some();
        // One that breaks off after its answer gets a second entry, which a reader of new entries does not miss.
        let broken_off = || {
            let record = self.receiving(seen.id)?;
            record.end(seen.at_ms);
            Some(Record { cause: String::new(), ..record.clone() })
        };
        let known = pending.or_else(broken_off);
        let is_whole = known.is_some();
        let mut record = known.unwrap_or_else(|| self.unannounced(seen));
        let is_broken_off = is_whole && !was_pending && seen.resource_type != WEBSOCKET;
        let mut error = seen.error;
        match (error, record.received_status) {
            ("net::ERR_BLOCKED_BY_CLIENT", _) if terms.offline => {
                (error, record.answered_by) = ("net::ERR_INTERNET_DISCONNECTED", Some(Answerer::Offline));
            }
            // Chromium gives this or `ERR_ABORTED`, by chance, when a page stops reading a body.
            ("net::ERR_FAILED", _) if is_broken_off && !seen.precedes_cors => {
                error = LoadError::Aborted.text()
            }
            _ if !was_pending || [PAGE, "sub_frame", WEBSOCKET].contains(&seen.resource_type) => {}
            ("net::ERR_FAILED", Some(status)) => {
                record.cause =
                    cors::of_response(seen.url, &record.asked, status, &record.answer).unwrap_or_default();
            }
            ("net::ERR_FAILED", None) if record.sent_ms.is_none() || seen.precedes_cors => {
                record.cause = record.preflight.as_deref().and_then(cors::of_preflight).unwrap_or_default();
            }
            ("net::ERR_BLOCKED_BY_ORB", Some(status)) => {
                let mime = record.answer.mime_type();
                record.cause = format!("another origin answered {status} with the MIME type {mime:?}");
            }
            _ => {}
        }
        record.fail(error, seen.at_ms);
        record.ended_ms.take_if(|_| !is_whole);
        self.enter(record, now_ms);
    }

    /// For a request that began before the log did, and so has no duration.
    fn unannounced(&mut self, seen: &Sighting) -> Record {
        let record = Record::new(seen.method, seen.url, seen.resource_type, seen.at_ms);
        Record { number: self.next_number(), browser_id: seen.id.into(), is_open: false, ..record }
    }

    fn receiving(&mut self, id: &str) -> Option<&mut Record> {
        let mut records = self.network.entries.iter_mut().map(|entry| &mut entry.record);
        records
            .rfind(|it| it.browser_id == id)
            .filter(|it| it.is_open && it.request.kind == NetworkRequestKind::Response)
    }

    pub(super) fn next_number(&mut self) -> u64 {
        self.started += 1;
        self.started
    }

    pub(super) fn add_pending(&mut self, record: Record) {
        if self.pending.len() == MAX_PENDING {
            self.pending.remove(0);
        }
        let number = self.next_number();
        self.pending.push(Record { number, ..record });
    }

    /// Makes an entry of a request. One that went wrong shows in the console too.
    pub(super) fn enter(&mut self, mut record: Record, now_ms: u64) {
        record.request.timestamp = now_ms;
        if let Some(problem) = record.problem().filter(|_| !record.request.url.ends_with("/favicon.ico")) {
            if record.request.resource_type == PAGE {
                self.before_page_error.get_or_insert(self.console.last_sequence);
            }
            self.log_failed_load(&problem, &record.request.url, now_ms);
        }
        self.network.push(record, false);
    }

    /// The oldest bodies make room.
    pub(super) fn bound_bodies(&mut self) {
        let answered = self.network.entries.iter_mut().map(|entry| &mut entry.record);
        let mut bytes = 0;
        for record in answered.chain(&mut self.pending).rev() {
            bytes += record.body_bytes();
            if bytes > MAX_KEPT_BYTES {
                record.drop_bodies();
            }
        }
    }

    pub fn doubts(&self) -> &[Doubt] {
        &self.doubts
    }

    pub fn settle(&mut self, doubt: &Doubt, is_refused: bool, now_ms: u64) {
        let Some(place) = self.doubts.iter().position(|it| it.number == doubt.number) else { return };
        let Doubt { number, cause, .. } = self.doubts.remove(place);
        let entry = self.network.entries.iter_mut().find(|it| it.record.number == number);
        if let Some(entry) = entry.filter(|_| is_refused) {
            entry.record.cause.clone_from(&cause);
            let url = entry.record.request.url.clone();
            self.log_failed_load(&cause, &url, now_ms);
        }
    }
}
