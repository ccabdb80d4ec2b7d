//! For each session, what its next result must tell.

use std::collections::BTreeMap;

use lendtab_protocol::Notices;

use crate::runtime::watch::watched;

watched! {
    static PENDING: BTreeMap<String, Notices>;
}

pub fn update(session: &str, change: impl FnOnce(&mut Notices)) {
    PENDING.update(|all| change(all.entry(session.into()).or_default()));
}

pub fn note(session: &str, note: impl Into<String>) {
    update(session, |notices| notices.notes.push(note.into()));
}

/// Takes back a note that has been told in another way.
pub fn withdraw(session: &str, note: &str) {
    PENDING.update(|all| all.get_mut(session).map(|notices| notices.notes.retain(|it| it != note)));
}

pub fn take(session: &str) -> Notices {
    PENDING.update(|all| all.remove(session)).unwrap_or_default()
}
