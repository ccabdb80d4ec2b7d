//! Leased tabs that leave without their session having asked.

use lendtab_core::session::receipt::Kind;
use lendtab_core::session::registry::Session;
use lendtab_core::session::stored_leases::LostTab;
use lendtab_protocol::commands::ResourceState;
use lendtab_protocol::{TabId, WindowId};
use wasm_bindgen_futures::spawn_local;

use crate::browser::windows;
use crate::session::{devices, leases, loans, lost_tabs, popups, receipts};
use crate::state::{registry, tab_state};

/// A tab that the person drags out of the Agent Window is theirs from then on.
pub fn on_attached(tab: TabId, window: WindowId) {
    let is_elsewhere = move || {
        let is_elsewhere = registry::read(|registry| {
            let lease = registry.lease(tab).filter(|lease| !lease.in_transit)?;
            Some(registry.session(&lease.session).ok()?.window != Some(window))
        });
        is_elsewhere == Some(true)
    };
    let give_up = move || {
        receipts::settle((Kind::Tab, tab.into()), ResourceState::Retained, "the person dragged it out");
        loans::lose(tab, "was dragged out by the person, and is theirs now");
    };
    if !is_elsewhere() {
        // The person may have brought it back from its device window.
        if devices::window::of(tab).is_some() {
            spawn_local(devices::window::check(tab));
        }
    } else if devices::window::of(tab).is_none() {
        give_up();
    } else {
        // Only we can put a tab in a bare window.
        spawn_local(async move {
            if windows::get(window).await.is_ok_and(|it| it.is_normal()) && is_elsewhere() {
                give_up();
            }
        });
    }
}

pub fn on_removed(tab: TabId, with_window: bool) {
    receipts::settle((Kind::Tab, tab.into()), ResourceState::Closed, "");
    let Some((is_popup, closing, url)) =
        tab_state::read(tab, |it| (it.is_popup, it.closing, it.loading.url.clone()))
    else {
        return leases::release(tab);
    };
    if closing || is_popup {
        if !closing {
            popups::on_closed(tab);
        }
        return leases::release(tab);
    }
    let Some(home) = with_window.then(|| registry::update(|registry| registry.begin_return(tab))).flatten()
    else {
        return loans::lose(tab, "was closed");
    };
    leases::note_loss(tab, "was closed with the Agent Window, and is being restored for the person");
    let mark = registry::holder(tab).and_then(|session| registry::session(&session, Session::mark).ok());
    lost_tabs::add(mark.map(|mark| LostTab { url, home, mark, outlived_browser: false }));
    leases::release(tab);
}
