//! What is known of each leased tab. It ends with the lease, and all of it can be lost without harm.

use std::collections::{BTreeMap, BTreeSet};

use lendtab_core::gestures::Gestures;
use lendtab_core::inspection::scripts::Scripts;
use lendtab_core::page_tools::ToolNews;
use lendtab_core::secrets::KnownSecrets;
use lendtab_core::tab::dialogs::DialogLog;
use lendtab_core::tab::loading::{Loading, Mark};
use lendtab_core::tab::operations::TOP_FRAME;
use lendtab_core::tab::page_logs::PageLogs;
use lendtab_core::tab::shown::Shown;
use lendtab_core::tab::undrawn::Stalls;
use lendtab_core::user::focus::PageMode;
use lendtab_core::view::{Kept, Label, MAX_KEPT_NODES};
use lendtab_protocol::commands::QueueInfo;
use lendtab_protocol::{RefId, TabId};

use crate::runtime::clock;
use crate::runtime::watch::watched;

#[derive(Default)]
pub struct TabState {
    pub loading: Loading,
    pub times: QueueInfo,
    /// Where navigation stood before the last action, until `wait-for-navigation` uses it.
    pub before_action: Option<Mark>,
    pub shown: Shown,
    pub kept: Kept,
    pub logs: PageLogs,
    pub scripts: Scripts,
    pub dialogs: DialogLog,
    pub gestures: Gestures,
    pub secrets: TabSecrets,
    pub highlights: TabHighlights,
    /// When it was last sent a file, in a browser that lists no download before it has a place.
    pub attachment_at_ms: u64,
    pub popups: TabPopups,
    pub page: Option<PageMode>,
    /// The frames whose new document is still being given the probe.
    pub awaiting_probe: BTreeSet<i32>,
    /// When the person last used mouse or keyboard in it.
    pub person_input_at_ms: u64,
    /// Whether another tab of the session opened it.
    pub is_popup: bool,
    pub stalls: Stalls,
    /// While a list is being scrolled through: the rows so far, and how many there seem to be.
    pub swept_rows: Option<(usize, Option<usize>)>,
    /// Its session has asked for it to close.
    pub closing: bool,
    /// Whether the person has it captured, so that it runs while hidden.
    pub live: bool,
    /// Its session keeps its tabs live, and this one has been tried.
    pub tried_live: bool,
    /// The hosts of its page and frames, whose workers the site rules bind.
    pub hosts: BTreeSet<String>,
    /// The frame that the pointer was last in.
    pub pointer_frame: Option<i32>,
    pub tool_news: ToolNews,
    /// Why mocks miss this page, once a result has said so.
    pub told_of_mocks: Option<&'static str>,
}

impl TabState {
    /// Whether its page is small, or will most likely send only its changes.
    pub fn is_quick_to_capture(&self) -> bool {
        self.shown.light || self.kept.id(TOP_FRAME).is_some()
    }
}

/// What its pages have held since the lease began. Logs outlive the page that wrote them.
#[derive(Default)]
pub struct TabSecrets {
    pub fields: KnownSecrets,
    pub stored: KnownSecrets,
}

/// What it shows for the person's eyes only.
#[derive(Default)]
pub struct TabHighlights {
    /// Each frame, with a ref in it.
    pub drawn: Vec<(i32, RefId)>,
    /// How many screenshots need them away.
    pub hidden_for: u32,
}

#[derive(Default)]
pub struct TabPopups {
    /// How many commands may have it open popups: the one that is running, and any that has just ended.
    pub actions: u32,
    /// The running command's grant is still on its way.
    pub awaits_grant: bool,
    pub granted_origin: Option<String>,
    /// Tabs that it opened, until a result reports them.
    pub opened: Vec<TabId>,
    /// Blocked popups for which a tab is still being opened.
    pub opening: u32,
    /// Popups whose grab of focus is still to be undone.
    pub focus_grabs: u32,
}

watched! {
    static TABS: BTreeMap<TabId, TabState>;
}

pub fn begin(tab: TabId, loading: Loading) {
    let logs = PageLogs::beginning_at(clock::now());
    TABS.update(|tabs| tabs.insert(tab, TabState { loading, logs, ..Default::default() }));
}

pub fn end(tab: TabId) -> Option<TabState> {
    TABS.update(|tabs| tabs.remove(&tab))
}

pub fn read<T>(tab: TabId, read: impl FnOnce(&TabState) -> T) -> Option<T> {
    TABS.read(|tabs| tabs.get(&tab).map(read))
}

pub fn read_all<T>(read: impl FnOnce(&BTreeMap<TabId, TabState>) -> T) -> T {
    TABS.read(read)
}

pub fn update<T>(tab: TabId, change: impl FnOnce(&mut TabState) -> T) -> Option<T> {
    TABS.update(|tabs| tabs.get_mut(&tab).map(change))
}

/// Drops the kept captures of other tabs until all are within their limit.
pub fn bound_kept(latest: TabId) {
    let total = |tabs: &BTreeMap<TabId, TabState>| tabs.values().map(|tab| tab.kept.nodes()).sum::<usize>();
    TABS.update(|tabs| {
        let mut others: Vec<_> = tabs.keys().copied().filter(|&tab| tab != latest).collect();
        while total(tabs) > MAX_KEPT_NODES {
            tabs.entry(others.pop().unwrap_or(latest)).and_modify(|tab| tab.kept = Kept::default());
        }
    });
}

pub fn url(tab: TabId) -> Option<String> {
    read(tab, |tab| tab.loading.url.clone())
}

/// What a ref stood for when the session last saw it.
pub fn label(tab: TabId, reference: RefId) -> Option<Label> {
    read(tab, |tab| tab.shown.label(reference))?
}
