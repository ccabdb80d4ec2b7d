//! What a hidden page still goes without, and when a result names it.

use std::collections::BTreeSet;

use serde::Deserialize;

use crate::user::focus::PageMode;

const REMEDY: &str = "ask for Keep live with `bsk request-help --keep-live`, or pass --foreground REASON";

/// Something that a hidden page has just waited for in vain. The page can forge it, at the cost of a note.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
pub enum Stall {
    /// A playing video's `requestVideoFrameCallback`.
    VideoFrames,
    /// A `play()` whose media the browser will not load yet.
    Playback,
    /// The same media, which nobody has asked to play. Many pages have some, so only a failure names it.
    Preload,
    /// Whatever a page that was hooked late does when it is scrolled to its end, or when a command shows nothing.
    LateHooks,
}

impl Stall {
    fn note(self, can_keep_live: bool) -> String {
        let remedy = if can_keep_live { REMEDY } else { "pass --foreground REASON" };
        match self {
            Self::VideoFrames => {
                format!("the page waits for video frames, and a hidden tab gets none: {remedy}")
            }
            Self::Playback | Self::Preload => {
                format!("the browser loads no video or sound in a hidden tab: {remedy}")
            }
            Self::LateHooks => {
                format!("this hidden page runs only in part; if more should have appeared, {remedy}")
            }
        }
    }
}

/// How a command ended, as far as a stall could explain it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Yield {
    Something,
    NothingChanged,
    /// It failed for want of something in the page.
    Missing,
}

/// The stalls of one page.
#[derive(Debug, Default)]
pub struct Stalls {
    seen: BTreeSet<Stall>,
    told: BTreeSet<Stall>,
}

impl Stalls {
    pub fn record(&mut self, stall: Stall) {
        self.seen.insert(stall);
    }

    /// A result names each stall once, and a failure names all that may explain it.
    pub fn notes(&mut self, mode: PageMode, outcome: Yield, can_keep_live: bool) -> Vec<String> {
        if !mode.hidden {
            *self = Self::default();
            return Vec::new();
        }
        if !mode.hooked_early && outcome != Yield::Something {
            self.record(Stall::LateHooks);
        }
        let is_news = |stall: Stall, told: &mut BTreeSet<_>| stall != Stall::Preload && told.insert(stall);
        let due = self.seen.iter().filter(|&&it| is_news(it, &mut self.told) || outcome == Yield::Missing);
        let mut notes = Vec::from_iter(due.map(|stall| stall.note(can_keep_live)));
        notes.dedup();
        notes
    }
}

#[cfg(test)]
mod tests {
    use super::Yield::*;
    use super::*;

    fn counts<const N: usize>(stalls: &mut Stalls, mode: PageMode, outcomes: [Yield; N]) -> [usize; N] {
        outcomes.map(|outcome| stalls.notes(mode, outcome, true).len())
    }

    #[test]
    fn late_hooks_are_named_only_when_a_command_comes_up_empty() {
        let outcomes = [Something, NothingChanged, NothingChanged, Missing, Something];
        let mode = |hooked_early| PageMode { hidden: true, hooked_early };
        assert_eq!(counts(&mut Stalls::default(), mode(false), outcomes), [0, 1, 0, 1, 0]);
        assert_eq!(counts(&mut Stalls::default(), mode(true), outcomes), [0; 5]);
    }

    #[test]
    fn media_that_nobody_plays_is_named_only_in_a_failure() {
        let (mut stalls, hidden) = (Stalls::default(), PageMode { hidden: true, hooked_early: true });
        stalls.record(Stall::Preload);
        assert_eq!(counts(&mut stalls, hidden, [Something, NothingChanged, Missing]), [0, 0, 1]);
        stalls.record(Stall::Playback);
        assert_eq!(counts(&mut stalls, hidden, [Something, Missing]), [1, 1]);
    }

    #[test]
    fn a_stall_is_over_once_the_page_shows() {
        let (mut stalls, hidden) = (Stalls::default(), PageMode { hidden: true, hooked_early: true });
        stalls.record(Stall::VideoFrames);
        assert_eq!(counts(&mut stalls, hidden, [Something, Something, Missing]), [1, 0, 1]);
        assert_eq!(counts(&mut stalls, PageMode::default(), [Missing]), [0]);
        assert_eq!(counts(&mut stalls, hidden, [Missing]), [0]);
    }
}
