//! The sessions and their leases. Every change is stored, so that a restarted worker finds it.

use lendtab_core::session::receipt::ReceiptLog;
use lendtab_core::session::registry::{Lease, Registry, Session};
use lendtab_protocol::{Result, TabId, WindowId};
use serde_json::json;

use super::keys;
use crate::runtime::watch::watched;

watched! {
    static REGISTRY: Registry;
}

pub fn read<T>(read: impl FnOnce(&Registry) -> T) -> T {
    REGISTRY.read(read)
}

pub fn update<T>(change: impl FnOnce(&mut Registry) -> T) -> T {
    let output = REGISTRY.update(change);
    save();
    output
}

fn save() {
    keys::REGISTRY.save(read(|registry| json!(registry)));
}

pub async fn until<T>(check: impl FnMut(&Registry) -> Option<T>) -> T {
    REGISTRY.until(check).await
}

pub async fn restore() -> Result<()> {
    REGISTRY.set(keys::REGISTRY.load().await?.unwrap_or_default());
    Ok(())
}

pub fn session<T>(id: &str, read: impl FnOnce(&Session) -> T) -> Result<T> {
    REGISTRY.read(|registry| registry.session(id).map(read))
}

pub fn update_session<T>(id: &str, change: impl FnOnce(&mut Session) -> T) -> Result<T> {
    update(|registry| registry.session_mut(id).map(change))
}

/// Adds to what a session's receipt will say, if the session is still there.
pub fn update_receipt<T>(id: &str, change: impl FnOnce(&mut ReceiptLog) -> T) -> Option<T> {
    update_session(id, |session| change(&mut session.receipt_log)).ok()
}

pub fn session_ids(wanted: impl Fn(&Session) -> bool) -> Vec<String> {
    read(|registry| registry.sessions().filter(|it| wanted(it)).map(|it| it.id.clone()).collect())
}

/// The session that has the lease on `tab`.
pub fn holder(tab: TabId) -> Option<String> {
    read(|registry| Some(registry.lease(tab)?.session.clone()))
}

pub fn tabs_of(session: &str) -> Vec<TabId> {
    read(|registry| registry.leases_of(session).map(|lease| lease.tab).collect())
}

pub fn is_leased(tab: TabId) -> bool {
    read(|registry| registry.lease(tab).is_some())
}

pub fn is_guest(id: &str) -> bool {
    session(id, |it| it.guest.is_some()) == Ok(true)
}

pub fn is_guest_tab(tab: TabId) -> bool {
    read(|registry| registry.is_guest_tab(tab))
}

pub fn is_agent_window(window: WindowId) -> bool {
    read(|registry| registry.is_agent_window(window))
}

/// The lease on `tab`, if there is one, once the tab is not on its way in or out.
pub async fn settled_lease(tab: TabId) -> Option<Lease> {
    until(|registry| match registry.lease(tab) {
        Some(lease) if lease.in_transit => None,
        lease => Some(lease.cloned()),
    })
    .await
}
