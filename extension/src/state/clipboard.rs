//! What each session has copied. The system's clipboard is the person's.

use std::collections::BTreeMap;

use lendtab_core::input::step::Clipping;

use crate::runtime::watch::watched;

watched! {
    static COPIED: BTreeMap<String, Clipping>;
}

pub fn get(session: &str) -> Option<Clipping> {
    COPIED.read(|all| all.get(session).cloned())
}

pub fn set(session: &str, copied: Clipping) {
    COPIED.update(|all| all.insert(session.into(), copied));
}

pub fn forget(session: &str) {
    COPIED.update(|all| all.remove(session));
}
