//! Following the downloads that leased tabs start, and reporting them.

use lendtab_core::address::BLANK;
use lendtab_core::files::download_attribution::{Appearance, Attribution, Claim, Lead};
use lendtab_core::session::receipt::Kind;
use lendtab_protocol::commands::{ActionResult, DownloadInfo, DownloadState};
use lendtab_protocol::{Reason, Result, TabId};
use wasm_bindgen_futures::spawn_local;

use super::agent_window;
use crate::browser::downloads;
use crate::browser::events::DownloadEvent;
use crate::runtime::clock;
use crate::runtime::watch::watched;
use crate::state::handles::OnTab;
use crate::state::{registry, tab_state};

pub const POLL_MS: u64 = 25;
/// The longest that a result waits to learn of a download, and again to learn its name and size.
const REPORT_TIMEOUT_MS: u64 = 1500;
/// Kept back from a command's deadline, so that waiting for a download never fails it.
const DEADLINE_MARGIN_MS: u64 = 250;

watched! {
    static DOWNLOADS: Attribution;
}

pub fn update<T>(change: impl FnOnce(&mut Attribution) -> T) -> T {
    DOWNLOADS.update(change)
}

pub fn claim_of(session: &str, id: i32) -> Option<Claim> {
    DOWNLOADS.read(|downloads| downloads.claim(session, id).cloned())
}

pub fn on_event(event: DownloadEvent) {
    let at_ms = clock::now();
    if let DownloadEvent::Lead(tab, _, _, naming) = &event
        && naming.trim_start().to_ascii_lowercase().starts_with("attachment")
        && !downloads::lists_unplaced()
    {
        tab_state::update(*tab, |tab| tab.attachment_at_ms = at_ms);
    }
    let claim = update(|downloads| {
        downloads.retain(|claim| registry::session(&claim.session, |_| ()).is_ok());
        match event {
            DownloadEvent::Lead(tab, sign, url, naming) => {
                downloads.lead(Lead { session: registry::holder(tab)?, tab, sign, url, naming, at_ms })
            }
            DownloadEvent::Appeared(id, url, final_url) => {
                downloads.appeared(Appearance { id, url, final_url, at_ms })
            }
            DownloadEvent::Opened(opener, tab) => {
                downloads.opened(opener, tab, at_ms);
                None
            }
        }
    });
    if let Some(claim) = claim {
        spawn_local(add_to_receipt(claim.clone()));
        spawn_local(close_blank_tab(claim));
    }
}

/// A download that may be the person's is none of the session's business.
async fn add_to_receipt(Claim { session, id, sure_at_ms, .. }: Claim) {
    clock::sleep(sure_at_ms.saturating_sub(clock::now())).await;
    if claim_of(&session, id).is_some_and(|claim| !claim.contested) {
        registry::update_receipt(&session, |receipt| receipt.create((Kind::Download, id.into())));
    }
}

/// Whether a tab that another one opened has never shown a page.
fn is_blank_child(tab: TabId) -> bool {
    let is_blank = tab_state::url(tab).is_some_and(|url| ["", BLANK].contains(&url.as_str()));
    is_blank && DOWNLOADS.read(|downloads| downloads.opener_of(tab).is_some())
}

/// Closes a tab that was opened only to start a download.
async fn close_blank_tab(claim: Claim) {
    let is_blank = || is_blank_child(claim.tab);
    if is_blank() {
        // Its closing is no news.
        tab_state::update(claim.tab, |tab| tab.is_popup = false);
    }
    // A download that has no place yet would go down with its tab.
    while is_blank()
        && downloads::get(claim.id).await.is_ok_and(|item| item.is_some_and(|item| item.is_unplaced()))
    {
        clock::sleep(POLL_MS).await;
    }
    if is_blank() {
        _ = agent_window::close_tab(&claim.session, claim.tab).await;
    }
}

pub fn since(tab: &OnTab, since_ms: u64) -> Vec<Claim> {
    DOWNLOADS.read(|downloads| downloads.caused(tab.session(), tab.id(), since_ms))
}

