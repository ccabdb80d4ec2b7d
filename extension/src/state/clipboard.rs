//! What each session has copied. The system's clipboard is the person's.

use std::collections::BTreeMap;
use std::rc::Rc;

use lendtab_core::gestures::clipboard::Held;

use crate::runtime::watch::watched;

watched! {
    /// Each with whether a result has yet to tell of it.
    static COPIED: BTreeMap<String, (Rc<Held>, bool)>;
}

pub fn get(session: &str) -> Option<Rc<Held>> {
    COPIED.read(|all| Some(all.get(session)?.0.clone()))
}

pub fn set(session: &str, held: Held) {
    COPIED.update(|all| all.insert(session.into(), (held.into(), false)));
}

pub fn set_by_page(session: &str, held: Held) {
    COPIED.update(|all| all.insert(session.into(), (held.into(), true)));
}

pub fn has_changed(session: &str, before: Option<&Rc<Held>>) -> bool {
    get(session).as_ref().map(Rc::as_ptr) != before.map(Rc::as_ptr)
}

fn is_untold(session: &str) -> bool {
    COPIED.read(|all| all.get(session).is_some_and(|(_, untold)| *untold))
}

pub fn take_untold(session: &str) -> Option<Rc<Held>> {
    let take = |all: &mut BTreeMap<String, (Rc<Held>, bool)>| {
        all.get_mut(session).map(|(held, untold)| {
            *untold = false;
            held.clone()
        })
    };
    is_untold(session).then(|| COPIED.update(take)).flatten()
}

pub fn forget(session: &str) {
    COPIED.update(|all| all.remove(session));
}
