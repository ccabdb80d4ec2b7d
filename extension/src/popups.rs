//! Tabs and windows that a leased tab opens. They join its session.

use lendtab_core::address::{is_web_page, origin};
use lendtab_protocol::{ClosedTab, TabId, WindowId};
use wasm_bindgen_futures::spawn_local;

use crate::chrome::tabs::{self, Tab};
use crate::context::OnTab;
use crate::{agent_window, foreground, leases, receipts, state};

const CLOSED_KEPT: usize = 10;

pub fn on_opened(opener: TabId, id: TabId, url: String) {
    let Some(session) = state::read(|state| Some(state.registry.lease(opener)?.session.clone())) else {
        return;
    };
    if leases::adopt(&session, &Tab::with_id(id)).is_err() {
        return;
    }
    state::update_registry(|registry| registry.inherit_terms(opener, id));
    let holder = session.clone();
    spawn_local(async move { receipts::note_new_window(&holder, id).await });
    state::update_tab(id, |tab| {
        tab.is_popup = true;
        if is_web_page(&url) {
            tab.loading.expect(url);
        }
    });
    let ours = state::update_tab(opener, |opener| {
        opener.opened.push(id);
        opener.focus_grabs += u32::from(opener.actions > 0);
        opener.actions > 0
    });
    // What the person opens by their own click keeps the focus that it gets.
    if ours == Some(true) {
        spawn_local(async move {
            if let Ok(tab) = tabs::get(id).await {
                hand_focus_back(&session, tab.window_id).await;
                put_in_order(&session, &tab).await;
            }
            state::update_tab(opener, |opener| opener.focus_grabs = opener.focus_grabs.saturating_sub(1));
        });
    }
}

/// Chrome focuses whatever `window.open` makes, and no setting stops it.
async fn hand_focus_back(session: &str, window: WindowId) {
    if !foreground::gains_focus(window).await {
        return;
    }
    receipts::took_focus(session, "Chrome gave a popup focus");
    let restored = foreground::give_back(window).await;
    state::update(|state| {
        let untold = state.untold.entry(session.into()).or_default();
        untold.focus_restored = Some(restored);
        untold.notes.push("Chrome gave the popup focus for a moment".into());
    });
}

async fn put_in_order(session: &str, tab: &Tab) {
    if state::read(|state| state.registry.is_agent_window(tab.window_id)) {
        _ = agent_window::mark(session, tab.id, tab.window_id).await;
        agent_window::show_current(session).await;
    }
}

/// Keeps a closed popup's last URL, which is how a sign-in often ends.
pub fn on_closed(id: TabId) {
    state::update(|state| {
        let tab = state.tabs.get(&id)?;
        let url =
            if state.barrier(id).is_some() { origin(&tab.loading.url) } else { tab.loading.url.clone() };
        let closed =
            &mut state.untold.entry(state.registry.lease(id)?.session.clone()).or_default().closed_tabs;
        (closed.len() < CLOSED_KEPT).then(|| closed.push(ClosedTab { tab_id: id, url }))
    });
}

impl OnTab {
    /// Waits until the popups of this command have given up focus, so that its result can say so.
    pub async fn await_focus_handback(&self) {
        _ = self.until(|tab| (tab.focus_grabs == 0).then_some(())).await;
    }
}
