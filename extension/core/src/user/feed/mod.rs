//! The side panel's record of what agents and the person did.

mod words;

use std::collections::{BTreeMap, VecDeque};

use lendtab_protocol::TabId;
use serde::{Deserialize, Serialize};

pub use self::words::{describe, describe_for_consent, failure, remark, success, with_option};
use crate::secrets::mask;
use crate::session::registry::Registry;

const ENTRIES_KEPT: usize = 200;

pub type EntryId = u64;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub id: EntryId,
    pub at_ms: u64,
    pub kind: Kind,
    pub session: String,
    /// The session's name, which outlives it here.
    pub mark: String,
    pub text: String,
    pub note: Option<String>,
    /// Why the command brought its window forward.
    pub foreground: Option<String>,
    pub status: Status,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    #[default]
    Command,
    /// From the person to the agent.
    Message,
    /// Something that the person or Lendtab did.
    Event,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub enum Status {
    /// A command is running, or a message has yet to be collected.
    #[default]
    Pending,
    Done(String),
    Failed(String),
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Feed {
    entries: VecDeque<Entry>,
    /// The last `--note` given for each leased tab.
    notes: BTreeMap<TabId, String>,
    /// Grows with every change.
    revision: u64,
}

impl Feed {
    /// Oldest first.
    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter()
    }

    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn add(&mut self, entry: Entry) -> EntryId {
        self.revision += 1;
        if self.entries.len() == ENTRIES_KEPT {
            self.entries.pop_front();
        }
        self.entries.push_back(Entry { id: self.revision, text: mask(&entry.text).into(), ..entry });
        self.revision
    }

    /// Changes the pending entries that `chosen` picks.
    pub fn settle(&mut self, chosen: impl Fn(&Entry) -> bool, change: impl Fn(&mut Entry)) {
        for entry in self.entries.iter_mut().filter(|it| it.status == Status::Pending && chosen(it)) {
            change(entry);
            entry.text = mask(&entry.text).into();
            self.revision += 1;
        }
    }

    pub fn note_of(&self, tab: TabId) -> Option<&str> {
        self.notes.get(&tab).map(String::as_str)
    }

    pub fn set_note(&mut self, tab: TabId, note: String) {
        self.notes.insert(tab, note);
        self.revision += 1;
    }

    /// Forgets the notes of tabs whose leases have ended, and owns up to messages that nobody collected.
    pub fn sweep(&mut self, registry: &Registry) {
        self.notes.retain(|&tab, _| registry.lease(tab).is_some());
        self.settle(
            |entry| entry.kind == Kind::Message && registry.session(&entry.session).is_err(),
            |entry| entry.status = Status::Failed("Not delivered: the session ended".into()),
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_oldest_entries_go_and_a_settled_one_stays_as_it_is() {
        let mut feed = Feed::default();
        let ids: Vec<_> = (0..ENTRIES_KEPT + 5).map(|_| feed.add(Entry::default())).collect();
        assert!(feed.entries().map(|entry| entry.id).eq(ids[5..].iter().copied()));
        for status in [Status::Done("Done".into()), Status::Failed("Cancelled".into())] {
            feed.settle(|entry| entry.id == ids[5], |entry| entry.status = status.clone());
        }
        assert_eq!(feed.entries().next().unwrap().status, Status::Done("Done".into()));
    }
}
