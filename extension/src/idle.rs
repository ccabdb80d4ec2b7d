//! Ending the loans and sessions of agents that have gone quiet.

use lendtab_core::session::idle::{Expiry, expiry};
use lendtab_protocol::Millis;
use lendtab_protocol::commands::SessionsStopped;

use crate::state::{self, State};
use crate::{clock, feed, loans, sessions};

const CHECK_EVERY_MS: u64 = 500;

#[derive(Default)]
pub struct Activity {
    calls: u32,
    last_ms: Option<u64>,
}

impl Activity {
    pub fn quiet_for(&self, now_ms: u64) -> Millis {
        Millis(self.last_ms.filter(|_| self.calls == 0).map_or(0, |last| now_ms.saturating_sub(last)))
    }
}

/// A call in progress, during which its session is not quiet.
pub struct Busy(String);

impl Busy {
    pub fn begin(session: &str) -> Self {
        state::update(|state| state.activity.entry(session.into()).or_default().calls += 1);
        Self(session.into())
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        state::update(|state| {
            let activity = state.activity.get_mut(&self.0)?;
            *activity = Activity { calls: activity.calls.saturating_sub(1), last_ms: Some(clock::now()) };
            Some(())
        });
    }
}

pub async fn expire_quiet_sessions() {
    loop {
        state::until(|state| state.registry.sessions().next().map(drop)).await;
        clock::sleep(CHECK_EVERY_MS).await;
        for (id, expired) in state::update(expired) {
            feed::tell(
                &id,
                match expired {
                    Expiry::Session(after) => format!("The session ended after {after} without a command"),
                    Expiry::Loans(after) => {
                        format!("Its borrowed tabs went home after {after} without a command")
                    }
                },
            );
            match expired {
                Expiry::Session(_) => sessions::stop(&id, &mut SessionsStopped::default()).await,
                Expiry::Loans(after) => {
                    loans::end_all(&id, &format!("went home after {after} without a command")).await
                }
            }
        }
    }
}

fn expired(state: &mut State) -> Vec<(String, Expiry)> {
    let now = clock::now();
    state.activity.retain(|id, _| state.registry.session(id).is_ok());
    let sessions = state.registry.sessions().filter(|session| !session.stopping).filter_map(|session| {
        let activity = state.activity.entry(session.id.clone()).or_default();
        activity.last_ms.get_or_insert(now);
        let has_loans = state.registry.leases_of(&session.id).any(|lease| lease.home.is_some());
        let expired = expiry(activity.quiet_for(now), session.idle_limit)?;
        (has_loans || matches!(expired, Expiry::Session(_))).then(|| (session.id.clone(), expired))
    });
    sessions.collect()
}
