//! What begins and ends with a lease, whichever way the tab came.

use lendtab_core::loading::Loading;
use lendtab_protocol::{Result, TabId, WindowId};
use serde_json::json;
use wasm_bindgen_futures::spawn_local;

use crate::chrome::tabs::{self, Tab};
use crate::chrome::{self, bridge};
use crate::state::{self, TabState};
use crate::{loans, probe};

/// Starts following a tab that has just been leased.
pub fn watch(tab: &Tab) {
    let loading = Loading::at(tab.url.clone(), tab.is_loaded());
    state::update(|state| state.tabs.insert(tab.id, TabState { loading, ..Default::default() }));
    bridge::watch_requests(tab.id, true);
    chrome::send("tabs.update", json!([tab.id, { "autoDiscardable": false }]));
}

/// Leases a tab as the session's own.
pub fn adopt(session: &str, tab: &Tab) -> Result<()> {
    state::update_registry(|registry| registry.adopt(session, tab.id))?;
    watch(tab);
    Ok(())
}

/// Ends the lease on `tab`, if there is one, and takes our code out of its pages.
pub fn release(tab: TabId) {
    if state::read(|state| state.registry.lease(tab).is_none()) {
        return;
    }
    let lease = state::update_registry(|registry| registry.release(tab));
    state::update(|state| state.tabs.remove(&tab));
    bridge::watch_requests(tab, false);
    spawn_local(probe::withdraw(tab));
    let discardable = lease.and_then(|lease| lease.home).is_none_or(|home| home.auto_discardable);
    chrome::send("tabs.update", json!([tab, { "autoDiscardable": discardable }]));
}

/// A tab that a leased tab opens belongs to the same session.
pub fn on_opened(opener: TabId, id: TabId) {
    let Some(session) = state::read(|state| Some(state.registry.lease(opener)?.session.clone())) else {
        return;
    };
    let mut tab = Tab::default();
    tab.id = id;
    if adopt(&session, &tab).is_ok() {
        state::update_tab(opener, |opener| opener.opened.push(id));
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
            Some(tab) => watch(tab),
        }
    }
    Ok(())
}
