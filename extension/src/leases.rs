//! What begins and ends with a lease, whichever way the tab came.

use lendtab_core::session::receipt::Kind;
use lendtab_core::session::stored_leases::LostTab;
use lendtab_core::tab::loading::Loading;
use lendtab_protocol::commands::Fate;
use lendtab_protocol::{Result, TabId, WindowId};
use serde_json::json;
use wasm_bindgen_futures::spawn_local;

use crate::chrome::tabs::Tab;
use crate::chrome::{self, bridge};
use crate::probe::{self, TOP_FRAME};
use crate::state::{self, TabState};
use crate::{early_hooks, live, loans, overrides, popups, readiness, receipts, secrets};

/// Starts following a tab that has just been leased. Once the future is done, its next document is hooked early.
pub fn watch(tab: &Tab) -> impl Future<Output = ()> + use<> {
    let loading = Loading::at(tab.url.clone(), tab.is_loaded());
    state::update(|state| state.tabs.insert(tab.id, TabState { loading, ..Default::default() }));
    bridge::watch_requests(tab.id, true);
    chrome::send("tabs.update", json!([tab.id, { "autoDiscardable": false }]));
    readiness::on_new_document(tab.id, TOP_FRAME);
    spawn_local(crate::guard::network::bind_workers_of(tab.id, &tab.url));
    crate::guard::network::update_soon();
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
    state::update(|state| {
        let (lease, known) = (lease.as_ref()?, state.tabs.remove(&tab)?);
        secrets::outlast_lease(state, lease, known.secrets);
        Some(())
    });
    bridge::watch_requests(tab, false);
    early_hooks::unmark(tab);
    live::stop(tab);
    overrides::undo(tab);
    crate::guard::network::update_soon();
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
        receipts::settle((Kind::Tab, tab), Fate::Retained, "the person dragged it out");
        lose(tab, "was dragged out by the person, and is theirs now");
    }
}

pub fn on_removed(tab: TabId, with_window: bool) {
    receipts::settle((Kind::Tab, tab), Fate::Closed, "");
    let Some((is_popup, closing, url)) =
        state::read(|state| state.tabs.get(&tab).map(|it| (it.is_popup, it.closing, it.loading.url.clone())))
    else {
        return release(tab);
    };
    if closing || is_popup {
        if !closing {
            popups::on_closed(tab);
        }
        return release(tab);
    }
    match state::update_registry(|registry| with_window.then(|| registry.begin_return(tab))).flatten() {
        Some(home) => {
            note_loss(tab, "was closed with the Agent Window, and is being restored for the person");
            state::update(|state| {
                let mark = state.registry.session(&state.registry.lease(tab)?.session).ok()?.mark();
                state.lost_tabs.push(LostTab { url, home, mark, outlived_browser: false });
                Some(())
            });
            release(tab);
        }
        None => lose(tab, "was closed"),
    }
}

/// Ends a lease that its session did not ask to end. `how` finishes the sentence "tab N …".
pub fn lose(tab: TabId, how: &str) {
    let home = state::read(|state| Some(state.registry.lease(tab)?.home.as_ref()?.window));
    note_loss(tab, how);
    release(tab);
    if let Some(window) = home {
        spawn_local(async move { _ = loans::remove_placeholder(window).await });
    }
}

/// Has the session's next result say that it no longer holds `tab`.
pub fn note_loss(tab: TabId, how: &str) {
    if let Some((session, loss)) = state::update_registry(|registry| registry.note_loss(tab, how)) {
        state::update(|state| state.untold.entry(session).or_default().notes.push(loss));
    }
}