/// Whether a link, or a tab that this one has opened, may yet turn into a download.
pub fn is_expected(tab: &OnTab, since_ms: u64) -> bool {
    let claims = since(tab, since_ms);
    let undecided = |&child: &TabId| {
        let is_loading = tab_state::read(child, |it| it.loading.is_pending() || it.loading.url.is_empty());
        child != tab.id()
            && is_blank_child(child)
            && (is_loading == Some(true) || claims.iter().any(|it| it.tab == child))
    };
    DOWNLOADS.read(|downloads| {
        downloads.expects(tab.id(), since_ms, clock::now())
            || downloads.family(tab.id(), since_ms).iter().any(undecided)
    })
}

/// Whether the tab has been sent an attachment that the browser does not list.
pub fn awaits_person(tab: &OnTab, since_ms: u64) -> bool {
    tab.read(|tab| tab.attachment_at_ms >= since_ms) == Ok(true)
}

fn report_deadline(tab: &OnTab) -> u64 {
    (clock::now() + REPORT_TIMEOUT_MS).min(tab.call().deadline_ms.saturating_sub(DEADLINE_MARGIN_MS))
}

async fn await_downloads(tab: &OnTab, since_ms: u64) {
    let give_up_at = report_deadline(tab);
    while is_expected(tab, since_ms) && clock::now() < give_up_at {
        clock::sleep(POLL_MS).await;
    }
}

/// Lets the downloads of an action appear, and takes the tabs that they closed out of its report.
pub async fn add_to_report(tab: &OnTab, report: &mut ActionResult, started_ms: u64) {
    update(|downloads| {
        report.new_tabs.iter().for_each(|it| downloads.opened(tab.id(), it.tab_id, clock::now()))
    });
    await_downloads(tab, started_ms).await;
    let claims = since(tab, started_ms);
    let is_gone = |tab| is_blank_child(tab) || tab_state::read(tab, |_| ()).is_none();
    report.new_tabs.retain(|it| !(claims.iter().any(|claim| claim.tab == it.tab_id) && is_gone(it.tab_id)));
    report.changed |= !claims.is_empty();
}

/// Runs a command, and adds to its outcome the downloads of this tab that no result has shown yet.
pub async fn reporting<T>(tab: &OnTab, command: impl Future<Output = Result<T>>) -> Result<T> {
    let started_ms = clock::now();
    match command.await {
        Ok(result) => {
            let downloads = unreported(tab, started_ms).await;
            tab.call().notices.borrow_mut().downloads = downloads;
            Ok(result)
        }
        Err(error) if error.reason == Reason::NavigationFailed => {
            await_downloads(tab, started_ms).await;
            if since(tab, started_ms).is_empty() {
                return Err(error);
            }
            let downloads = unreported(tab, started_ms).await;
            let lines: Vec<_> = downloads.iter().map(DownloadInfo::to_string).collect();
            let hint =
                format!("It is a file, and the tab still shows the page before.\n{}", lines.join("\n"));
            Err(error.with_hint(hint).with_data("downloads", downloads))
        }
        Err(error) => Err(error),
    }
}

async fn unreported(tab: &OnTab, started_ms: u64) -> Vec<DownloadInfo> {
    let (give_up_at, mut found) = (report_deadline(tab), Vec::new());
    for claim in since(tab, 0).into_iter().filter(|claim| !claim.reported) {
        let Some(claim) = once_sure(tab, claim).await else { continue };
        while let Ok(Some(item)) = downloads::get(claim.id).await {
            if item.state != DownloadState::InProgress || item.is_held() || clock::now() >= give_up_at {
                let earlier = !since(tab, started_ms).iter().any(|it| it.id == claim.id);
                found.push(DownloadInfo { earlier, ..item.info(&claim.naming) });
                break;
            }
            clock::sleep(POLL_MS).await;
        }
        update(|downloads| downloads.amend(claim.id, |claim| claim.reported = true));
    }
    found
}

/// The claim, once no rival can appear any more; `None` if one has.
pub async fn once_sure(tab: &OnTab, claim: Claim) -> Option<Claim> {
    if let Some(wait) = claim.sure_at_ms.checked_sub(clock::now()) {
        clock::sleep(wait).await;
    }
    claim_of(tab.session(), claim.id).filter(|claim| !claim.contested)
}
