//! Following the downloads that leased tabs start, and reporting them.

use lendtab_core::address::BLANK;
use lendtab_core::files::download_attribution::{Appearance, Attribution, Claim, Lead, Sign};
use lendtab_core::files::item::Item;
use lendtab_core::session::receipt::Kind;
use lendtab_protocol::commands::{Acted, DownloadInfo, DownloadState};
use lendtab_protocol::{Reason, Result, TabId};
use serde::Deserialize;
use serde_json::json;
use wasm_bindgen_futures::spawn_local;

use crate::context::OnTab;
use crate::state::{self, State};
use crate::{agent_window, chrome, clock, receipts};

pub const POLL_MS: u64 = 25;
/// The longest that a result waits to learn of a download, and again to learn its name and size.
const REPORT_TIMEOUT_MS: u64 = 1500;
/// Kept back from a command's deadline, so that waiting for a download never fails it.
const DEADLINE_MARGIN_MS: u64 = 250;

/// From `static/bridge-downloads.js`.
#[derive(Deserialize)]
pub enum Event {
    Lead(TabId, Sign, String, String),
    Opened(TabId, TabId),
    Appeared(i32, String, String),
}

pub fn on_event(event: Event) {
    let at_ms = clock::now();
    let claim = state::update(|State { downloads, registry, .. }| {
        downloads.retain(|claim| registry.session(&claim.session).is_ok());
        match event {
            Event::Lead(tab, sign, url, naming) => {
                let session = registry.lease(tab)?.session.clone();
                downloads.lead(Lead { session, tab, sign, url, naming, at_ms })
            }
            Event::Appeared(id, url, final_url) => {
                downloads.appeared(Appearance { id, url, final_url, at_ms })
            }
            Event::Opened(opener, tab) => {
                downloads.opened(opener, tab, at_ms);
                None
            }
        }
    });
    if let Some(claim) = claim {
        spawn_local(enter_in_account(claim.clone()));
        spawn_local(close_blank_tab(claim));
    }
}

/// A download that may be the person's is none of the session's business.
async fn enter_in_account(Claim { session, id, sure_at_ms, .. }: Claim) {
    clock::sleep(sure_at_ms.saturating_sub(clock::now())).await;
    if state::read(|state| state.downloads.claim(&session, id).is_some_and(|claim| !claim.contested)) {
        receipts::enter(&session, |account| account.create((Kind::Download, id)));
    }
}

pub fn ledger<T>(change: impl FnOnce(&mut Attribution) -> T) -> T {
    state::update(|state| change(&mut state.downloads))
}

/// `None` once the download has been erased from the browser's list.
pub async fn item(id: i32) -> Result<Option<Item>> {
    Ok(chrome::call::<Vec<Item>>("downloads.search", json!([{ "id": id }])).await?.pop())
}

/// Whether a tab that another one opened has never shown a page.
fn is_blank_child(state: &State, tab: TabId) -> bool {
    let blank = state.tabs.get(&tab).is_some_and(|tab| ["", BLANK].contains(&tab.loading.url.as_str()));
    blank && state.downloads.opener_of(tab).is_some()
}

/// Closes a tab that was opened only to start a download.
async fn close_blank_tab(claim: Claim) {
    let is_blank = || state::read(|state| is_blank_child(state, claim.tab));
    if is_blank() {
        // Its closing is no news.
        state::update_tab(claim.tab, |tab| tab.is_popup = false);
    }
    // A download that has no place yet would go down with its tab.
    while is_blank() && item(claim.id).await.is_ok_and(|item| item.is_some_and(|item| item.is_unplaced())) {
        clock::sleep(POLL_MS).await;
    }
    if is_blank() {
        _ = agent_window::close_tab(&claim.session, claim.tab).await;
    }
}

impl OnTab {
    pub(super) fn downloads_since(&self, since_ms: u64) -> Vec<Claim> {
        state::read(|state| state.downloads.caused(&self.session, self.id, since_ms))
    }

