//! How far a tab has loaded, followed from the browser's events.

use std::collections::{BTreeMap, BTreeSet};

use lendtab_protocol::commands::Phase;
use lendtab_protocol::{Error, Result};

use super::load_failures::{LoadError, failure};
use super::operations::TOP_FRAME;
use crate::address::BLANK;

/// How long no request may be open before the network counts as idle.
pub const NETWORK_IDLE_MS: u64 = 500;
/// A document that is not parsed yet is waited for until it is this old, or has received nothing for this long.
const PARSE_TIMEOUT_MS: u64 = 3000;
const STALL_TIMEOUT_MS: u64 = 1000;
const FETCH: &str = "xmlhttprequest";
const EVENT_STREAM: &str = "text/event-stream";

/// An event of one of a tab's frames.
#[derive(Debug, Clone)]
pub enum LoadEvent {
    Started {
        url: String,
    },
    Committed {
        url: String,
    },
    /// The URL changed and the document stayed.
    Moved {
        url: String,
    },
    Reached(Phase),
    Failed {
        url: String,
        error: LoadError,
    },
    /// The tab's spinner stopped.
    Stopped,
}

/// A navigation of a frame inside the page. It outlasts its request, which ends before the document shows.
#[derive(Debug, Clone, Default)]
struct FrameLoad {
    started_at_ms: u64,
    /// A replaced navigation may end after its successor starts.
    unended: u32,
    committed: bool,
}

#[derive(Debug, Clone)]
pub struct OpenRequest {
    /// Chrome's resource type, such as `script`, or `text/event-stream` once it is known to be one.
    pub kind: String,
    pub started_at_ms: u64,
}

/// A point in a tab's history of navigations, to wait from.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Mark {
    endings: u64,
    documents: u64,
}

impl Mark {
    /// A point before everything, to wait for the document that is loading now.
    pub const ANY: Self = Self { endings: u64::MAX, documents: u64::MAX };
}

#[derive(Debug, Clone, Default)]
pub struct Loading {
    pub url: String,
    /// The HTTP status of the latest top-level response.
    pub status: Option<u16>,
    /// Where the latest navigation was sent, by a link or a redirect. The browser may try `https:` in its place.
    pub asked_for: Option<String>,
    pending: Option<String>,
    /// How many navigations have started and not ended. A replaced one may end after its successor starts.
    unended: u32,
    /// The last of them, if it came to nothing. When a link began it, the spinner may never say so.
    aborted: Option<String>,
    phase: Phase,
    now: Mark,
    /// Why the latest navigation ended without a page.
    failure: Option<Error>,
    /// Why the tab shows the browser's error page, if it does.
    pub error_page: Option<Error>,
    committed_at_ms: u64,
    requests: BTreeMap<String, OpenRequest>,
    /// Those of them that wait for the person to give a password.
    challenged: BTreeSet<String>,
    network_busy_at_ms: u64,
    frames: BTreeMap<i32, FrameLoad>,
    /// When each frame last got a document.
    frames_committed_at_ms: BTreeMap<i32, u64>,
}

impl Loading {
    /// A tab as it is when its lease begins.
    pub fn at(url: String, loaded: bool) -> Self {
        Self { url, phase: if loaded { Phase::Load } else { Phase::Commit }, ..Default::default() }
    }

    pub fn apply(&mut self, event: LoadEvent, now_ms: u64) {
        match event {
            LoadEvent::Started { url } => {
                self.asked_for = Some(url.clone());
                (self.pending, self.aborted, self.status) = (Some(url), None, None);
                self.unended += 1;
            }
            LoadEvent::Committed { url } => {
                self.replace_document(url, Phase::Commit, None);
                (self.committed_at_ms, self.network_busy_at_ms) = (now_ms, now_ms);
            }
            LoadEvent::Moved { url } => {
                self.pending.take_if(|pending| *pending == url);
                (self.url, self.failure) = (url, None);
                self.now.endings += 1;
            }
            LoadEvent::Reached(phase) => self.phase = self.phase.max(phase),
            LoadEvent::Failed { url, error } if error != LoadError::Aborted && self.pending.is_some() => {
                let failure = failure(&url, &error, self.status);
                self.replace_document(url, Phase::Load, Some(failure));
            }
            LoadEvent::Failed { .. } => {
                if self.unended == 1 {
                    self.aborted = self.pending.take();
                }
                self.unended = self.unended.saturating_sub(1);
            }
            LoadEvent::Stopped => {
                self.phase = Phase::Load;
                self.unended = 0;
                self.frames.retain(|_, load| !load.committed);
                if let Some(url) = self.pending.take().or(self.aborted.take()) {
                    self.failure = Some(failure(&url, &LoadError::Aborted, self.status));
                    self.now.endings += 1;
                }
            }
        }
    }

