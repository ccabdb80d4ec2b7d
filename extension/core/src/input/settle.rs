//! Waiting for as long as the page reacts to an action, and no longer.

use serde::Deserialize;

/// The longest wait for timers, frames and animations.
const TIMER_CAP_MS: u64 = 2000;
/// The longest wait when a request is open.
const REQUEST_CAP_MS: u64 = 5000;
/// A longer chain of timers or frames is a loop, which counts only while it changes the page.
const CHAIN_LIMIT: u32 = 4;
/// A slower loop is a clock or a blinking caret.
const SLOWEST_LOOP_MS: f64 = 100.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub enum WorkKind {
    Timer,
    Interval,
    Frame,
    Animation,
    Request,
}

/// Something that the action started and that has not finished. The page could forge it, at the cost of a wait.
#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Work {
    pub kind: WorkKind,
    /// 1 if the action started it, 2 if such work did, and so on.
    pub generation: u32,
    pub delay: f64,
}

/// A frame's state since the action began.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Activity {
    /// How often the DOM has changed.
    pub mutations: u32,
    /// Something ran during the reading itself, as when a framework renders in slices.
    pub stirring: bool,
    pub leaving: bool,
    pub pending: Vec<Work>,
    /// Whether the hooks were there before the page's scripts, and so see all its requests.
    pub hooked_early: bool,
    /// The page has broken what the hooks need.
    pub unhooked: bool,
    pub requests: u32,
    /// Validation messages.
    pub invalid: Vec<String>,
    /// A field's text or selection differs, which the view may not show: it hides secrets and cuts long text.
    pub edited: bool,
    pub caret_moved: bool,
    /// The page scrolled something itself.
    pub scrolled: bool,
    /// The page has tried to open a file picker.
    pub asks_for_file: bool,
    /// How many files are in the input that the action filled.
    pub files_held: u32,
    /// The JSON of an `Attribution`.
    pub attribution: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Next {
    Settled,
    /// The page is still busy, and has had its time.
    GiveUp,
    WaitMs(u64),
}

#[derive(Debug)]
pub struct Settling {
    started_ms: u64,
    deadline_ms: u64,
    mutations: u32,
    mutated_at_ms: u64,
}

impl Settling {
    pub fn new(now_ms: u64, deadline_ms: u64) -> Self {
        Self { started_ms: now_ms, deadline_ms, mutations: 0, mutated_at_ms: now_ms }
    }

    /// `loading` says that the browser is fetching something for the page that the hooks cannot see.
    pub fn next(&mut self, activities: &[Activity], loading: bool, now_ms: u64) -> Next {
        let mutations = activities.iter().fold(0, |sum: u32, activity| sum.wrapping_add(activity.mutations));
        if mutations != self.mutations {
            (self.mutations, self.mutated_at_ms) = (mutations, now_ms);
        }
        let quiet_for = now_ms.saturating_sub(self.mutated_at_ms) as f64;
        let matters = |work: &Work| match work.kind {
            WorkKind::Animation => true,
            WorkKind::Request => work.generation <= 2 * CHAIN_LIMIT,
            WorkKind::Interval if work.generation == 1 => true,
            WorkKind::Timer | WorkKind::Frame if work.generation <= CHAIN_LIMIT => true,
            // It has shown nothing yet, so its answer may be still to come.
            WorkKind::Timer if mutations == 0 && work.generation <= 4 * CHAIN_LIMIT => true,
            _ => work.delay <= SLOWEST_LOOP_MS && quiet_for <= work.delay + 50.0,
        };
        let pending =
            || activities.iter().flat_map(|activity| &activity.pending).filter(|work| matters(work));
        let fetching = loading || pending().any(|work| work.kind == WorkKind::Request);
        let busy =
            fetching || pending().next().is_some() || activities.iter().any(|it| it.stirring || it.leaving);
        let waited = now_ms.saturating_sub(self.started_ms);
        match busy {
            false => Next::Settled,
            true if waited >= if fetching { REQUEST_CAP_MS } else { TIMER_CAP_MS }
                || now_ms >= self.deadline_ms =>
            {
                Next::GiveUp
            }
            true => Next::WaitMs((waited / 10).clamp(2, 25)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How a page with this work pending for ever ends, and when.
    fn run(work: Option<(WorkKind, u32, f64)>, mutating: bool) -> (Next, u64) {
        let mut settling = Settling::new(0, 30_000);
        let pending: Vec<_> =
            work.map(|(kind, generation, delay)| Work { kind, generation, delay }).into_iter().collect();
        let mut now = 0;
        loop {
            let activity = Activity {
                mutations: if mutating { now as u32 } else { 0 },
                pending: pending.clone(),
                ..Default::default()
            };
            match settling.next(&[activity], false, now) {
                Next::WaitMs(ms) => now += ms,
                end => return (end, now),
            }
        }
    }

    #[test]
    fn a_page_that_answers_at_once_costs_no_wait() {
        assert_eq!(run(None, true), (Next::Settled, 0));
    }

    #[test]
    fn a_loop_counts_only_while_it_is_quick_and_changes_the_page() {
        assert!(matches!(run(Some((WorkKind::Frame, 9, 16.0)), false), (Next::Settled, ..100)));
        assert!(matches!(run(Some((WorkKind::Frame, 9, 16.0)), true), (Next::GiveUp, 2000..2100)));
        assert_eq!(run(Some((WorkKind::Interval, 2, 500.0)), true), (Next::Settled, 0));
    }

    #[test]
    fn a_request_gets_longer() {
        assert!(matches!(run(Some((WorkKind::Request, 1, 0.0)), false), (Next::GiveUp, 5000..5100)));
    }
}
