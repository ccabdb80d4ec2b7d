//! How far a tab has loaded, followed from the browser's events.

use std::collections::BTreeMap;

use lendtab_protocol::commands::Phase;
use lendtab_protocol::{Error, Reason, Result};

use crate::address::{BLANK, without_details};

/// How long no request may be open before the network counts as idle.
pub const NETWORK_IDLE_MS: u64 = 500;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum LoadError {
    /// The navigation was replaced or stopped, or became a download.
    Aborted,
    Refused,
    /// In the browser's words.
    Other(String),
}

impl LoadError {
    /// The `error_text` of a result.
    pub fn text(&self) -> &str {
        match self {
            Self::Aborted => "net::ERR_ABORTED",
            Self::Refused => "net::ERR_CONNECTION_REFUSED",
            Self::Other(text) => text,
        }
    }
}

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
    /// Chrome's resource type, such as `script`.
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
    requests: BTreeMap<String, OpenRequest>,
    network_busy_at_ms: u64,
    frames: BTreeMap<i32, FrameLoad>,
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
                self.network_busy_at_ms = now_ms;
            }
            LoadEvent::Moved { url } => {
                self.pending.take_if(|pending| *pending == url);
                (self.url, self.failure) = (url, None);
                self.now.endings += 1;
            }
            LoadEvent::Reached(phase) => self.phase = self.phase.max(phase),
            LoadEvent::Failed { url, error } if error != LoadError::Aborted && self.pending.is_some() => {
                let failure = failure(&url, &error);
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
                    self.failure = Some(failure(&url, &LoadError::Aborted));
                    self.now.endings += 1;
                }
            }
        }
    }

    /// [`Self::apply`], for a frame inside the page.
    pub fn apply_in_frame(&mut self, frame: i32, event: &LoadEvent, now_ms: u64) {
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
        (self.url, self.phase, self.failure, self.pending) = (url, phase, failure, None);
        self.now = Mark { endings: self.now.endings + 1, documents: self.now.documents + 1 };
        (self.unended, self.aborted) = (0, None);
        self.requests.clear();
        self.frames.clear();
    }

    /// Where to start again after a rule stopped the load. Only from `http:` does the browser fall back to it.
    pub fn url_to_retry(&self) -> String {
        let is_twin = |asked: &&String| asked.replacen("http:", "https:", 1) == self.url;
        self.asked_for.as_ref().filter(is_twin).unwrap_or(&self.url).clone()
    }

    pub fn request_started(&mut self, id: String, request: OpenRequest) {
        self.requests.insert(id, request);
    }

    pub fn request_ended(&mut self, id: &str, now_ms: u64) {
        if self.requests.remove(id).is_some() {
            self.network_busy_at_ms = now_ms;
        }
    }

    /// Whether a request or a frame that began after `since_ms` could still change what the page shows.
    pub fn is_fetching_content(&self, since_ms: u64, count_fetches: bool) -> bool {
        let matters = |request: &OpenRequest| {
            matches!(request.kind.as_str(), "script" | "stylesheet" | "sub_frame")
                || (count_fetches && request.kind == "xmlhttprequest")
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

    pub fn has_reached(&self, phase: Phase) -> bool {
        !self.is_pending() && self.phase >= phase.min(Phase::Load)
    }

    pub fn navigated_since(&self, mark: Mark) -> bool {
        self.is_pending() || self.now != mark
    }

    pub fn replaced_since(&self, mark: Mark) -> bool {
        self.now.documents != mark.documents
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

fn failure(url: &str, error: &LoadError) -> Error {
    let url = without_details(url);
    let failure = match error {
        LoadError::Refused => Error::new(Reason::ConnectionRefused, format!("{url} refused the connection")),
        LoadError::Aborted => Error::new(Reason::NavigationFailed, format!("{url} gave no page"))
            .with_hint("It may be a download or an empty response. The tab still shows the page before."),
        LoadError::Other(text) => Error::new(Reason::NavigationFailed, format!("{url} did not load: {text}")),
    };
    failure.with_data("error_text", error.text())
}

#[cfg(test)]
mod tests {
    use super::LoadEvent::*;
    use super::*;

    fn outcome(events: Vec<LoadEvent>, phase: Phase) -> Option<Result<(), Reason>> {
        let mut loading = Loading::at("old".into(), true);
        let mark = loading.mark();
        events.into_iter().for_each(|event| loading.apply(event, 0));
        loading.outcome(mark, phase).map(|outcome| outcome.map_err(|error| error.reason))
    }

    fn started() -> LoadEvent {
        Started { url: "new".into() }
    }

    fn committed() -> LoadEvent {
        Committed { url: "new".into() }
    }

    fn failed(error: LoadError) -> LoadEvent {
        Failed { url: "new".into(), error }
    }

    #[test]
    fn the_old_page_being_loaded_does_not_count() {
        assert_eq!(outcome(vec![Stopped], Phase::Load), None);
        assert_eq!(outcome(vec![started(), Reached(Phase::Load), committed()], Phase::Load), None);
        assert_eq!(outcome(vec![started(), committed()], Phase::Commit), Some(Ok(())));
    }

    #[test]
    fn a_replaced_navigation_is_followed_to_its_successor() {
        let events = vec![started(), started(), failed(LoadError::Aborted), committed(), Stopped];
        assert_eq!(outcome(events, Phase::Load), Some(Ok(())));
    }

    #[test]
    fn a_link_that_gives_no_page_leaves_nothing_to_wait_for() {
        let mut loading = Loading::at("old".into(), true);
        for (event, pending) in [
            (started(), true),
            (started(), true),
            (failed(LoadError::Aborted), true),
            (failed(LoadError::Aborted), false),
        ] {
            loading.apply(event, 0);
            assert_eq!(loading.is_pending(), pending);
        }
    }

    #[test]
    fn a_stopped_load_is_retried_from_before_the_browsers_upgrade() {
        for (stopped_at, retried) in [("https://a/", "http://a/"), ("https://b/", "https://b/")] {
            let loading =
                Loading { asked_for: Some("http://a/".into()), ..Loading::at(stopped_at.into(), true) };
            assert_eq!(loading.url_to_retry(), retried);
        }
    }

    #[test]
    fn failures_have_their_reasons() {
        let refused = vec![started(), failed(LoadError::Refused), Stopped];
        assert_eq!(outcome(refused, Phase::Load), Some(Err(Reason::ConnectionRefused)));
        let download = vec![started(), failed(LoadError::Aborted), Stopped];
        assert_eq!(outcome(download, Phase::Load), Some(Err(Reason::NavigationFailed)));
    }

    #[test]
    fn a_frame_is_awaited_from_its_start_until_its_document_is_parsed() {
        let parsed = || Reached(Phase::DomContentLoaded);
        let blank = Started { url: BLANK.into() };
        for (events, awaited) in [
            (vec![started()], true),
            (vec![started(), parsed()], true),
            (vec![started(), committed()], true),
            (vec![started(), started(), failed(LoadError::Aborted)], true),
            (vec![started(), committed(), parsed()], false),
            (vec![started(), started(), committed(), parsed()], false),
            (vec![started(), failed(LoadError::Aborted)], false),
            (vec![blank, committed()], false),
        ] {
            let mut loading = Loading::default();
            events.iter().for_each(|event| loading.apply_in_frame(7, event, 5));
            assert_eq!(loading.is_fetching_content(5, false), awaited, "{events:?}");
            assert!(!loading.is_fetching_content(6, false));
        }
    }

    #[test]
    fn the_network_is_idle_a_while_after_its_last_request() {
        let mut loading = Loading::default();
        loading.request_started("1".into(), OpenRequest { kind: "image".into(), started_at_ms: 0 });
        assert!(!loading.is_network_idle(9000));
        loading.request_ended("1", 9000);
        assert!(!loading.is_network_idle(9499) && loading.is_network_idle(9500));
    }
}