    /// [`Self::apply`], for a frame inside the page.
    pub fn apply_in_frame(&mut self, frame: i32, event: &LoadEvent, now_ms: u64) {
        if matches!(event, LoadEvent::Committed { .. }) {
            self.frames_committed_at_ms.insert(frame, now_ms);
        }
        let load = self.frames.entry(frame).or_default();
        match event {
            // An empty frame has no document to wait for, and may never report one.
            LoadEvent::Started { url } if url != BLANK => {
                let unended = if load.committed { 1 } else { load.unended + 1 };
                *load = FrameLoad { started_at_ms: now_ms, unended, committed: false };
            }
            LoadEvent::Committed { .. } => (load.unended, load.committed) = (load.unended.min(1), true),
            LoadEvent::Reached(_) if load.committed => load.unended = 0,
            LoadEvent::Failed { .. } => load.unended = load.unended.saturating_sub(1),
            _ => {}
        }
        if load.unended == 0 {
            self.frames.remove(&frame);
        }
    }

    fn replace_document(&mut self, url: String, phase: Phase, failure: Option<Error>) {
        self.error_page.clone_from(&failure);
        (self.url, self.phase, self.failure, self.pending) = (url, phase, failure, None);
        self.now = Mark { endings: self.now.endings + 1, documents: self.now.documents + 1 };
        (self.unended, self.aborted) = (0, None);
        self.requests.clear();
        self.challenged.clear();
        self.frames.clear();
        self.frames_committed_at_ms.clear();
    }

    /// Where to start again after a rule stopped the load. Only from `http:` does the browser fall back to it.
    pub fn url_to_retry(&self) -> String {
        let is_twin = |asked: &&String| asked.replacen("http:", "https:", 1) == self.url;
        self.asked_for.as_ref().filter(is_twin).unwrap_or(&self.url).clone()
    }

    pub fn request_started(&mut self, id: String, request: OpenRequest) {
        self.requests.insert(id, request);
    }

    /// The type that a request asks for, or is answered with.
    pub fn note_content_type(&mut self, id: &str, content_type: &str) {
        let request = self.requests.get_mut(id).filter(|it| it.kind == FETCH);
        if let Some(request) = request.filter(|_| content_type.starts_with(EVENT_STREAM)) {
            request.kind = EVENT_STREAM.into();
        }
    }

    pub fn set_challenged(&mut self, id: &str, is_challenged: bool) {
        _ = if is_challenged { self.challenged.insert(id.into()) } else { self.challenged.remove(id) };
    }

    pub fn request_ended(&mut self, id: &str, now_ms: u64) {
        self.challenged.remove(id);
        if self.requests.remove(id).is_some() {
            self.network_busy_at_ms = now_ms;
        }
    }

    /// Whether a request or a frame that began after `since_ms` could still change what the page shows.
    pub fn is_fetching_content(&self, since_ms: u64, count_fetches: bool) -> bool {
        self.is_fetching(since_ms, if count_fetches { &[FETCH, EVENT_STREAM] } else { &[] })
    }

    /// The same for a page that has just arrived, which may keep a stream of events open for good.
    pub fn is_fetching_first_content(&self, since_ms: u64) -> bool {
        self.is_fetching(since_ms, &[FETCH])
    }

