//! Finding elements, and answering questions about one.

mod conditions;
mod descriptor;
pub(super) mod find;
mod inspect;
pub(super) mod locate;
mod on_screen;
