//! Ending the loans and sessions of agents that have gone quiet.

use lendtab_core::session::idle::{Expiry, expiry};
use lendtab_core::session::registry::{Lease, Registry};
use lendtab_protocol::commands::SessionsStopped;

use super::{loans, stopping};
use crate::runtime::clock;
use crate::state::{activity, registry};
use crate::user::feed;

const CHECK_EVERY_MS: u64 = 500;

pub async fn expire_quiet_sessions() {
    loop {
        registry::until(|registry| registry.sessions().next().map(drop)).await;
        clock::sleep(CHECK_EVERY_MS).await;
        activity::sweep();
        for (id, expired) in registry::read(expired) {
            match expired {
                Expiry::Session(after) => {
                    feed::tell(&id, format!("The session ended after {after} without a command"));
                    stopping::stop(&id, &mut SessionsStopped::default()).await;
                }
                Expiry::Loans(after) => {
                    feed::tell(
                        &id,
                        format!("Its borrowed tabs were given back after {after} without a command"),
                    );
                    loans::end_all(&id, &format!("was given back after {after} without a command")).await;
                }
            }
        }
    }
}

fn expired(registry: &Registry) -> Vec<(String, Expiry)> {
    let sessions = registry.sessions().filter(|session| !session.stopping).filter_map(|session| {
        let has_loans = registry.leases_of(&session.id).any(Lease::is_borrowed);
        let expired = expiry(activity::quiet_for(&session.id), session.idle_limit)?;
        (has_loans || matches!(expired, Expiry::Session(_))).then(|| (session.id.clone(), expired))
    });
    sessions.collect()
}
