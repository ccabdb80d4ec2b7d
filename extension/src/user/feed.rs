//! Writing the feed, and keeping it stored and on show.

use std::collections::BTreeMap;

use lendtab_core::session::registry::Session;
use lendtab_core::user::feed::{Entry, EntryId, Feed, Kind, Status};
use lendtab_core::user::panel::Update;
use lendtab_protocol::{Result, TabId};
use serde_json::json;

use crate::browser::extension;
use crate::runtime::clock;
use crate::runtime::watch::{self, watched};
use crate::state::{keys, registry, tab_state};

/// Changes are gathered for this long, so that no command waits for storage or for a panel.
const GATHER_MS: u64 = 100;
/// With no panel open there is only storage to keep up with.
const UNSEEN_GATHER_MS: u64 = 1000;

watched! {
    static FEED: Feed;
}

/// An entry of this moment, with nothing in it yet. `session` may be empty.
pub fn entry(session: &str) -> Entry {
    let mark = registry::session(session, Session::mark).unwrap_or_default();
    Entry { at_ms: clock::now(), session: session.into(), mark, ..Default::default() }
}

pub fn add(entry: Entry) -> EntryId {
    FEED.update(|feed| feed.add(entry))
}

/// Puts a line in the feed about something that is not a command.
pub fn tell(session: &str, text: impl Into<String>) {
    add(Entry {
        kind: Kind::Event,
        text: text.into(),
        status: Status::Done(String::new()),
        ..entry(session)
    });
}

/// Changes the chosen entries that are still pending.
pub fn settle(chosen: impl Fn(&Entry) -> bool, change: impl Fn(&mut Entry)) {
    FEED.update(|feed| feed.settle(chosen, change));
}

pub fn fail(chosen: impl Fn(&Entry) -> bool, why: &str) {
    settle(chosen, |entry| entry.status = Status::Failed(why.into()));
}

/// What the agent last said that it was doing in a tab.
pub fn note_of(tab: TabId) -> Option<String> {
    FEED.read(|feed| feed.note_of(tab).map(String::from))
}

pub fn set_note(tab: TabId, note: String) {
    FEED.update(|feed| feed.set_note(tab, note));
}

pub fn show() {
    if extension::has_panels() {
        extension::post_to_panels(&Update::Feed(FEED.read(Feed::clone)));
    }
}

pub async fn restore() -> Result<()> {
    FEED.set(keys::FEED.load().await?.unwrap_or_default());
    Ok(())
}

pub async fn keep_stored_and_shown() {
    fail(|entry| entry.kind == Kind::Command, "Cut short when Lendtab restarted");
    let version = || {
        let sessions = registry::read(|registry| registry.sessions().count());
        (FEED.read(Feed::revision), tab_state::read_all(BTreeMap::len), sessions)
    };
    loop {
        FEED.update(|feed| registry::read(|registry| feed.sweep(registry)));
        let stored = version();
        keys::FEED.save(FEED.read(|feed| json!(feed)));
        show();
        watch::until(|| (version() != stored).then_some(())).await;
        clock::sleep(GATHER_MS).await;
        // Opening a panel shows the feed as it is.
        if !extension::has_panels() {
            clock::sleep(UNSEEN_GATHER_MS - GATHER_MS).await;
        }
    }
}
