//! What begins and ends with a lease, whichever way the tab came.

use lendtab_core::loading::Loading;
use lendtab_protocol::{Result, TabId, WindowId};
use serde_json::json;
use wasm_bindgen_futures::spawn_local;

use crate::chrome::tabs::{self, Tab};
use crate::chrome::{self, bridge};
use crate::probe::{self, TOP_FRAME};
use crate::state::{self, TabState};
use crate::{early_hooks, loans, readiness};

/// Starts following a tab that has just been leased. Once the future is done, its next document is hooked early.
pub fn watch(tab: &Tab) -> impl Future<Output = ()> + use<> {
    let loading = Loading::at(tab.url.clone(), tab.is_loaded());
    state::update(|state| state.tabs.insert(tab.id, TabState { loading, ..Default::default() }));
    bridge::watch_requests(tab.id, true);
    chrome::send("tabs.update", json!([tab.id, { "autoDiscardable": false }]));
    readiness::on_new_document(tab.id, TOP_FRAME);
    early_hooks::mark(tab.id, None)
}

/// Leases a tab as the session's own.
pub fn adopt(session: &str, tab: &Tab) -> Result<impl Future<Output = ()> + use<>> {
    state::update_registry(|registry| registry.adopt(session, tab.id))?;
    Ok(watch(tab))
}

/// Ends the lease on `tab`, if there is one, and takes our code out of its pages.
pub fn release(tab: TabId) {
    if state::read(|state| state.registry.lease(tab).is_none()) {
        return;
    }
    let lease = state::update_registry(|registry| registry.release(tab));
    state::update(|state| state.tabs.remove(&tab));
    bridge::watch_requests(tab, false);
    early_hooks::unmark(tab);
    spawn_local(probe::withdraw(tab));
    let discardable = lease.and_then(|lease| lease.home).is_none_or(|home| home.auto_discardable);
    chrome::send("tabs.update", json!([tab, { "autoDiscardable": discardable }]));
}

pub fn on_replaced(old: TabId, new: TabId) {
    if state::update(|state| state.tabs.remove(&old)).is_some() {
        bridge::watch_requests(old, false);
        early_hooks::unmark(old);
        state::update_registry(|registry| registry.rename_tab(old, new));
        drop(watch(&Tab::with_id(new)));
    }
}

/// A tab that the person drags out of the Agent Window is theirs from then on.
pub fn on_attached(tab: TabId, window: WindowId) {
    let dragged_out = state::read(|state| {
        let lease = state.registry.lease(tab).filter(|lease| !lease.in_transit)?;
        Some(state.registry.session(&lease.session).ok()?.window != Some(window))
    });
    if dragged_out == Some(true) {
        release(tab);
    }
}

/// Brings the stored leases in line with the browser, and finishes what an earlier worker left halfway.
pub async fn resume() -> Result<()> {
    let open = tabs::query(json!({})).await?;
    for lease in state::read(|state| state.registry.leases().cloned().collect::<Vec<_>>()) {
        match open.iter().find(|tab| tab.id == lease.tab) {
            None => release(lease.tab),
            Some(_) if lease.in_transit => _ = loans::send_home(lease.tab).await,
            Some(tab) => watch(tab).await,
        }
    }
    Ok(())
}
