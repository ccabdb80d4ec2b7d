//! The bounded memory of what a tab has logged and requested.

use std::collections::VecDeque;

use lendtab_protocol::TabId;
use lendtab_protocol::commands::{
    ConsoleMessage, LogEntries, LogEntry, LogRange, MAX_RECORD_CHARS, MessageKind, NetworkRequest,
    NetworkRequestKind,
};
use lendtab_protocol::text::shorten;
use serde::Deserialize;

use crate::secrets::mask;
use crate::tab::load_failures::LoadError;
use crate::tab::loading::LoadEvent;

const ENTRIES_KEPT: usize = 500;
const FRAMES_KEPT: usize = 10;
const MAX_NAME_CHARS: usize = 300;
const LEVELS: [&str; 5] = ["log", "debug", "info", "warning", "error"];

pub trait Record: Clone {
    /// The texts that may be long.
    fn texts(&mut self) -> impl Iterator<Item = &mut String>;
}

impl Record for ConsoleMessage {
    fn texts(&mut self) -> impl Iterator<Item = &mut String> {
        [&mut self.text].into_iter()
    }
}

impl Record for NetworkRequest {
    fn texts(&mut self) -> impl Iterator<Item = &mut String> {
        [&mut self.url].into_iter().chain(&mut self.request_body).chain(&mut self.response_body)
    }
}

fn cut<T: Record>(entry: &mut LogEntry<T>, limit: usize) {
    for text in entry.record.texts().filter(|text| text.chars().nth(limit).is_some()) {
        // Masked first, as half a secret may not look like one.
        *text = shorten(&mask(text), limit);
        entry.truncated = true;
    }
}

#[derive(Debug, Default)]
pub struct Log<T> {
    entries: VecDeque<LogEntry<T>>,
    last_sequence: u64,
    /// The latest entry that stands for some which never arrived.
    last_gap: u64,
}

impl<T: Record> Log<T> {
    fn push(&mut self, record: T) {
        self.last_sequence += 1;
        let mut entry = LogEntry { sequence: self.last_sequence, record, truncated: false };
        cut(&mut entry, MAX_RECORD_CHARS);
        if self.entries.len() == ENTRIES_KEPT {
            self.entries.pop_front();
        }
        self.entries.push_back(entry);
    }

    pub fn after(&self, sequence: u64) -> impl Iterator<Item = &T> {
        self.entries.iter().filter(move |entry| entry.sequence > sequence).map(|entry| &entry.record)
    }

    /// Whether all that came after `sequence` is still here.
    pub fn is_whole_after(&self, sequence: u64) -> bool {
        self.last_gap <= sequence && self.entries.front().is_none_or(|first| first.sequence <= sequence + 1)
    }

    /// The entries asked for, each passed through `trim`, and a note if some were left out.
    pub fn read(
        &self,
        tab_id: TabId,
        excerpt: &LogRange,
        trim: impl Fn(&mut T),
    ) -> (LogEntries<T>, Option<String>) {
        let limit = excerpt.limit.unwrap_or(50).min(200) as usize;
        // A number from before the worker restarted would hide all that has come since.
        let since = excerpt.since.map(|since| if since > self.last_sequence { 0 } else { since });
        let after = since.unwrap_or(self.last_sequence.saturating_sub(limit as u64));
        let chosen = self.entries.iter().filter(|entry| entry.sequence > after).take(limit);
        let mut entries: Vec<_> = chosen.cloned().collect();
        for entry in &mut entries {
            trim(&mut entry.record);
            cut(entry, excerpt.max_text_chars.unwrap_or(1000) as usize);
        }
        let next_since = entries.last().map_or(self.last_sequence, |entry| entry.sequence);
        let skipped = entries.first().map_or(0, |entry| entry.sequence - 1 - since.unwrap_or(0));
        let note = match (self.last_sequence - next_since, skipped) {
            _ if since != excerpt.since => Some("the log has started again from 1".into()),
            (0, 0) => None,
            (0, _) if since.is_none() => {
                Some("these are the latest; --since 0 starts at the oldest kept".into())
            }
            (0, lost) => Some(format!("{lost} older entries are no longer kept")),
            (more, _) => Some(format!("{more} more follow: --since {next_since}")),
        };
        let truncated = note.is_some() || entries.iter().any(|entry| entry.truncated);
        (LogEntries { tab_id, entries, next_since, truncated }, note)
    }
}

/// What a frame's hooks hand over. The page can forge all of it.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Batch {
    messages: Vec<ConsoleMessage>,
    /// Their timestamps say when each request began.
    bodies: Vec<NetworkRequest>,
    dropped: u64,
}

/// The last sequence number of each log, at some moment.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Position {
    pub console: u64,
    pub network: u64,
}

#[derive(Debug, Default)]
pub struct PageLogs {
    pub console: Log<ConsoleMessage>,
    pub network: Log<NetworkRequest>,
    /// Where the current page began to load; none if that was before the logs did.
    pub page_start: Option<Position>,
    pub action_start: Option<Position>,
    navigation_start: Option<Position>,
}

