//! All that is kept of one request, and how much of it a result shows.

use lendtab_protocol::commands::{
    Answerer, LoggedRequest, MAX_RECORD_CHARS, NetworkRequest, NetworkRequestKind, RequestDetails,
    RequestFacts, SocketMessage,
};
use lendtab_protocol::text::shorten;

use super::MAX_NAME_CHARS;
use super::cors::{self, Preflight};
use super::headers::Headers;
use super::log::cut;
use crate::tab::load_failures::LoadError;

pub(super) const FETCH: &str = "xmlhttprequest";
pub(super) const WEBSOCKET: &str = "websocket";
pub(super) const PAGE: &str = "main_frame";

/// Each step of a redirect has its own.
#[derive(Debug, Clone, Default)]
pub struct Record {
    pub request: NetworkRequest,
    pub answered_by: Option<Answerer>,
    pub(super) cause: String,
    /// Counts the tab's requests as they start.
    pub(super) number: u64,
    /// Empty if only the page saw it.
    pub(super) browser_id: String,
    /// Empty until a report of the page's has been matched to it.
    pub(super) page_id: String,
    /// What the page asked for, if this is where a redirect led.
    pub(super) first_url: Option<String>,
    /// The page has told of it, and the browser is expected to.
    pub(super) is_unconfirmed: bool,
    pub started_ms: u64,
    pub(super) sent_ms: Option<u64>,
    pub(super) answered_ms: Option<u64>,
    pub(super) ended_ms: Option<u64>,
    /// Its end is still to be heard of.
    pub(super) is_open: bool,
    pub(super) asked: Headers,
    pub(super) answer: Headers,
    pub(super) received_status: Option<u16>,
    pub(super) preflight: Option<Box<Preflight>>,
    pub(super) from_cache: bool,
    /// It has been answered, and nothing has shown yet whether CORS let the page have that.
    pub(super) awaits_cors: bool,
    pub(super) has_failed_in_page: bool,
    pub(super) is_url_cut: bool,
    pub(super) is_body_cut: bool,
    /// They made room for later ones.
    pub(super) lost_bodies: bool,
    pub(super) close_code: Option<u16>,
    pub(super) messages: Vec<SocketMessage>,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Showing {
    pub bodies: bool,
    pub details: bool,
    pub chars: usize,
    pub now_ms: u64,
    /// What began before this belongs to a page that has gone, and its end may never be heard of.
    pub page_since_ms: u64,
}

pub(super) fn without_fragment(url: &str) -> &str {
    url.split('#').next().unwrap_or_default()
}

impl Record {
    pub(super) fn new(method: &str, url: &str, resource_type: &str, started_ms: u64) -> Self {
        let [method, resource_type] = [method, resource_type].map(|it| shorten(it, MAX_NAME_CHARS));
        let mut request = NetworkRequest { method, url: url.into(), resource_type, ..Default::default() };
        let is_url_cut = cut(&mut request.url, MAX_RECORD_CHARS);
        Self { request, is_url_cut, started_ms, is_open: true, ..Default::default() }
    }

    pub(super) fn has_address_of(&self, other: &Self) -> bool {
        without_fragment(&self.request.url) == without_fragment(&other.request.url)
    }

    /// Whether the two could be the page's and the browser's account of one request.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        self.has_address_of(other)
            && self.request.method.eq_ignore_ascii_case(&other.request.method)
            && self.request.resource_type == other.request.resource_type
    }

    pub(super) fn answer(&mut self, status: u16, text: &str, headers: Headers, at_ms: u64) {
        self.request.mime_type = shorten(headers.mime_type(), MAX_NAME_CHARS);
        (self.request.status, self.request.status_text) = (Some(status), shorten(text, MAX_NAME_CHARS));
        (self.received_status, self.answer) = (Some(status), headers);
        self.answered_ms.get_or_insert(at_ms);
    }

    pub(super) fn end(&mut self, at_ms: u64) {
        (self.is_open, self.ended_ms) = (false, Some(at_ms));
    }

    pub(super) fn fail(&mut self, error: &str, at_ms: u64) {
        let request = &mut self.request;
        (request.kind, request.error_text) = (NetworkRequestKind::Failure, shorten(error, MAX_NAME_CHARS));
        (request.status, request.status_text, request.mime_type) = Default::default();
        self.end(at_ms);
    }

