//! Whose a download is, how it stands, and which files an input takes.

pub mod download_attribution;
pub mod item;
pub mod pdf;
pub mod picker;
