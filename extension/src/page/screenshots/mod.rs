//! Pictures of tabs.

use lendtab_protocol::{Error, Reason};

pub mod capturer;
pub mod direct;
pub mod live;
pub mod redrawing;

pub fn failed(why: &str) -> Error {
    Error::new(Reason::ScreenshotCaptureFailed, format!("no screenshot: {why}"))
}
