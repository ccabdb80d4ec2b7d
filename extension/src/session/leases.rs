//! What begins and ends with a lease, whichever way the tab came.

use lendtab_core::tab::loading::Loading;
use lendtab_core::tab::operations::{self, TOP_FRAME};
use lendtab_core::view::CaptureRequest;
use lendtab_protocol::{Result, TabId};
use wasm_bindgen_futures::spawn_local;

use super::devices::placeholder;
use super::{journal, late_documents};
use crate::access::network;
use crate::browser::events::watch_requests;
use crate::browser::tabs::{self, Tab, frames};
use crate::page::mocks::{answering, offline};
use crate::page::screenshots::live;
use crate::page::{hooks, key_shield, overrides, presence, probe};
use crate::state::{masking, pending_notices, registry, tab_state};

/// Starts following a tab that has just been leased. Once the future is done, its next document is hooked early.
pub fn follow(tab: &Tab) -> impl Future<Output = ()> + use<> {
    tab_state::begin(tab.id, Loading::at(tab.url.clone(), tab.is_loaded()));
    frames::forget(tab.id);
    watch_requests(tab.id, true);
    tabs::set_discardable(tab.id, false);
    on_new_document(tab.id, TOP_FRAME);
    spawn_local(network::bind_workers_of(tab.id, &tab.url));
    network::update_soon();
    answering::follow_lease(tab.id);
    hooks::mark(tab.id, None)
}

/// Leases a tab as the session's own.
pub fn adopt(session: &str, tab: &Tab) -> Result<impl Future<Output = ()> + use<>> {
    registry::update(|registry| registry.adopt(session, tab.id))?;
    Ok(follow(tab))
}

/// Puts a tab under the limits of the one that opened it. Once the future is done, its next document knows of them.
pub fn inherit_terms(opener: TabId, tab: TabId) -> impl Future<Output = ()> + use<> {
    registry::update(|registry| registry.inherit_terms(opener, tab));
    answering::follow_lease(tab);
    hooks::mark(tab, None)
}

/// Gives a leased tab's new document the probe, and tells it what is in force in the tab.
pub fn on_new_document(tab: TabId, frame: i32) {
    let Some(session) = registry::holder(tab) else { return };
    tab_state::update(tab, |tab| {
        (tab.shown.frameless, tab.shown.light) = (false, false);
        if frame == TOP_FRAME {
            (tab.page, tab.dialogs.blocked) = (None, false);
            tab.awaiting_probe.clear();
            (tab.stalls, tab.kept, tab.tool_news.count, tab.told_of_mocks) = Default::default();
        }
        tab.awaiting_probe.insert(frame);
    });
    spawn_local(async move {
        probe::inject(tab, frame, &session).await;
        // A read must not come before the styles that the hooks cannot reach have been seen to.
        let restyles = !overrides::of(tab).media().is_empty();
        if restyles {
            overrides::tell_frame(tab, frame).await;
        }
        tab_state::update(tab, |tab| tab.awaiting_probe.remove(&frame));
        presence::tell_frame(tab, frame).await;
        key_shield::tell_frame(tab, frame, &session).await;
        record_person(tab, frame).await;
        if !restyles {
            overrides::tell_frame(tab, frame).await;
        }
    });
}

/// Does the same for the frames of a page that may have come back from the cache, of which the browser says nothing.
pub async fn on_revisit(tab: TabId) {
    for frame in frames::list(tab).await.into_iter().flatten().filter(|it| it.frame_id != TOP_FRAME) {
        spawn_local(network::bind_workers_of(tab, &frame.url));
        on_new_document(tab, frame.frame_id);
        answering::on_new_document(tab, frame.frame_id, &frame.url);
    }
}

/// Has a document report what the person does, if its session is recording.
pub async fn record_person(tab: TabId, frame: i32) {
    let Some(session) = registry::holder(tab).filter(|session| journal::is_recording(session)) else {
        return;
    };
    let message = operations::START_RECORDING.message(&CaptureRequest::default());
    probe::tell(tab, frame, &session, &message).await;
    // A lent tab comes with its frames, as does a page from the back/forward cache.
    if frame == TOP_FRAME {
        probe::tell_all_frames(tab, &session, message).await;
    }
}

/// Ends the lease on `tab`, if there is one, and takes our code out of its pages.
pub fn release(tab: TabId) {
    let Some(lease) = registry::is_leased(tab).then(|| registry::update(|it| it.release(tab))).flatten()
    else {
        return;
    };
    let loading = tab_state::read(tab, |known| known.loading.frames_awaiting_documents());
    if let Some(known) = tab_state::end(tab) {
        masking::outlast_lease(&lease, &known.secrets.fields);
    }
    watch_requests(tab, false);
    late_documents::expect(tab, loading.unwrap_or_default(), hooks::unmark(tab));
    live::stop(tab);
    offline::release(tab);
    overrides::undo(tab);
    if lease.device_window.is_some() {
        spawn_local(placeholder::remove_spare());
    }
    answering::follow_lease(tab);
    network::update_soon();
    spawn_local(probe::withdraw(tab));
    tabs::set_discardable(tab, lease.home.is_none_or(|home| home.auto_discardable));
}

/// The browser has put another tab in the place of one, as it does when it discards it.
pub fn on_replaced(old: TabId, new: TabId) {
    if tab_state::end(old).is_some() {
        watch_requests(old, false);
        drop(hooks::unmark(old));
        registry::update(|registry| registry.rename_tab(old, new));
        drop(follow(&Tab::with_id(new)));
    }
}

/// Has the session's next result say that it no longer holds `tab`. `how` finishes the sentence "tab N …".
pub fn note_loss(tab: TabId, how: &str) {
    if let Some((session, loss)) = registry::update(|registry| registry.note_loss(tab, how)) {
        pending_notices::note(&session, loss);
    }
}
