//! The names that earlier releases gave to what has been renamed since. New code uses the new ones.

pub use crate::notices::{BrowserLocation as Whereabouts, LivenessLevel as Rung};

pub mod contract {
    pub use crate::condition::{
        Condition as Contract, ElementPredicate as Quality, Predicate as Check, ResponsePattern as Response,
    };
}

pub(crate) mod commands {
    pub use crate::commands::{
        ActionResult as Acted, BatchStep as Stepped, CheckResult as Finding, CheckStatus as Verdict,
        ConditionArgs as Conditions, ConditionMet as Arrived, ConsoleMessage as Message,
        DownloadProgress as Arriving, HeldKeys as Held, ImageFormat as PictureFormat, LogEntries as Entries,
        LogEntry as Entry, LogRange as Excerpt, NetworkRequest as Exchange,
        NetworkRequestKind as ExchangeKind, ResourceCounts as Tally, ResourceState as Fate,
        ScreenshotImage as Picture, UnknownAction as Doubt, WaitUntil as Until,
    };
}

pub(crate) mod trace {
    pub use crate::trace::{StartPage as Entry, StepFailure as Failure, TraceStep as Step};
}

impl crate::condition::Condition {
    pub const MOST_BYTES: usize = Self::MAX_BYTES;
    pub const MOST_CHECKS: usize = Self::MAX_CHECKS;
    pub const DEEPEST: usize = Self::MAX_DEPTH;
}

impl crate::commands::ConditionArgs {
    pub fn to_contract(&self) -> crate::Result<crate::condition::Condition> {
        self.to_condition()
    }
}
