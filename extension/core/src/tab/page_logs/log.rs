//! A bounded list of numbered entries, and reading a stretch of it.

use std::collections::VecDeque;
use std::ops::RangeInclusive;

use lendtab_protocol::TabId;
use lendtab_protocol::commands::{LogEntries, LogEntry, LogRange};
use lendtab_protocol::text::shorten;

use crate::secrets::mask;

pub(super) const ENTRIES_KEPT: usize = 500;

/// Says whether `text` was longer than `limit`.
pub(super) fn cut(text: &mut String, limit: usize) -> bool {
    let is_long = text.len() > limit && text.chars().nth(limit).is_some();
    if is_long {
        // Masked first, as half a secret may not look like one.
        *text = shorten(&mask(text), limit);
    }
    is_long
}

/// How much of a log to read.
#[derive(Debug, Clone, Copy)]
pub(super) struct Stretch {
    pub since: Option<u64>,
    pub limit: usize,
    pub chars: usize,
}

impl From<&LogRange> for Stretch {
    fn from(range: &LogRange) -> Self {
        Self {
            since: range.since,
            limit: range.limit.unwrap_or(50).min(200) as usize,
            chars: range.max_text_chars.unwrap_or(1000) as usize,
        }
    }
}

#[derive(Debug, Default)]
pub struct Log<T> {
    pub(super) entries: VecDeque<LogEntry<T>>,
    pub(super) last_sequence: u64,
    /// Some entries that belong before this number never arrived.
    last_gap: u64,
}

impl<T> Log<T> {
    pub(super) fn push(&mut self, record: T, truncated: bool) {
        self.last_sequence += 1;
        if self.entries.len() == ENTRIES_KEPT {
            self.entries.pop_front();
        }
        self.entries.push_back(LogEntry { sequence: self.last_sequence, record, truncated });
    }

    /// Notes that entries are missing before the latest one.
    pub(super) fn note_gap(&mut self) {
        self.last_gap = self.last_sequence;
    }

    pub fn after(&self, sequence: u64) -> impl DoubleEndedIterator<Item = &T> {
        self.entries.iter().filter(move |entry| entry.sequence > sequence).map(|entry| &entry.record)
    }

    pub fn amend(&mut self, sequences: RangeInclusive<u64>) -> impl Iterator<Item = &mut T> {
        self.entries.iter_mut().filter(move |it| sequences.contains(&it.sequence)).map(|it| &mut it.record)
    }

    /// Whether all that came after `sequence` is still here.
    pub fn is_whole_after(&self, sequence: u64) -> bool {
        self.last_gap <= sequence && self.entries.front().is_none_or(|first| first.sequence <= sequence + 1)
    }

    /// The wanted entries of a stretch as `show` gives them, and a note if some were left out.
    pub(super) fn read<U>(
        &self,
        tab_id: TabId,
        stretch: Stretch,
        is_wanted: impl Fn(&T) -> bool,
        show: impl Fn(&LogEntry<T>) -> LogEntry<U>,
    ) -> (LogEntries<U>, Option<String>) {
        // A number from before the worker restarted would hide all that has come since.
        let since = stretch.since.map(|since| if since > self.last_sequence { 0 } else { since });
        let after = since.unwrap_or(0);
        let wanted =
            Vec::from_iter(self.entries.iter().filter(|it| it.sequence > after && is_wanted(&it.record)));
        let left_out = wanted.len().saturating_sub(stretch.limit);
        let (earlier, later) = if since.is_some() { (0, left_out) } else { (left_out, 0) };
        let entries = Vec::from_iter(wanted[earlier..wanted.len() - later].iter().map(|entry| show(entry)));
        let next_since = entries.last().filter(|_| later > 0).map_or(self.last_sequence, |it| it.sequence);
        let lost = self.entries.front().map_or(0, |first| first.sequence.saturating_sub(after + 1));
        let note = match () {
            () if since != stretch.since => Some("the log has started again from 1".into()),
            () if later > 0 => Some(format!("{later} more follow: --since {next_since}")),
            () if earlier > 0 => Some("these are the latest; --since 0 starts at the oldest kept".into()),
            () => (lost > 0).then(|| format!("{lost} older entries are no longer kept")),
        };
        let truncated = note.is_some() || entries.iter().any(|entry| entry.truncated);
        (LogEntries { tab_id, entries, next_since, truncated }, note)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn following_next_since_gives_each_wanted_entry_once(count in 0..700u64, limit in 20..200usize, step in 1..9u64) {
            let mut log = Log::default();
            (1..=count).for_each(|number| log.push(number, false));
            let (mut since, mut seen) = (0, Vec::new());
            while since < count {
                let stretch = Stretch { since: Some(since), limit, chars: 1 };
                let (page, _) = log.read(1, stretch, |number| number % step == 0, Clone::clone);
                seen.extend(page.entries.iter().map(|entry| entry.sequence));
                since = page.next_since;
            }
            let kept = count.saturating_sub(ENTRIES_KEPT as u64) + 1..=count;
            prop_assert_eq!(seen, Vec::from_iter(kept.filter(|number| number % step == 0)));
        }
    }
}
