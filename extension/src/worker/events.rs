//! Handing each of the browser's events to whoever follows it.

use lendtab_core::tab::load_failures::LoadError;
use lendtab_core::tab::loading::{LoadEvent, OpenRequest};
use lendtab_core::tab::operations::TOP_FRAME;
use lendtab_core::tab::page_logs::Stage;
use lendtab_core::tab::undrawn::Stall;
use lendtab_protocol::commands::Phase;
use lendtab_protocol::{Dialog, TabId};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::spawn_local;

use super::{departures, inbox, panel_commands};
use crate::access::{gate, network};
use crate::act::gestures;
use crate::browser::capabilities::Capabilities;
use crate::browser::events::{Event, NavigationEvent, PageReport, RequestEvent};
use crate::browser::tabs::frames;
use crate::commands::person::{picking, recording};
use crate::page::mocks::{answering, offline};
use crate::page::screenshots::{capturer, live};
use crate::page::{key_shield, logs, overrides};
use crate::runtime::clock;
use crate::session::{devices, download_tracking, late_documents, leases, popups};
use crate::state::{masking, outbox, registry, tab_state};
use crate::user::{feed, interventions, menu, panel, popup};

#[wasm_bindgen]
pub fn on_event(json: &str) {
    match lendtab_core::json::parse(json) {
        Ok(event) => handle(event),
        Err(cause) => outbox::log(format!("unreadable browser event ({:?})", cause.classify())),
    }
}

fn handle(event: Event) {
    match event {
        Event::HostConnected => outbox::open(),
        Event::HostMessage(json) => inbox::on_message(&json),
        Event::HostDisconnected(cause) => inbox::on_disconnected(&cause),

        Event::PanelOpened => {
            panel::refresh();
            feed::show();
            spawn_local(live::extend_to_agreed_tabs());
        }
        Event::ShortcutInBareWindow => spawn_local(async { _ = popup::open().await }),
        Event::Intent(intent) => panel_commands::on_intent(intent),
        Event::MenuClicked(item, tab, frame, url) => panel_commands::on_menu_clicked(item, tab, frame, &url),
        Event::NotificationClicked(id, button) => panel_commands::on_notification_clicked(&id, button),

        Event::PermissionsChanged => {
            menu::list();
            spawn_local(live::stop_unless_permitted());
        }
        Event::StreamEnded(tab) => live::on_stream_ended(tab),
        Event::Logged(tab, from, _) if gate::hides_report(tab, from.is_top, &from.url) => {}
        Event::Logged(tab, from, batch) => logs::on_batch(tab, &batch, from.is_left),
        Event::PageReport(tab, frame, report) => on_report(tab, frame, report),
        Event::RequestHeld(tab, ticket, request) => answering::on_held_request(tab, ticket, &request),
        Event::Download(event) => download_tracking::on_event(event),

        Event::TabOpened(opener, tab, url) => popups::on_opened(opener, tab, url),
        Event::TabReplaced(old, new) => leases::on_replaced(old, new),
        Event::TabAttached(tab, window) => departures::on_attached(tab, window),
        Event::TabActivated(window) => capturer::on_tab_activated(window),
        Event::TabStopped(tab) => on_load(tab, TOP_FRAME, LoadEvent::Stopped),
        Event::TabRemoved(tab, with_window) => {
            departures::on_removed(tab, with_window);
            masking::forget_tab(tab);
            frames::forget(tab);
            late_documents::forget(tab);
            offline::follow(tab);
        }
        Event::WindowRemoved(window) => {
            capturer::on_window_removed(window);
            picking::on_window_removed(window);
            registry::update(|registry| registry.window_closed(window));
        }

        Event::NavigationStarted(at) => {
            offline::follow(at.tab_id);
            spawn_local(network::bind_workers_of(at.tab_id, &at.url));
            on_load(at.tab_id, at.frame_id, LoadEvent::Started { url: at.url });
        }
        Event::NavigationCommitted(at) => {
            spawn_local(network::bind_workers_of(at.tab_id, &at.url));
            on_new_address(&at, true);
            if at.frame_id == TOP_FRAME && registry::is_leased(at.tab_id) {
                on_new_page(&at);
            }
            leases::on_new_document(at.tab_id, at.frame_id);
            answering::on_new_document(at.tab_id, at.frame_id, &at.url);
            offline::follow(at.tab_id);
        }
        Event::UrlChanged(at) => on_new_address(&at, false),
        Event::NavigationFailed(at) => {
            frames::outdate(at.tab_id);
            if at.frame_id == TOP_FRAME && at.error() != LoadError::Aborted {
                logs::on_new_page(&at);
            }
            if at.frame_id == TOP_FRAME && at.is_error_page {
                tab_state::update(at.tab_id, |tab| tab.loading.reopen());
            }
            let error = if offline::is_offline(at.tab_id) { at.error().while_offline() } else { at.error() };
            on_load(at.tab_id, at.frame_id, LoadEvent::Failed { error, url: at.url })
        }
        Event::DocumentParsed(at) => {
            on_load(at.tab_id, at.frame_id, LoadEvent::Reached(Phase::DomContentLoaded))
        }
        Event::DocumentLoaded(at) => on_load(at.tab_id, at.frame_id, LoadEvent::Reached(Phase::Load)),

        Event::RequestBegun(request) => on_request(&request, Stage::Begun),
        Event::RequestSent(request) => on_request(&request, Stage::Sent),
        Event::RequestChallenged(request) => on_challenge(&request),
        Event::RequestHeard(request) => on_request(&request, Stage::Heard),
        Event::RequestAnswered(request) => on_request(&request, Stage::Answered),
        Event::RequestRedirected(request) => on_request(&request, Stage::Redirected),
        Event::RequestEnded(request) => on_request(&request, Stage::Ended),
        Event::RequestFailed(request) => on_request(&request, Stage::Failed),
    }
}

