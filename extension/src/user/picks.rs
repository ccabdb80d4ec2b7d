//! The pick that is under way. The person has one pointer, so there is at most one.

use lendtab_core::user::pick::{Choice, Pick};

use crate::runtime::watch::watched;

watched! {
    static PICK: Option<Pick>;
}

pub fn current() -> Option<Pick> {
    PICK.read(Clone::clone)
}

pub fn set(pick: Option<Pick>) {
    PICK.set(pick);
}

pub fn choose(id: u64, choice: Choice) {
    PICK.update(|pick| _ = pick.as_mut().filter(|it| it.id == id).map(|it| it.choice = choice));
}

pub async fn has_ended(id: u64) {
    PICK.until(|pick| pick.as_ref().is_none_or(|it| it.id != id).then_some(())).await;
}
