//! Telling the host what a session has done. Entries are bare facts; the client makes a trace of them.

use lendtab_core::session::journal::redact;
use lendtab_core::session::recording::Recording;
use lendtab_protocol::TabId;
use lendtab_protocol::wire::{Answer, JournalId};
use serde_json::{Value, json};

use crate::access::gate;
use crate::runtime::clock;
use crate::state::{outbox, registry, tab_state};

/// Masks an entry and sends it. Once the session is gone nothing says what is secret, so nothing is sent.
pub fn write(session: &str, mut entry: Value) {
    let Ok((id, owner, number)) = registry::update_session(session, |it| {
        it.journal_entries += 1;
        let id = JournalId {
            session: session.into(),
            created_at_ms: Some(it.created_at_ms),
            tenant: it.tenant.clone(),
        };
        (id, it.owner.clone(), it.journal_entries)
    }) else {
        return;
    };
    let (shows, command) = (redact(&mut entry), entry["command"].take());
    let mut outcome = Ok(Answer { result: entry, ..Default::default() });
    gate::mask(session, shows, &mut outcome);
    let mut entry = outcome.unwrap_or_default().result;
    (entry["command"], entry["owner"], entry["at_ms"]) = (command, json!(owner), json!(clock::now()));
    // A reader can tell by this that one is missing, whatever became of it.
    entry["number"] = number.into();
    outbox::journal(id, &entry);
}

/// Where a tab is, as far as its session may know.
pub fn place(tab: TabId) -> Value {
    let known =
        tab_state::read(tab, |it| json!({ "tab": tab, "url": gate::known_url(tab), "popup": it.is_popup }));
    known.unwrap_or_else(|| json!({ "tab": tab }))
}

pub fn is_recording(session: &str) -> bool {
    registry::session(session, |it| it.recording.is_some()) == Ok(true)
}

pub fn update_recording<T>(session: &str, change: impl FnOnce(&mut Recording) -> T) -> Option<T> {
    registry::update_session(session, |it| it.recording.as_mut().map(change)).ok()?
}

/// Writes the field that the person is typing in, so that it comes before whatever is written next.
pub fn finish_typing(session: &str) {
    if is_recording(session)
        && let Some(entry) = update_recording(session, Recording::finish_typing).flatten()
    {
        write(session, entry);
    }
}
