//! What a sweep and the worker tell each other.

use lendtab_protocol::RefId;
use serde::Serialize;

/// What the probe is asked, to scroll a list.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct SweepMove {
    /// The boxes that scroll it across and down. None for the document.
    pub boxes: [Option<RefId>; 2],
    /// Left and top. With none, that axis stays as it is.
    pub to: [Option<i32>; 2],
    /// How much has been added above where the list stood at first.
    pub added_above: i32,
}

/// What the page has left to do after a scroll.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Calm {
    /// It has timers or frames pending, and has not been waited for.
    Busy,
    /// The same with a request.
    Fetching,
    Settled,
    /// A request has outlasted the wait.
    Stalled,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Move {
    /// Scroll there, and look.
    To([Option<i32>; 2]),
    /// Wait for the page's pending work, and look again.
    Settle,
    /// Wait a moment, and look again.
    Wait,
    Done,
}
