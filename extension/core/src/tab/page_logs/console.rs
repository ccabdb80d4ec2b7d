//! The console: what the page logs, what the browser would have, and where one page ends.

use lendtab_protocol::TabId;
use lendtab_protocol::commands::{
    ConsoleLog, ConsoleMessage, LogEntry, LoggedMessage, MAX_RECORD_CHARS, MessageKind, PageLoad,
    ReadConsole, Severity,
};
use lendtab_protocol::text::shorten;
use serde::Deserialize;

use super::log::{ENTRIES_KEPT, Stretch, cut};
use super::{MAX_NAME_CHARS, PageLogs};

const FRAMES_KEPT: usize = 10;
const LEVELS: [&str; 5] = ["log", "debug", "info", "warning", "error"];

/// A kind of worker whose console calls no hook can hear.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Unheard {
    Dedicated,
    Shared,
    Service,
}

impl PageLogs {
    pub(super) fn log(&mut self, mut logged: LoggedMessage) {
        let message = &mut logged.message;
        if !LEVELS.contains(&message.level.as_str()) {
            message.level = LEVELS[0].into();
        }
        message.stack_trace = message.stack_trace.drain(..).take(FRAMES_KEPT).collect();
        let frames = message.stack_trace.iter_mut().flat_map(|it| [&mut it.url, &mut it.function_name]);
        frames.chain([&mut message.url]).for_each(|name| _ = cut(name, MAX_NAME_CHARS));
        let is_cut = cut(&mut message.text, MAX_RECORD_CHARS);
        self.console.push(logged, is_cut);
    }

    pub(super) fn log_for_browser(&mut self, level: &str, text: String, url: &str, timestamp: u64) {
        let (kind, level, url) = (MessageKind::Log, level.into(), url.into());
        let message = ConsoleMessage { kind, level, text, url, timestamp, ..Default::default() };
        self.log(LoggedMessage { message, ..Default::default() });
    }

    pub(super) fn log_failed_load(&mut self, problem: &str, url: &str, timestamp: u64) {
        self.log_for_browser("error", format!("Failed to load: {problem}"), url, timestamp);
    }

    /// For a script or style sheet whose element had an error. Mostly its cause has been logged already. If not, it
    /// came from the memory cache or a service worker, or failed its integrity check.
    pub(super) fn log_refusal(&mut self, url: &str, now_ms: u64) {
        let page_start = self.page_loads.back().map_or(0, |load| load.after);
        let is_explained = self
            .console
            .after(page_start)
            .any(|it| it.message.kind == MessageKind::Log && it.message.level == "error");
        if !is_explained && self.doubts.is_empty() {
            self.log_failed_load("the browser refused it, or something that it imports", url, now_ms);
        }
    }

    /// Notes that the tab shows another document. `url` is as much of its address as the session may know.
    pub fn mark_page(&mut self, url: &str, is_from_form: bool, now_ms: u64) {
        // The page's own bad status is logged before it shows.
        let after = self.before_page_error.take().unwrap_or(self.console.last_sequence);
        if self.page_loads.back().is_some_and(|load| load.after == after) {
            self.page_loads.pop_back();
        } else if self.page_loads.len() == ENTRIES_KEPT {
            self.page_loads.pop_front();
        }
        self.page_loads
            .push_back(PageLoad { after, url: shorten(&crate::secrets::mask(url), MAX_NAME_CHARS) });
        self.page_since_ms = self.page_answered_ms.take().unwrap_or(self.navigation_started_ms.min(now_ms));
        self.is_page_from_form = is_from_form;
        self.unheard.clear();
    }

    /// What the console cannot show of this page's workers.
    pub fn unheard(&self) -> Option<String> {
        let names = self.unheard.iter().map(|kind| match kind {
            Unheard::Dedicated => "some workers (uncaught errors are)",
            Unheard::Shared => "the shared worker",
            Unheard::Service => "the service worker",
        });
        let names = Vec::from_iter(names).join(", or in ");
        (!names.is_empty()).then(|| format!("console calls are not seen in {names}"))
    }

    /// With the notes that go with it.
    pub fn read_console(&self, tab_id: TabId, asked: &ReadConsole) -> (ConsoleLog, Vec<String>) {
        let stretch = Stretch::from(&asked.wanted.excerpt);
        let is_wanted =
            |it: &LoggedMessage| asked.level.is_none_or(|least| Severity::of(&it.message) >= least);
        let show = |entry: &LogEntry<LoggedMessage>| {
            let mut entry = entry.clone();
            entry.record.message.stack_trace.retain(|_| asked.wanted.include_stack);
            entry.truncated |= cut(&mut entry.record.message.text, stretch.chars);
            entry
        };
        let (log, note) = self.console.read(tab_id, stretch, is_wanted, show);
        // Each entry is followed by the last load before the next. A reader of new entries also gets the one before.
        let sequences = || log.entries.iter().map(|entry| entry.sequence);
        let since = stretch.since.filter(|&since| since > 0 && !log.entries.is_empty());
        let starts = since.into_iter().chain(sequences());
        let ends = sequences().skip(usize::from(since.is_none())).chain([log.next_since + 1]);
        let last_between =
            |(start, end)| self.page_loads.iter().rfind(|load| (start..end).contains(&load.after));
        let page_loads = starts.zip(ends).filter_map(last_between).cloned().collect();
        (ConsoleLog { log, page_loads }, note.into_iter().chain(self.unheard()).collect())
    }
}