    /// Makes a failure of an answer that CORS is known to have kept from the page, and says whether it has.
    pub(super) fn judge_cors(&mut self, at_ms: u64) -> bool {
        let is_refused = self.has_failed_in_page || cors::is_sure_to_fail(&self.asked, &self.answer);
        let status = self.received_status.filter(|_| self.awaits_cors && is_refused);
        let cause = status.and_then(|it| cors::of_response(&self.request.url, &self.asked, it, &self.answer));
        let Some(cause) = cause else { return false };
        (self.cause, self.awaits_cors) = (cause, false);
        self.fail("net::ERR_FAILED", at_ms);
        true
    }

    /// What went wrong, unless the page or a navigation called the request off.
    pub fn problem(&self) -> Option<String> {
        let NetworkRequest { kind, status, error_text, .. } = &self.request;
        let problem = match (kind, self.cause.as_str()) {
            (NetworkRequestKind::Failure, _) if error_text == LoadError::Aborted.text() => return None,
            (NetworkRequestKind::Failure, "") => error_text.clone(),
            (NetworkRequestKind::Failure, cause) => format!("{error_text} ({cause})"),
            (NetworkRequestKind::Response, "") => format!("status {}", status.filter(|&it| it >= 400)?),
            (NetworkRequestKind::Response, cause) => cause.into(),
        };
        Some(problem + &self.mark())
    }

    /// Such as ` [mock]`.
    pub fn mark(&self) -> String {
        self.answered_by.map(|by| format!(" [{by}]")).unwrap_or_default()
    }

    pub(super) fn body_bytes(&self) -> usize {
        let bodies = self.request.request_body.iter().chain(&self.request.response_body);
        bodies.chain(self.messages.iter().map(|it| &it.text)).map(String::len).sum()
    }

    pub(super) fn drop_bodies(&mut self) {
        self.lost_bodies |= self.body_bytes() > 0;
        (self.request.request_body, self.request.response_body, self.messages) = Default::default();
    }

    pub(super) fn is_live(&self, page_since_ms: u64) -> bool {
        // Only the hooks hear a socket close, and they do not see a worker's.
        let is_unwatched = self.request.status == Some(101) && self.page_id.is_empty();
        self.is_open
            && !is_unwatched
            && (self.started_ms >= page_since_ms || self.request.resource_type == PAGE)
    }

    /// With whether a text of it was cut.
    pub(super) fn shown(&self, showing: Showing) -> (LoggedRequest, bool) {
        let mut request = self.request.clone();
        if !showing.bodies {
            (request.request_body, request.response_body) = (None, None);
        }
        let texts =
            [&mut request.url].into_iter().chain(&mut request.request_body).chain(&mut request.response_body);
        let was_cut = self.is_url_cut || (showing.bodies && self.is_body_cut);
        let is_cut = texts.fold(was_cut, |is_cut, text| cut(text, showing.chars) | is_cut);
        let open = self.is_live(showing.page_since_ms);
        let until = if open { Some(showing.now_ms) } else { self.ended_ms };
        let facts = RequestFacts {
            request_id: format!("p{}", self.number),
            started: self.started_ms,
            duration_ms: until.map(|until| until.saturating_sub(self.started_ms)),
            open,
            answered_by: self.answered_by,
            cause: self.cause.clone(),
            close_code: self.close_code,
            details: showing.details.then(|| Box::new(self.details(until))),
        };
        (LoggedRequest { request, facts }, is_cut)
    }

    fn details(&self, until: Option<u64>) -> RequestDetails {
        let between = |from: Option<u64>, to: Option<u64>| Some(to?.saturating_sub(from?));
        RequestDetails {
            request_headers: self.asked.list(),
            response_headers: self.answer.list(),
            received_status: self.received_status,
            preflight_status: self.preflight.as_ref().and_then(|it| it.status),
            preflight_headers: self.preflight.iter().flat_map(|it| it.answer.list()).collect(),
            blocked_ms: between(Some(self.started_ms), self.sent_ms),
            wait_ms: between(self.sent_ms.or(Some(self.started_ms)), self.answered_ms.or(until)),
            receive_ms: between(self.answered_ms, until),
            from_cache: self.from_cache,
            messages: self.messages.clone(),
        }
    }
}
