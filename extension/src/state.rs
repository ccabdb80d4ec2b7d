//! The worker's memory, and waiting for it to change.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::task::{Poll, Waker};

use lendtab_core::access::popup_grants::PopupGrants;
use lendtab_core::files::download_attribution::Attribution;
use lendtab_core::input::step::Clipping;
use lendtab_core::secrets::Known;
use lendtab_core::session::idempotency::IdempotencyKeys;
use lendtab_core::session::registry::Registry;
use lendtab_core::session::stored_leases::LostTab;
use lendtab_core::tab::dialogs::DialogLog;
use lendtab_core::tab::emulation::Overrides;
use lendtab_core::tab::loading::{Loading, Mark};
use lendtab_core::tab::page_logs::PageLogs;
use lendtab_core::tab::queue::TabQueues;
use lendtab_core::user::consent::Consent;
use lendtab_core::user::feed::Feed;
use lendtab_core::user::focus::PageMode;
use lendtab_core::user::help::{HelpAnswer, HelpId, HelpPrompt};
use lendtab_core::user::interventions::Interventions;
use lendtab_core::user::pause::Pauses;
use lendtab_core::user::settings::Settings;
use lendtab_protocol::commands::QueueInfo;
use lendtab_protocol::wire::Outcome;
use lendtab_protocol::{Notices, Result, TabId, WindowId};
use serde::Deserialize;
use serde_json::json;

use crate::chrome;
use crate::files::Transfer;
use crate::highlights::Rings;
use crate::idle::Activity;
use crate::key_shield::Shield;
use crate::look::Seen;

#[derive(Default)]
pub struct State {
    /// Change it through [`update_registry`], which also stores it.
    pub registry: Registry,
    /// Change them through [`crate::settings::change`].
    pub settings: Settings,
    pub consent: Consent,
    /// Requests for help, each with its answer once given.
    pub help: BTreeMap<HelpId, (HelpPrompt, Option<HelpAnswer>)>,
    /// Change them through [`crate::oversight::change_pauses`], which also stores them.
    pub pauses: Pauses,
    /// Change them through [`crate::oversight::record`], which also stores them.
    pub interventions: Interventions,
    pub feed: Feed,
    /// The `--once` keys. [`crate::attempts`] stores them.
    pub attempts: IdempotencyKeys,
    pub queues: TabQueues,
    /// One entry for each leased tab.
    pub tabs: BTreeMap<TabId, TabState>,
    /// Calls that run on without a client, by what they ask, with the outcome once there is one.
    pub lingering: BTreeMap<String, Option<Outcome>>,
    /// The secrets of open tabs whose lease has ended.
    pub former_secrets: BTreeMap<TabId, Known>,
    /// Borrowed tabs that went down with their window, until they are back.
    pub lost_tabs: Vec<LostTab>,
    pub opening_window: bool,
    pub tabs_moving: u32,
    pub flashed_at_ms: BTreeMap<WindowId, u64>,
    /// The calls that someone still waits for.
    pub calls: BTreeSet<u64>,
    /// How often each window has changed its active tab.
    pub activations: BTreeMap<WindowId, u64>,
    /// What each session has copied.
    pub clipboards: BTreeMap<String, Clipping>,
    /// When the last two captures were taken.
    pub captures_at_ms: [u64; 2],
    /// The windows in which a screenshot is being taken.
    pub cameras: BTreeSet<WindowId>,
    /// Change them through [`crate::overrides::change`], which also stores them.
    pub overrides: BTreeMap<TabId, Overrides>,
    /// The window that had focus before one of ours took it; none for another application.
    pub focus_owed_to: Option<WindowId>,
    /// The windows that have the keyboard without the person having given it.
    pub shields: BTreeMap<WindowId, Shield>,
    pub notification_left_at_ms: u64,
    pub permits: PopupGrants,
    /// For each session, what its next result must tell.
    pub untold: BTreeMap<String, Notices>,
    pub downloads: Attribution,
    /// By session and the client's own id.
    pub transfers: BTreeMap<(String, String), Transfer>,
    pub activity: BTreeMap<String, Activity>,
    pub instance_id: String,
    pub connected_at_ms: u64,
    /// Whether `bsk browser launch` started this browser.
    pub launched: bool,
    /// Why the host cannot be reached, in words for the person.
    pub trouble: Option<String>,
}