fn on_report(tab: TabId, frame: i32, report: PageReport) {
    match report {
        PageReport::Mode(mode) if frame == TOP_FRAME => _ = tab_state::update(tab, |it| it.page = Some(mode)),
        PageReport::Mode(_) => {}
        PageReport::Tools(count) => _ = tab_state::update(tab, |it| it.tool_news.count = count),
        PageReport::Stalled(Stall::VideoFrames) if Capabilities::get().hidden_video => {}
        PageReport::Stalled(stall) => _ = tab_state::update(tab, |it| it.stalls.record(stall)),
        PageReport::Dialog(dialog) if gate::hides_report(tab, frame == TOP_FRAME, &dialog.url) => {}
        PageReport::Dialog(dialog) => {
            _ = tab_state::update(tab, |it| it.dialogs.record(Dialog { tab_id: tab, ..dialog }))
        }
        PageReport::Blocked(blocked) => _ = tab_state::update(tab, |it| it.dialogs.blocked = blocked),
        PageReport::Gesture(caller, call) => gestures::on_call(tab, frame, &caller, call),
        PageReport::Popup(url) => popups::on_blocked(tab, &url),
        PageReport::ForeignSheets(urls) => spawn_local(overrides::supply_sheets(tab, frame, urls)),
        PageReport::Pick(report) => picking::on_report(tab, frame, report),
        PageReport::Input => interventions::on_input(tab),
        PageReport::Shielded(how) => key_shield::on_interruption(tab, how),
        PageReport::Did(input) => recording::on_input(tab, frame, &input),
    }
}

fn on_new_page(at: &NavigationEvent) {
    logs::on_new_page(at);
    devices::viewport::on_new_page(at.tab_id);
    if at.is_revisit() {
        frames::forget(at.tab_id);
        spawn_local(leases::on_revisit(at.tab_id));
    } else {
        frames::note_fresh_page(at.tab_id, at.document_id.clone());
    }
}

fn on_new_address(at: &NavigationEvent, is_new_document: bool) {
    frames::outdate(at.tab_id);
    let url = at.url.clone();
    on_load(
        at.tab_id,
        at.frame_id,
        if is_new_document { LoadEvent::Committed { url } } else { LoadEvent::Moved { url } },
    );
    if let Some(cause) = at.cause(is_new_document).filter(|_| at.frame_id == TOP_FRAME) {
        recording::on_navigated(at.tab_id, &at.url, cause);
    }
}

fn on_load(tab: TabId, frame: i32, event: LoadEvent) {
    late_documents::on_load(tab, frame, &event);
    tab_state::update(tab, |tab| {
        if frame != TOP_FRAME {
            return tab.loading.apply_in_frame(frame, &event, clock::now());
        }
        tab.logs.follow(&event, clock::now());
        tab.loading.apply(event, clock::now())
    });
}

/// The page's own request does not wait for a password: its load fails, and says why.
fn on_challenge(request: &RequestEvent) {
    if !request.is_for_page() && !request.is_socket() {
        tab_state::update(request.tab_id, |tab| tab.loading.set_challenged(&request.request_id, true));
    }
}

fn on_request(request: &RequestEvent, stage: Stage) {
    logs::on_request(request, stage);
    // No page is waited for because of a socket.
    if request.is_socket() || matches!(stage, Stage::Begun | Stage::Heard) {
        return;
    }
    let (id, now) = (&request.request_id, clock::now());
    tab_state::update(request.tab_id, |tab| match stage {
        Stage::Sent => {
            let open = OpenRequest { kind: request.kind.clone(), started_at_ms: now };
            tab.loading.request_started(id.clone(), open);
            // Firefox tells of a stream's answer only with its first event.
            tab.loading.note_content_type(id, &request.accept);
        }
        Stage::Answered if request.is_for_page() => tab.loading.status = request.status_code,
        Stage::Redirected if request.is_for_page() => tab.loading.asked_for.clone_from(&request.redirect_url),
        Stage::Answered | Stage::Redirected => {
            tab.loading.set_challenged(id, false);
            tab.loading.note_content_type(id, &request.content_type);
        }
        _ => tab.loading.request_ended(id, now),
    });
}