    fn is_fetching(&self, since_ms: u64, further_kinds: &[&str]) -> bool {
        let matters = |request: &OpenRequest| {
            let kind = request.kind.as_str();
            matches!(kind, "script" | "stylesheet" | "sub_frame") || further_kinds.contains(&kind)
        };
        self.requests.values().any(|request| request.started_at_ms >= since_ms && matters(request))
            || self.frames.values().any(|load| load.started_at_ms >= since_ms)
    }

    /// Notes a navigation that we are about to ask for, so that no read comes in between.
    pub fn expect(&mut self, url: String) {
        // An earlier navigation's end must not be taken for this one's.
        self.unended += u32::from(self.is_pending());
        self.pending = Some(url);
    }

    /// Takes back the latest commit, whose page the browser has replaced with its error page after all.
    pub fn reopen(&mut self) {
        self.pending.get_or_insert_with(|| self.url.clone());
    }

    /// Where a navigation that has no document yet is going.
    pub fn destination(&self) -> Option<&str> {
        self.pending.as_deref()
    }

    pub fn received_since(&self, since_ms: u64) -> bool {
        self.network_busy_at_ms >= since_ms
    }

    pub fn is_network_idle(&self, now_ms: u64) -> bool {
        self.requests.is_empty() && now_ms >= self.network_busy_at_ms + NETWORK_IDLE_MS
    }

    pub fn mark(&self) -> Mark {
        self.now
    }

    /// Whether a navigation is under way that has no document yet.
    pub fn is_pending(&self) -> bool {
        self.pending.is_some()
    }

    /// The frames, the top one included, whose navigation has no document yet.
    pub fn frames_awaiting_documents(&self) -> Vec<i32> {
        let inner = self.frames.iter().filter(|(_, load)| !load.committed).map(|(&frame, _)| frame);
        self.is_pending().then_some(TOP_FRAME).into_iter().chain(inner).collect()
    }

    pub fn has_reached(&self, phase: Phase) -> bool {
        !self.is_pending() && self.phase >= phase.min(Phase::Load)
    }

    /// Until when a read should wait for the document to be parsed; 0 if it is.
    pub fn awaited_until_ms(&self) -> u64 {
        if self.phase >= Phase::DomContentLoaded {
            return 0;
        }
        (self.committed_at_ms + PARSE_TIMEOUT_MS).min(self.network_busy_at_ms + STALL_TIMEOUT_MS)
    }

    /// Says so if more of the page is to come. Pictures and the page's own requests do not count.
    pub fn unfinished(&self) -> Option<&'static str> {
        let is_code = |request: &OpenRequest| matches!(request.kind.as_str(), "script" | "stylesheet");
        match self.phase {
            _ if !self.challenged.is_empty() => Some(
                "part of the page needs a sign-in, in the browser's own dialog; ask the person with `bsk request-help`",
            ),
            Phase::Commit => Some("the page is still loading"),
            Phase::DomContentLoaded if self.requests.values().any(is_code) => {
                Some("the page is still loading")
            }
            _ => (!self.frames.is_empty()).then_some("a frame is still loading"),
        }
    }

    /// The status of the page's response, unless that is a success.
    pub fn bad_status(&self) -> Option<u16> {
        self.status.filter(|status| !matches!(status, 200..300 | 304))
    }

    pub fn navigated_since(&self, mark: Mark) -> bool {
        self.is_pending() || self.now != mark
    }

    pub fn replaced_since(&self, mark: Mark) -> bool {
        self.now.documents != mark.documents
    }

    pub fn frame_replaced_since(&self, frame: i32, since_ms: u64) -> bool {
        self.frames_committed_at_ms.get(&frame).is_some_and(|at_ms| *at_ms >= since_ms)
    }

    /// How the navigations since `mark` ended, once the last has reached `phase` or failed.
    pub fn outcome(&self, mark: Mark, phase: Phase) -> Option<Result<()>> {
        match &self.failure {
            _ if self.now == mark || self.is_pending() => None,
            Some(failure) => Some(Err(failure.clone())),
            None => self.has_reached(phase).then_some(Ok(())),
        }
    }
}

#[cfg(test)]
mod tests;
