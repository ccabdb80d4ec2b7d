//! How long each session has been without a command.

use std::collections::BTreeMap;

use lendtab_protocol::Millis;

use super::registry;
use crate::runtime::clock;
use crate::runtime::watch::watched;

#[derive(Default)]
struct Calls {
    running: u32,
    last_ms: Option<u64>,
}

watched! {
    static CALLS: BTreeMap<String, Calls>;
}

/// A call in progress, during which its session is not quiet.
pub struct Busy(String);

impl Busy {
    pub fn begin(session: &str) -> Self {
        CALLS.update(|all| all.entry(session.into()).or_default().running += 1);
        Self(session.into())
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        CALLS.update(|all| {
            if let Some(calls) = all.get_mut(&self.0) {
                *calls = Calls { running: calls.running.saturating_sub(1), last_ms: Some(clock::now()) };
            }
        });
    }
}

pub fn is_busy(session: &str) -> bool {
    CALLS.read(|all| all.get(session).is_some_and(|calls| calls.running > 0))
}

pub fn quiet_for(session: &str) -> Millis {
    let last_ms = CALLS.read(|all| all.get(session).filter(|calls| calls.running == 0)?.last_ms);
    Millis(last_ms.map_or(0, |last| clock::now().saturating_sub(last)))
}

/// Forgets the sessions that have ended, and starts the clock of those that have had no call yet.
pub fn sweep() {
    let sessions = registry::session_ids(|_| true);
    CALLS.update(|all| {
        all.retain(|id, _| sessions.contains(id));
        for id in sessions {
            all.entry(id).or_default().last_ms.get_or_insert(clock::now());
        }
    });
}
