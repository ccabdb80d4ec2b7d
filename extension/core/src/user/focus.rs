//! Focus belongs to the person: when it may be taken, and how a page runs without it.

use lendtab_protocol::text::{one_line, shorten};
use lendtab_protocol::{Error, Liveness, LivenessLevel, Reason, Result};
use serde::Deserialize;

const SHORTEST_REASON: usize = 10;

/// The reason for taking focus, as the person will read it.
pub fn check_reason(reason: &str) -> Result<String> {
    let reason = one_line(reason);
    if reason.trim().chars().count() < SHORTEST_REASON {
        return Err(Error::new(
            Reason::ForegroundReasonRequired,
            "taking focus from the person needs a reason",
        ));
    }
    Ok(shorten(reason.trim(), 200))
}

/// What the person did in a window that had come forward without their asking.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
pub enum Interruption {
    Key,
    Click,
}

impl Interruption {
    pub fn words(self) -> &'static str {
        match self {
            Self::Key => {
                "the person typed, which ended the foreground takeover; their keys did not reach the page"
            }
            Self::Click => "the person clicked in the page, so its window keeps the focus",
        }
    }

    /// Adds it to the error of a command that it may have spoilt.
    pub fn explain(self, mut error: Error) -> Error {
        error.message = format!("{} ({})", error.message, self.words());
        match (self, error.reason) {
            (Self::Key, Reason::WindowHidden) => error.with_hint(
                "The person is at work. Go on with `bsk observe`, or try the picture again later.",
            ),
            _ => error,
        }
    }
}

/// What a page says of itself.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
pub struct PageMode {
    pub hidden: bool,
    pub hooked_early: bool,
}

impl PageMode {
    pub fn liveness(self, captured: bool, brought_forward: bool) -> LivenessLevel {
        LivenessLevel::from(match self {
            Self { hidden: false, .. } if brought_forward => Liveness::Foreground,
            _ if captured => Liveness::Live,
            Self { hidden: false, .. } => Liveness::Visible,
            Self { hooked_early: true, .. } => Liveness::Simulated,
            _ => Liveness::Partial,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spaces_are_not_a_reason() {
        assert!(check_reason("short          ").is_err());
        assert_eq!(check_reason(" needs a\nscreenshot ").unwrap(), "needs a screenshot");
    }
}