    /// Whether a link, or a tab that this one has opened, may yet turn into a download.
    pub(super) fn expects_download(&self, since_ms: u64) -> bool {
        let claims = self.downloads_since(since_ms);
        state::read(|state| {
            let undecided = |&tab: &TabId| {
                let loading = state
                    .tabs
                    .get(&tab)
                    .is_some_and(|it| it.loading.is_pending() || it.loading.url.is_empty());
                tab != self.id
                    && is_blank_child(state, tab)
                    && (loading || claims.iter().any(|it| it.tab == tab))
            };
            state.downloads.expects(self.id, since_ms, clock::now())
                || state.downloads.family(self.id, since_ms).iter().any(undecided)
        })
    }

    fn patience_ends(&self) -> u64 {
        (clock::now() + REPORT_TIMEOUT_MS).min(self.call.deadline_ms.saturating_sub(DEADLINE_MARGIN_MS))
    }

    async fn await_downloads(&self, since_ms: u64) {
        let give_up_at = self.patience_ends();
        while self.expects_download(since_ms) && clock::now() < give_up_at {
            clock::sleep(POLL_MS).await;
        }
    }

    /// Lets the downloads of an action appear, and takes the tabs that they closed out of its report.
    pub async fn account_for_downloads(&self, report: &mut Acted, started_ms: u64) {
        ledger(|ledger| {
            report.new_tabs.iter().for_each(|it| ledger.opened(self.id, it.tab_id, clock::now()))
        });
        self.await_downloads(started_ms).await;
        let claims = self.downloads_since(started_ms);
        let is_gone = |tab| state::read(|state| is_blank_child(state, tab) || !state.tabs.contains_key(&tab));
        report
            .new_tabs
            .retain(|it| !(claims.iter().any(|claim| claim.tab == it.tab_id) && is_gone(it.tab_id)));
        report.changed |= !claims.is_empty();
    }

    /// Runs a command, and adds to its outcome the downloads of this tab that no result has shown yet.
    pub async fn reporting_downloads<T>(&self, command: impl Future<Output = Result<T>>) -> Result<T> {
        let started_ms = clock::now();
        match command.await {
            Ok(result) => {
                let downloads = self.unreported_downloads(started_ms).await;
                self.call.notices.borrow_mut().downloads = downloads;
                Ok(result)
            }
            Err(error) if error.reason == Reason::NavigationFailed => {
                self.await_downloads(started_ms).await;
                if self.downloads_since(started_ms).is_empty() {
                    return Err(error);
                }
                let downloads = self.unreported_downloads(started_ms).await;
                let lines: Vec<_> = downloads.iter().map(DownloadInfo::to_string).collect();
                let hint =
                    format!("It is a file, and the tab still shows the page before.\n{}", lines.join("\n"));
                Err(error.with_hint(hint).with_data("downloads", downloads))
            }
            Err(error) => Err(error),
        }
    }

    async fn unreported_downloads(&self, started_ms: u64) -> Vec<DownloadInfo> {
        let (give_up_at, mut found) = (self.patience_ends(), Vec::new());
        for claim in self.downloads_since(0).into_iter().filter(|claim| !claim.reported) {
            let Some(claim) = self.once_sure(claim).await else { continue };
            while let Ok(Some(item)) = item(claim.id).await {
                if item.state != DownloadState::InProgress || item.is_held() || clock::now() >= give_up_at {
                    let earlier = !self.downloads_since(started_ms).iter().any(|it| it.id == claim.id);
                    found.push(DownloadInfo { earlier, ..item.info(&claim.naming) });
                    break;
                }
                clock::sleep(POLL_MS).await;
            }
            ledger(|ledger| ledger.amend(claim.id, |claim| claim.reported = true));
        }
        found
    }

    /// The claim, once no rival can appear any more; `None` if one has.
    pub(super) async fn once_sure(&self, claim: Claim) -> Option<Claim> {
        if let Some(wait) = claim.sure_at_ms.checked_sub(clock::now()) {
            clock::sleep(wait).await;
        }
        state::read(|state| {
            state.downloads.claim(&self.session, claim.id).filter(|claim| !claim.contested).cloned()
        })
    }
}
