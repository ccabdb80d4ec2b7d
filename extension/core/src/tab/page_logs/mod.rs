//! The bounded memory of what a tab has logged and requested.

mod console;
mod cors;
mod headers;
mod log;
mod mime;
mod query;
mod record;
mod reports;
mod requests;
#[cfg(test)]
mod tests;

use std::collections::{BTreeSet, VecDeque};

use lendtab_protocol::commands::{LoggedMessage, PageLoad};
use serde::Deserialize;

use self::console::Unheard;
pub use self::headers::{tokens_in, version_in};
use self::log::Log;
pub use self::mime::LoadQuestion;
pub use self::query::Query;
pub use self::record::Record;
pub(crate) use self::reports::CLOCK_SLACK_MS;
use self::reports::{LoadReport, RequestReport};
pub use self::requests::{Doubt, Sighting, Stage};
use crate::tab::loading::LoadEvent;

const MAX_NAME_CHARS: usize = 300;

/// What is in force in a tab, which decides what is kept and believed.
#[derive(Debug, Clone, Copy, Default)]
pub struct Terms {
    pub bodies: bool,
    pub mocks: bool,
    pub offline: bool,
}

/// What a frame hands over. The page can forge all of it.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Batch {
    messages: Vec<LoggedMessage>,
    /// How many messages came too fast.
    dropped: u64,
    requests: Vec<RequestReport>,
    /// Whether a request that only the page saw is missing.
    lost_requests: bool,
    loads: Vec<LoadReport>,
    /// The addresses of scripts and style sheets whose elements had an error.
    refused: Vec<String>,
    unheard: Vec<Unheard>,
}

impl Batch {
    /// Without what it says of the addresses that `is_hidden` names.
    pub fn parse(json: &str, is_hidden: impl Fn(&str) -> bool) -> Self {
        let mut batch: Self = crate::json::parse(json).unwrap_or_default();
        batch.requests.retain(|it| !is_hidden(&it.url));
        batch.loads.retain(|it| !is_hidden(&it.url));
        batch.refused.retain(|url| !is_hidden(url));
        batch
    }

    /// For one that arrives after the tab has left its page.
    pub fn mark_as_late(&mut self) {
        self.messages.iter_mut().for_each(|it| it.from_earlier_page = true);
        (self.refused, self.unheard) = Default::default();
    }
}

/// The last sequence number of each log, at some moment.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Position {
    pub console: u64,
    pub network: u64,
}

#[derive(Debug, Default)]
pub struct PageLogs {
    pub console: Log<LoggedMessage>,
    pub network: Log<Record>,
    /// Where the current page began to load; none if that was before the logs did.
    pub page_start: Option<Position>,
    pub action_start: Option<Position>,
    navigation_start: Option<Position>,
    began_ms: u64,
    /// The agent has heard of the errors up to this entry.
    errors_told: u64,

    page_loads: VecDeque<PageLoad>,
    navigation_started_ms: u64,
    /// Of the page that is on its way: when it was answered, and where the console stood before its own error.
    page_answered_ms: Option<u64>,
    before_page_error: Option<u64>,
    /// No request of the current page began before this.
    page_since_ms: u64,
    is_page_from_form: bool,
    unheard: BTreeSet<Unheard>,

    /// How many requests have started.
    started: u64,
    pending: Vec<Record>,
    /// The browser's id of each preflight under way, and the number of the request that it is for.
    preflights: VecDeque<(String, u64)>,
    doubts: Vec<Doubt>,
}

impl PageLogs {
    pub fn beginning_at(began_ms: u64) -> Self {
        Self { began_ms, ..Default::default() }
    }

    pub fn position(&self) -> Position {
        Position { console: self.console.last_sequence, network: self.network.last_sequence }
    }

    pub fn note_errors_told(&mut self) {
        self.errors_told = self.console.last_sequence;
    }

    /// What the current page has logged since then.
    pub fn untold(&self) -> impl Iterator<Item = &LoggedMessage> {
        let start = self.errors_told.max(self.page_start.map_or(0, |start| start.console));
        self.console.after(start).filter(|it| !it.from_earlier_page)
    }

    pub fn begin_action(&mut self) -> Position {
        *self.action_start.insert(self.position())
    }

    pub fn follow(&mut self, event: &LoadEvent, now_ms: u64) {
        match event {
            LoadEvent::Started { .. } => {
                (self.navigation_start, self.navigation_started_ms) = (Some(self.position()), now_ms);
                (self.page_answered_ms, self.before_page_error) = (None, None);
            }
            LoadEvent::Committed { .. } => self.page_start = self.navigation_start,
            _ => {}
        }
    }

    pub fn take_batch(&mut self, batch: Batch, terms: Terms, now_ms: u64) {
        if batch.dropped > 0 {
            let text = format!("{} entries were dropped: the page logs too fast", batch.dropped);
            self.log_for_browser("warning", text, "", now_ms);
            self.console.note_gap();
        }
        batch.messages.into_iter().for_each(|message| self.log(message));
        batch.loads.into_iter().for_each(|load| self.take_load(load, now_ms));
        if !batch.requests.is_empty() {
            batch.requests.into_iter().for_each(|report| self.take_report(report, terms, now_ms));
            self.bound_bodies();
        }
        if batch.lost_requests {
            self.network.note_gap();
        }
        batch.refused.iter().for_each(|url| self.log_refusal(url, now_ms));
        self.unheard.extend(batch.unheard);
    }

    /// A request that the browser saw answered.
    #[cfg(test)]
    pub(crate) fn answer(&mut self, method: &str, url: &str, status: u16, at_ms: u64) {
        let id = &format!("answered {}", self.started);
        for stage in [Stage::Begun, Stage::Answered, Stage::Ended] {
            let seen = Sighting { stage, id, method, url, status: Some(status), at_ms, ..Default::default() };
            self.take_sighting(&seen, Terms::default(), at_ms);
        }
    }
}
