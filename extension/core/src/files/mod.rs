//! Whose a download is, how it stands, and which files an input takes.

pub mod item;
pub mod ledger;
pub mod picker;
