//! Which sites are allowed popups and downloads for the sake of an action.

use std::collections::BTreeMap;

/// Granting and revoking are a fifth of a quick action, so the next step of a batch finds the grant still there.
pub const GRACE_MS: u64 = 50;

/// What the browser is to do, in this order. It can only clear all of an extension's rules at once.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Change {
    pub clear: bool,
    pub allow: Vec<String>,
}

#[derive(Debug, Default)]
struct OriginGrant {
    running: u32,
    last_ending: u64,
}

#[derive(Debug, Default)]
pub struct PopupGrants {
    by_origin: BTreeMap<String, OriginGrant>,
    endings: u64,
}

impl PopupGrants {
    pub fn begin(&mut self, origin: &str) -> Change {
        let mut change = Change::default();
        if !self.by_origin.contains_key(origin) {
            // Clearing them later would take this action's grant away for a moment.
            change = self.drop_unused();
            change.allow.push(origin.into());
        }
        self.by_origin.entry(origin.into()).or_default().running += 1;
        change
    }

    /// Gives the number to pass to [`Self::expire`] after [`GRACE_MS`].
    pub fn end(&mut self, origin: &str) -> u64 {
        self.endings += 1;
        if let Some(grant) = self.by_origin.get_mut(origin) {
            *grant = OriginGrant { running: grant.running.saturating_sub(1), last_ending: self.endings };
        }
        self.endings
    }

    pub fn expire(&mut self, ending: u64) -> Change {
        let is_due = self.by_origin.values().any(|it| it.running == 0 && it.last_ending == ending);
        if is_due { self.drop_unused() } else { Change::default() }
    }

    fn drop_unused(&mut self) -> Change {
        let before = self.by_origin.len();
        self.by_origin.retain(|_, grant| grant.running > 0);
        let clear = self.by_origin.len() < before;
        Change { clear, allow: self.by_origin.keys().filter(|_| clear).cloned().collect() }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeSet, VecDeque};

    use proptest::prelude::*;

    use super::*;

    fn apply(allowed: &mut BTreeSet<String>, change: Change) {
        allowed.retain(|_| !change.clear);
        allowed.extend(change.allow);
    }

    #[test]
    fn the_next_step_on_a_site_needs_no_change_and_one_elsewhere_is_not_disturbed() {
        let mut grants = PopupGrants::default();
        grants.begin("a");
        let first = grants.end("a");
        assert_eq!(grants.begin("a"), Change::default());
        let second = grants.end("a");
        assert_eq!(grants.expire(first), Change::default());
        assert_eq!(grants.begin("b"), Change { clear: true, allow: vec!["b".into()] });
        assert_eq!(grants.expire(second), Change::default());
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_site_is_allowed_while_it_acts_and_none_is_afterwards(
            steps in prop::collection::vec((0..3, 0..3_usize), 0..40)
        ) {
            let (mut grants, mut allowed) = (PopupGrants::default(), BTreeSet::new());
            let (mut running, mut timers) = (Vec::new(), VecDeque::new());
            for (step, choice) in steps {
                match step {
                    0 => {
                        let origin = ["a", "b", "c"][choice];
                        running.push(origin);
                        apply(&mut allowed, grants.begin(origin));
                    }
                    1 if choice < running.len() => timers.push_back(grants.end(running.remove(choice))),
                    _ => timers.pop_front().into_iter().for_each(|it| apply(&mut allowed, grants.expire(it))),
                }
                prop_assert!(running.iter().all(|&origin| allowed.contains(origin)));
            }
            timers.extend(running.iter().map(|origin| grants.end(origin)));
            timers.into_iter().for_each(|ending| apply(&mut allowed, grants.expire(ending)));
            prop_assert!(allowed.is_empty());
        }
    }
}