impl PageLogs {
    pub fn position(&self) -> Position {
        Position { console: self.console.last_sequence, network: self.network.last_sequence }
    }

    pub fn begin_action(&mut self) -> Position {
        *self.action_start.insert(self.position())
    }

    pub fn follow(&mut self, event: &LoadEvent) {
        match event {
            LoadEvent::Started { .. } => self.navigation_start = Some(self.position()),
            LoadEvent::Committed { .. } => self.page_start = self.navigation_start,
            _ => {}
        }
    }

    pub fn take_batch(&mut self, json: &str, wants_bodies: bool, now_ms: u64) {
        let batch: Batch = crate::json::parse(json).unwrap_or_default();
        if batch.dropped > 0 {
            let text = format!("{} entries were dropped: the page logs too fast", batch.dropped);
            self.log_for_browser("warning", text, "", now_ms);
            self.console.last_gap = self.console.last_sequence;
        }
        for mut message in batch.messages {
            if !LEVELS.contains(&message.level.as_str()) {
                message.level = LEVELS[0].into();
            }
            message.stack_trace = message.stack_trace.into_iter().take(FRAMES_KEPT).collect();
            let frames = message.stack_trace.iter_mut().flat_map(|it| [&mut it.url, &mut it.function_name]);
            frames.chain([&mut message.url]).for_each(|name| *name = shorten(name, MAX_NAME_CHARS));
            self.console.push(message);
        }
        batch.bodies.into_iter().filter(|_| wants_bodies).for_each(|bodies| self.attach(bodies));
    }

    /// Notes what the browser saw of a request. One that went wrong shows in the console too.
    pub fn take_exchange(&mut self, mut exchange: NetworkRequest) {
        for name in [&mut exchange.method, &mut exchange.status_text, &mut exchange.mime_type] {
            *name = shorten(name, MAX_NAME_CHARS);
        }
        let problem = match (exchange.kind, exchange.status) {
            (NetworkRequestKind::Failure, _) if exchange.error_text != LoadError::Aborted.text() => {
                Some(exchange.error_text.clone())
            }
            (NetworkRequestKind::Response, Some(status @ 400..)) => Some(format!("status {status}")),
            _ => None,
        };
        if let Some(problem) = problem.filter(|_| !exchange.url.ends_with("/favicon.ico")) {
            self.log_for_browser(
                "error",
                format!("Failed to load: {problem}"),
                &exchange.url,
                exchange.timestamp,
            );
        }
        self.network.push(exchange);
    }

    fn log_for_browser(&mut self, level: &str, text: String, url: &str, timestamp: u64) {
        let (level, url) = (level.into(), shorten(url, MAX_NAME_CHARS));
        self.console.push(ConsoleMessage {
            kind: MessageKind::Log,
            level,
            text,
            url,
            timestamp,
            ..Default::default()
        });
    }

    /// Bodies only ever join a request that the browser saw, so a page cannot invent one.
    fn attach(&mut self, bodies: NetworkRequest) {
        let fits = |seen: &NetworkRequest| {
            (&seen.url, seen.status, &seen.method) == (&bodies.url, bodies.status, &bodies.method)
                && seen.timestamp >= bodies.timestamp
                && seen.response_body.is_none()
        };
        if let Some(entry) = self.network.entries.iter_mut().find(|entry| fits(&entry.record)) {
            entry.record.request_body = bodies.request_body;
            entry.record.response_body = Some(bodies.response_body.unwrap_or_default());
            cut(entry, MAX_RECORD_CHARS);
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn following_next_since_gives_each_kept_entry_once(count in 0..700u64, limit in 20..300u32) {
            let mut log = Log::default();
            (0..count).for_each(|_| log.push(ConsoleMessage::default()));
            let (mut since, mut seen) = (0, Vec::new());
            while since < count {
                let (page, _) = log.read(1, &LogRange { since: Some(since), limit: Some(limit), ..Default::default() }, |_| ());
                seen.extend(page.entries.iter().map(|entry| entry.sequence));
                since = page.next_since;
            }
            prop_assert_eq!(seen, (count.saturating_sub(ENTRIES_KEPT as u64) + 1..=count).collect::<Vec<_>>());
        }
    }

    #[test]
    fn a_forged_batch_is_bounded_and_invents_no_request() {
        let long = "x".repeat(100_000);
        let frame = json!({ "function_name": long, "url": long, "line": 1, "column": 1 });
        let message = json!({ "level": long, "text": long, "url": long, "stack_trace": vec![frame; 20] });
        let batch = json!({ "messages": [message], "bodies": [{ "url": "https://bank.example/" }] });
        let mut records = PageLogs::default();
        records.take_batch(&batch.to_string(), true, 0);
        records.take_batch("[not json", true, 0);
        assert!(json!(records.console.entries).to_string().len() < 12_000);
        assert_eq!((records.console.entries.len(), records.network.entries.len()), (1, 0));
    }
}
