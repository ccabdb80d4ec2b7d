//! What the browser tells the worker. `static/worker.js` names each event.

use lendtab_core::tab::loading::{LoadEvent, OpenRequest};
use lendtab_core::user::focus::{Interruption, PageMode};
use lendtab_core::user::panel::Intent;
use lendtab_protocol::commands::Phase;
use lendtab_protocol::{Dialog, TabId, WindowId};
use serde::Deserialize;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::spawn_local;

use crate::files::downloads;
use crate::probe::TOP_FRAME;
use crate::state::{self, TabState};
use crate::{
    clock, controls, feed, guard, host_link, key_shield, leases, live, oversight, popups, prompts, readiness,
    recording, records,
};

#[derive(Deserialize)]
enum Event {
    HostConnected,
    HostMessage(String),
    HostDisconnected(String),

    PanelOpened,
    Intent(Intent),
    StreamEnded(TabId),
    /// With whether a top page sent it, and the sender's URL.
    Recorded(TabId, (bool, String), String),
    NotificationClicked(String, u8),
    MenuClicked(String, TabId, String),

    PageReport(TabId, i32, PageReport),

    TabOpened(TabId, TabId, String),
    TabReplaced(TabId, TabId),
    TabAttached(TabId, WindowId),
    TabActivated(WindowId),
    TabStopped(TabId),
    /// With whether its whole window is closing.
    TabRemoved(TabId, bool),
    WindowRemoved(WindowId),

    Download(downloads::Event),

    NavigationStarted(Navigation),
    NavigationCommitted(Navigation),
    NavigationFailed(Navigation),
    DocumentParsed(Navigation),
    DocumentLoaded(Navigation),
    UrlChanged(Navigation),

