//! Helpers for strings, which know nothing of a page.

pub(super) mod lettering;
pub(super) mod matching;
pub(super) mod tidy;
pub(super) mod unseen;
