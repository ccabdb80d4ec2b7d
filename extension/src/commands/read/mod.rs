//! Commands that only read the page.

mod content;
mod lists;
mod locate;
pub(super) mod observe;
mod page_logs;
mod screenshot;
mod screenshot_subject;
mod sweeping;
mod wait;
