//! Why the browser refused a call.

use std::fmt;

use lendtab_protocol::{Error, Reason};

pub type BrowserResult<T> = std::result::Result<T, BrowserError>;

#[derive(Debug, Clone)]
pub struct BrowserError {
    pub kind: BrowserErrorKind,
    /// In the browser's words, to be shown and never matched.
    message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum BrowserErrorKind {
    NoSuchTab,
    /// The frame or document went away, or is not there yet.
    DocumentGone,
    ErrorPage,
    /// The page is closed to extensions.
    Unscriptable,
    /// The person is dragging a tab.
    TabStripBusy,
    CaptureQuota,
    AlreadyCaptured,
    Other,
}

impl BrowserError {
    pub(super) fn from_message(message: String) -> Self {
        use BrowserErrorKind::*;
        let says = |words: &[&str]| words.iter().any(|word| message.contains(word));
        let kind = match () {
            () if message.starts_with("No tab with id") => NoSuchTab,
            () if says(&[
                "was removed",
                "No frame with",
                "No document with",
                "was closed",
                "is not ready",
            ]) =>
            {
                DocumentGone
            }
            () if says(&["error page"]) => ErrorPage,
            () if says(&["Cannot access", "cannot be scripted"]) => Unscriptable,
            () if says(&["cannot be edited"]) => TabStripBusy,
            () if says(&["quota"]) => CaptureQuota,
            () if says(&["active stream"]) => AlreadyCaptured,
            () => Other,
        };
        Self { kind, message }
    }

    pub(super) fn other(message: String) -> Self {
        Self { kind: BrowserErrorKind::Other, message }
    }
}

impl fmt::Display for BrowserError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl From<BrowserError> for Error {
    fn from(BrowserError { kind, message }: BrowserError) -> Self {
        let reason =
            if kind == BrowserErrorKind::NoSuchTab { Reason::TabNotFound } else { Reason::BrowserError };
        Self::new(reason, message)
    }
}