    RequestStarted(Request),
    RequestAnswered(Request),
    RequestRedirected(Request),
    RequestEnded(Request),
    RequestFailed(Request),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Navigation {
    tab_id: TabId,
    frame_id: i32,
    url: String,
    #[serde(default)]
    error: String,
    #[serde(default)]
    transition_type: String,
    #[serde(default)]
    transition_qualifiers: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Request {
    tab_id: TabId,
    request_id: String,
    #[serde(rename = "type")]
    kind: String,
    status_code: Option<u16>,
    redirect_url: Option<String>,
    #[serde(flatten)]
    traffic: records::Traffic,
}

impl Request {
    fn log(self) {
        self.traffic.record(self.tab_id, &self.kind, self.status_code);
    }

    fn end(&self) {
        state::update_tab(self.tab_id, |tab| tab.loading.request_ended(&self.request_id, clock::now()));
    }
}

/// What a probe says unasked.
#[derive(Deserialize)]
enum PageReport {
    Mode(PageMode),
    Dialog(Dialog),
    /// Whether a dialog that was left to the person is open.
    Blocked(bool),
    /// The person used mouse or keyboard.
    Input,
    /// The same, while the key shield was up.
    Shielded(Interruption),
    /// What they did during a recording, as the JSON of a `Access`.
    Did(String),
}

impl PageReport {
    fn record(self, id: TabId, frame: i32, tab: &mut TabState) {
        match self {
            Self::Mode(mode) if frame == TOP_FRAME => tab.page = Some(mode),
            Self::Mode(_) | Self::Input | Self::Shielded(_) | Self::Did(_) => {}
            Self::Dialog(dialog) => tab.dialogs.record(Dialog { tab_id: id, ..dialog }),
            Self::Blocked(blocked) => tab.dialogs.blocked = blocked,
        }
    }
}

#[wasm_bindgen]
pub fn on_event(json: &str) {
    match lendtab_core::json::parse(json) {
        Ok(event) => handle(event),
        Err(cause) => host_link::log(format!("unreadable browser event ({:?})", cause.classify())),
    }
}

fn handle(event: Event) {
    match event {
        Event::HostConnected => host_link::on_connected(),
        Event::HostMessage(json) => host_link::on_message(&json),
        Event::HostDisconnected(cause) => host_link::on_disconnected(&cause),

        Event::PanelOpened => {
            prompts::refresh_panels();
            feed::show();
        }
        Event::MenuClicked(session, tab, url) => controls::on_menu_clicked(session, tab, &url),
        Event::Intent(intent) => prompts::on_intent(intent),
        Event::StreamEnded(tab) => live::on_stream_ended(tab),
        Event::Recorded(tab, (is_top, url), _) if guard::hides_report(tab, is_top, &url) => {}
        Event::PageReport(tab, frame, PageReport::Dialog(dialog))
            if guard::hides_report(tab, frame == TOP_FRAME, &dialog.url) => {}
        Event::Recorded(tab, _, batch) => records::on_batch(tab, &batch),
        Event::NotificationClicked(id, button) => prompts::on_notification_clicked(&id, button),

        Event::PageReport(tab, _, PageReport::Input) => oversight::on_input(tab),
        Event::PageReport(tab, _, PageReport::Shielded(how)) => key_shield::on_interruption(tab, how),
        Event::PageReport(tab, frame, PageReport::Did(deed)) => recording::on_deed(tab, frame, &deed),
        Event::PageReport(tab, frame, report) => {
            _ = state::update_tab(tab, |state| report.record(tab, frame, state))
        }

        Event::TabOpened(opener, tab, url) => popups::on_opened(opener, tab, url),
        Event::TabReplaced(old, new) => leases::on_replaced(old, new),
        Event::TabAttached(tab, window) => leases::on_attached(tab, window),
        Event::TabActivated(window) => {
            state::update(|state| *state.activations.entry(window).or_default() += 1)
        }
        Event::TabStopped(tab) => load_event(tab, LoadEvent::Stopped),
        Event::TabRemoved(tab, with_window) => {
            leases::on_removed(tab, with_window);
            state::update(|state| state.former_secrets.remove(&tab));
        }
        Event::WindowRemoved(window) => {
            state::update(|state| (state.activations.remove(&window), state.flashed_at_ms.remove(&window)));
            state::update_registry(|registry| registry.window_closed(window));
        }

        Event::Download(event) => downloads::on_event(event),

        Event::NavigationStarted(at) => {
            spawn_local(guard::network::bind_workers_of(at.tab_id, &at.url));
            at.apply(|url, _| LoadEvent::Started { url })
        }
        Event::NavigationCommitted(at) => {
            let (tab, frame) = (at.tab_id, at.frame_id);
            spawn_local(guard::network::bind_workers_of(tab, &at.url));
            at.arrive(|url| LoadEvent::Committed { url }, true);
            readiness::on_new_document(tab, frame);
        }
        Event::NavigationFailed(at) => at.apply(|url, error| LoadEvent::Failed { url, error }),
        Event::DocumentParsed(at) => at.apply(|_, _| LoadEvent::Reached(Phase::DomContentLoaded)),
        Event::DocumentLoaded(at) => at.apply(|_, _| LoadEvent::Reached(Phase::Load)),
        Event::UrlChanged(at) => at.arrive(|url| LoadEvent::Moved { url }, false),

        Event::RequestStarted(Request { tab_id, request_id, kind, .. }) => {
            let request = OpenRequest { kind, started_at_ms: clock::now() };
            state::update_tab(tab_id, |tab| tab.loading.request_started(request_id, request));
        }
        Event::RequestAnswered(request) if request.kind == "main_frame" => {
            state::update_tab(request.tab_id, |tab| tab.loading.status = request.status_code);
            request.log();
        }
        Event::RequestRedirected(request) if request.kind == "main_frame" => {
            state::update_tab(request.tab_id, |tab| tab.loading.asked_for.clone_from(&request.redirect_url));
            request.log();
        }
        Event::RequestAnswered(request) | Event::RequestRedirected(request) => request.log(),
        Event::RequestEnded(request) => request.end(),
        Event::RequestFailed(request) => {
            request.end();
            request.log();
        }
    }
}

impl Navigation {
    /// [`Self::apply`] for a new address, which a recording wants too.
    fn arrive(self, event: fn(String) -> LoadEvent, is_new_document: bool) {
        if self.frame_id == TOP_FRAME {
            load_event(self.tab_id, event(self.url.clone()));
            // A script's change of address inherits the kind of the load before it.
            let kind = is_new_document.then_some(&self.transition_type);
            let how: Vec<_> = self.transition_qualifiers.iter().chain(kind).map(String::as_str).collect();
            if is_new_document || how.contains(&"forward_back") {
                recording::on_navigated(self.tab_id, &self.url, &how);
            }
        } else {
            self.apply(|url, _| event(url));
        }
    }

    fn apply(self, event: impl FnOnce(String, String) -> LoadEvent) {
        let event = event(self.url, self.error);
        if self.frame_id == TOP_FRAME {
            return load_event(self.tab_id, event);
        }
        state::update_tab(self.tab_id, |tab| tab.loading.apply_in_frame(self.frame_id, &event, clock::now()));
    }
}

fn load_event(tab: TabId, event: LoadEvent) {
    state::update_tab(tab, |tab| {
        tab.logs.follow(&event);
        tab.loading.apply(event, clock::now())
    });
}