/// What is known of a leased tab. All of it can be lost without harm.
#[derive(Default)]
pub struct TabState {
    pub loading: Loading,
    pub times: QueueInfo,
    /// Where navigation stood before the last action, until `wait-for-navigation` uses it.
    pub before_action: Option<Mark>,
    /// Tabs that this one opened, until a result reports them.
    pub opened: Vec<TabId>,
    pub seen: Seen,
    pub rings: Rings,
    /// When the person last used mouse or keyboard in it.
    pub person_input_at_ms: u64,
    pub secrets: crate::secrets::TabSecrets,
    pub dialogs: DialogLog,
    pub page: Option<PageMode>,
    /// The frames whose new document is still being given the probe.
    pub awaiting_probe: BTreeSet<i32>,
    /// Whether another tab of the session opened it.
    pub is_popup: bool,
    /// The agent has been told the ways out of a partial rung.
    pub told_partial: bool,
    /// Its session has asked for it to close.
    pub closing: bool,
    /// Whether the person has it captured, so that it runs while hidden.
    pub live: bool,
    pub logs: PageLogs,
    /// How many commands may have it open popups: the one that is running, and any that has just ended.
    pub actions: u32,
    /// The running command's site permissions are still on their way.
    pub awaits_permissions: bool,
    /// The origin that has been granted them.
    pub permitted_origin: Option<String>,
    /// The hosts of its page and frames, whose workers the site rules bind.
    pub hosts: BTreeSet<String>,
    /// Popups whose grab of focus is still to be undone.
    pub focus_grabs: u32,
    /// The frame that the pointer was last in.
    pub pointer_frame: Option<i32>,
}

thread_local! {
    static STATE: RefCell<State> = RefCell::default();
    static WAITERS: RefCell<Vec<Waker>> = RefCell::default();
}

pub fn read<T>(look: impl FnOnce(&State) -> T) -> T {
    STATE.with_borrow(look)
}

pub fn update<T>(change: impl FnOnce(&mut State) -> T) -> T {
    let output = STATE.with_borrow_mut(change);
    // Waking the task that panicked would panic again, and take our successor down.
    if !chrome::bridge::is_retired() {
        WAITERS.take().into_iter().for_each(Waker::wake);
    }
    output
}

/// Changes what is known of `tab`, if it is leased.
pub fn update_tab<T>(tab: TabId, change: impl FnOnce(&mut TabState) -> T) -> Option<T> {
    update(|state| state.tabs.get_mut(&tab).map(change))
}

/// Changes the registry and stores it, so that a restarted worker finds it.
pub fn update_registry<T>(change: impl FnOnce(&mut Registry) -> T) -> T {
    let output = update(|state| change(&mut state.registry));
    chrome::send("storage.session.set", read(|state| json!([{ "registry": state.registry }])));
    output
}

/// [`update_registry`], for a change that depends on the settings.
pub fn update_with_settings(change: impl FnOnce(&mut Registry, &Settings)) {
    let settings = read(|state| state.settings.clone());
    update_registry(|registry| change(registry, &settings));
}

/// Chrome empties `storage.session` when the extension is updated, so this format never meets another release.
pub async fn restore_registry() -> Result<()> {
    #[derive(Deserialize)]
    struct Stored {
        #[serde(default)]
        registry: Registry,
    }
    let stored: Stored = chrome::call("storage.session.get", json!(["registry"])).await?;
    update(|state| state.registry = stored.registry);
    Ok(())
}

/// Waits until `check` gives a value. It runs again after every [`update`].
pub async fn until<T>(mut check: impl FnMut(&State) -> Option<T>) -> T {
    std::future::poll_fn(|context| match read(&mut check) {
        Some(output) => Poll::Ready(output),
        None => {
            WAITERS.with_borrow_mut(|waiters| {
                if !waiters.iter().any(|waiter| waiter.will_wake(context.waker())) {
                    waiters.push(context.waker().clone());
                }
            });
            Poll::Pending
        }
    })
    .await
}
