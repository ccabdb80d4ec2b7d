//! Locks that a dropped future releases.

use lendtab_protocol::WindowId;

use super::clock::within;
use super::watch::watched;

/// A tab's move that takes longer holds up no other.
pub const MOVE_TIMEOUT_MS: u64 = 10_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Lock {
    /// Windows open one at a time, so that calls and sessions that start together see each other's.
    OpeningWindow,
    /// Tabs move one at a time, since each move changes the places of the others.
    MovingTab,
    /// Asking whether a tab may be captured voids the answer given before.
    StartingStream,
    /// A window shows one tab at a time.
    Screenshot(WindowId),
}

watched! {
    static HELD: Vec<Lock>;
}

pub struct LockGuard(Lock);

impl Lock {
    pub async fn acquire(self) -> LockGuard {
        self.until_free().await;
        self.claim()
    }

    /// After `ms` it goes ahead regardless, so that a holder that is stuck holds up no other.
    pub async fn acquire_within(self, ms: u64) -> LockGuard {
        within(ms, self.until_free()).await;
        self.claim()
    }

    async fn until_free(self) {
        HELD.until(|held| (!held.contains(&self)).then_some(())).await;
    }

    /// Runs in the same poll as the check, so two that wake together cannot both pass.
    fn claim(self) -> LockGuard {
        HELD.update(|held| held.push(self));
        LockGuard(self)
    }
}

impl Drop for LockGuard {
    fn drop(&mut self) {
        HELD.update(|held| held.iter().position(|&lock| lock == self.0).map(|at| held.swap_remove(at)));
    }
}
