//! `download`: Chrome fetches and judges the file as it does any other, and the client then takes it over.

use lendtab_core::address::{is_web_page, origin};
use lendtab_core::files::download_attribution::Claim;
use lendtab_core::session::receipt::Kind;
use lendtab_core::tab::operations::{self, TOP_FRAME};
use lendtab_protocol::commands::{
    ActionResult, Download, DownloadInfo, DownloadProgress, DownloadState, Downloaded, check_transfer_size,
};
use lendtab_protocol::text::quote;
use lendtab_protocol::{EffectState, Error, Handle, Query, Reason, Result};
use wasm_bindgen_futures::spawn_local;

use super::transfers::{Open, Stage};
use crate::access::asking;
use crate::act::action::Action;
use crate::browser::capabilities::Capabilities;
use crate::browser::{downloads, tabs};
use crate::page::{navigation, probe};
use crate::runtime::clock::{self, uninterrupted};
use crate::session::download_tracking;
use crate::state::handles::OnTab;
use crate::state::registry;
use crate::user::focus;

/// How long a page with no request open has to start a download, unless the command sets its own timeout.
const QUIET_TIMEOUT_MS: u64 = 5000;
/// Chrome chooses a place at once, unless it is asking the person for one.
const PLACING_TIMEOUT_MS: u64 = 5000;
/// A file that has all arrived and is not released by then awaits the person, as one from plain HTTP does.
const RELEASE_TIMEOUT_MS: u64 = 10_000;

impl Handle<Download> for OnTab {
    async fn handle(&self, request: Download) -> Result<Downloaded> {
        let open = Open::new(self, &request.transfer)?;
        let mut unfinished =
            Unfinished { tab: self.clone(), since_ms: clock::now(), discard: request.download_id.is_none() };
        let claim = match (request.download_id, &request.url, request.target.optional()?) {
            (None, None, _) => download_by_click(self, &request.target.required()?).await?,
            (None, Some(url), None) => download_url(self, url).await?,
            (Some(id), None, None) => reported_download(self, id)?,
            _ => {
                return Err(Error::new(
                    Reason::InvalidArgument,
                    "pass only one of a target, --url and --download-id",
                ));
            }
        };
        let claim = download_tracking::once_sure(self, claim).await.ok_or_else(|| {
            let message = "the same URL was downloaded elsewhere in the browser at the same moment";
            Error::new(Reason::DownloadAmbiguous, message)
        })?;
        download_tracking::update(|downloads| downloads.amend(claim.id, |claim| claim.reported = true));
        registry::update_receipt(self.session(), |receipt| receipt.create((Kind::Download, claim.id.into())));
        let file = follow(self, &claim, &open, &mut unfinished).await?;
        self.call().on_timeout(None);
        let ended =
            |stage: &Stage| if let Stage::Ended { saved } = stage { Some(saved.clone()) } else { None };
        let saved = open.until(ended).await?;
        unfinished.discard = false;
        if let Some(path) = &saved {
            registry::update_receipt(self.session(), |receipt| receipt.wrote(path));
        }
        if saved.is_some() && !claim.person_asked {
            // The client's file is the same one, moved.
            registry::update_receipt(self.session(), |receipt| {
                receipt.withdraw((Kind::Download, claim.id.into()))
            });
            discard(claim.id).await;
        }
        Ok(Downloaded { tab_id: self.id(), file, path: saved.unwrap_or_default() })
    }
}

/// Removes the download of a command that ends halfway, even while its click is still settling.
struct Unfinished {
    tab: OnTab,
    since_ms: u64,
    discard: bool,
}

impl Drop for Unfinished {
    fn drop(&mut self) {
        let first = download_tracking::since(&self.tab, self.since_ms).into_iter().next();
        let (Some(claim), true) = (first, self.discard) else { return };
        let tab = self.tab.clone();
        spawn_local(async move {
            if let Some(claim) = download_tracking::once_sure(&tab, claim).await {
                discard(claim.id).await;
            }
        });
    }
}

/// Removes a download that begins only after its command has ended.
struct Unclaimed(Option<i32>);

impl Drop for Unclaimed {
    fn drop(&mut self) {
        if let Some(id) = self.0 {
            spawn_local(discard(id));
        }
    }
}

async fn discard(id: i32) {
    download_tracking::update(|downloads| downloads.retain(|claim| claim.id != id));
    downloads::discard(id).await;
}

/// Firefox shows its list of downloads in the window that has the keyboard, and gives the keyboard to the list.
async fn check_costs_no_key(tab: &OnTab) -> Result<()> {
    let is_free = Capabilities::get().quiet_downloads
        || tab.call().scope.foreground.is_some()
        || focus::focused_window().await.is_none()
        || focus::may_interrupt().await;
    if is_free {
        return Ok(());
    }
    let message = "the browser's list of downloads would take the keyboard from the person";
    Err(Error::new(Reason::PersonAtWork, message).with_hint(
        "Use `bsk download --url URL`, which opens no list. Or try again when the person has been idle for 15 s, \
         or repeat with --foreground \"REASON\".",
    ))
}

async fn download_by_click(tab: &OnTab, query: &Query) -> Result<Claim> {
    check_costs_no_key(tab).await?;
    let (mut action, element) = Action::on(tab, query).await?;
    let started_ms = clock::now();
    action.click(&element).await?;
    // Plain output is only the file's path.
    if !matches!(query, Query::Ref(_)) {
        tab.call().note(format!("clicked {}", element.description));
    }
    // The download is the effect that matters, and it may be yet to come.
    action.report.changed = true;
    let acted = action.finish().await?;
    first_download(tab, started_ms, not_started(&element.description, &acted)).await
}

async fn download_url(tab: &OnTab, typed: &str) -> Result<Claim> {
    let started_ms = clock::now();
    if typed.starts_with("blob:") || typed.starts_with("data:") {
        probe::call(tab, TOP_FRAME, operations::FOLLOW_DOWNLOAD_LINK, &typed.into()).await?;
        tab.call().effect.set(EffectState::Committed);
        let failure = Error::new(Reason::DownloadNotStarted, "the page cannot download that URL")
            .with_hint("A blob URL lasts only while its page keeps it. Click what offers the file instead.");
        return first_download(tab, started_ms, failure).await;
    }
    let page = tab.url()?;
    let on_page =
        web_sys::Url::new_with_base(typed, &page).ok().filter(|_| typed.starts_with(['/', '.', '?']));
    let url = navigation::checked_url(&on_page.map_or(typed.into(), |url| url.href()))?;
    if !is_web_page(&url) {
        return Err(Error::new(Reason::InvalidUrl, format!("{} is not a file's URL", quote(&url))));
    }
    asking::clear_download(tab, &url).await?;
    if tabs::get(tab.id()).await?.is_contained() {
        return download_in_container(tab, &url, started_ms).await;
    }
    tab.call().effect.set(EffectState::Unknown);
    // Chrome gives the id only when the server answers, which may be after the command has ended.
    let started = downloads::start(&url);
    let started = async { started.await.map(|id| Unclaimed(Some(id))) };
    let id = uninterrupted(started).await?.0.take().unwrap_or_default();
    tab.call().effect.set(EffectState::Committed);
    let claim = Claim {
        id,
        session: tab.session().to_owned(),
        tab: tab.id(),
        naming: url,
        asked_at_ms: started_ms,
        ..Default::default()
    };
    download_tracking::update(|downloads| downloads.add(claim.clone()));
    Ok(claim)
}

/// The browser would fetch the file with the profile's cookies, so the page fetches it with the container's.
async fn download_in_container(tab: &OnTab, url: &str, started_ms: u64) -> Result<Claim> {
    if origin(url) != origin(&tab.url()?) {
        let message = "a tab in a container can download only its own site's files by URL";
        return Err(Error::new(Reason::NotInThisBrowser, message)
            .with_hint("Use `bsk download` on what offers the file, or go to its site in this tab first."));
    }
    probe::call(tab, TOP_FRAME, operations::FOLLOW_DOWNLOAD_LINK, &url.into()).await?;
    tab.call().effect.set(EffectState::Committed);
    first_download(tab, started_ms, Error::new(Reason::DownloadNotStarted, "that URL gave no file")).await
}

fn reported_download(tab: &OnTab, id: i32) -> Result<Claim> {
    download_tracking::claim_of(tab.session(), id)
        .ok_or_else(|| Error::new(Reason::DownloadNotFound, format!("this session has no download {id}")))
}

async fn first_download(tab: &OnTab, since_ms: u64, mut failure: Error) -> Result<Claim> {
    tab.call().on_timeout(failure.clone());
    let mut busy_at_ms = clock::now();
    loop {
        if let Some(claim) = download_tracking::since(tab, since_ms).into_iter().next() {
            return Ok(claim);
        }
        let (fetching, writing, blocked) = tab.read(|tab| {
            let fetching = tab.loading.is_pending() || tab.loading.is_fetching_content(since_ms, true);
            let blocked = tab.gestures.is_blocked(since_ms, fetching, clock::now());
            (fetching, tab.gestures.is_writing(since_ms, clock::now()), blocked)
        })?;
        let is_coming = writing || download_tracking::is_expected(tab, since_ms);
        if blocked && !is_coming {
            return Err(failure.with_hint("The page needs what it was refused. Use `bsk request-help`."));
        } else if is_coming || fetching || tab.call().scope.timeout.is_some() {
            busy_at_ms = clock::now();
        } else if clock::now() > busy_at_ms + QUIET_TIMEOUT_MS {
            if download_tracking::awaits_person(tab, since_ms) {
                let message =
                    "the browser has been given a file, and is probably asking the person where to save it";
                return Err(Error::new(Reason::DownloadNeedsPerson, message).with_hint(
                    "Ask them to answer its dialog, and where they saved it. `bsk download --url URL` asks nothing.",
                ));
            }
            let save = tab.read(|tab| tab.gestures.unfinished_save(since_ms))?;
            failure.message.extend(save.map(|words| format!("\nnote: {words}")));
            return Err(failure);
        }
        clock::sleep(download_tracking::POLL_MS).await;
    }
}

/// Waits for the whole file, and lets the client see how far it has come.
async fn follow(
    tab: &OnTab,
    claim: &Claim,
    open: &Open<'_>,
    unfinished: &mut Unfinished,
) -> Result<DownloadInfo> {
    let placed_by_ms = clock::now() + PLACING_TIMEOUT_MS;
    let mut arriving_at_ms = clock::now();
    loop {
        tab.read(|_| ())?;
        let item = downloads::get(claim.id).await?;
        let item = item
            .ok_or_else(|| Error::new(Reason::DownloadFailed, "the download was removed from the browser"))?;
        asking::clear_download(tab, &item.final_url).await?;
        let file = item.info(&claim.naming);
        check_transfer_size(item.expected_bytes().max(item.bytes_received))?;
        if !item.awaits_release() {
            arriving_at_ms = clock::now();
        }
        let question = match &file.error {
            Some(cause) if file.state == DownloadState::Interrupted => {
                let error = Error::new(Reason::DownloadFailed, format!("the download failed: {cause}"));
                return Err(error.with_data("error_text", cause).with_data("danger", &file.danger));
            }
            _ if item.is_held() => {
                let name = quote(&file.suggested_filename);
                Some((
                    Reason::DownloadDangerous,
                    format!("the browser holds {name} back: danger={}", file.danger),
                ))
            }
            _ if item.is_unplaced() && clock::now() > placed_by_ms => Some((
                Reason::DownloadNeedsPerson,
                "the browser is asking the person where to save the file".into(),
            )),
            _ if clock::now() > arriving_at_ms + RELEASE_TIMEOUT_MS => {
                let name = quote(&file.suggested_filename);
                let message =
                    format!("the browser has all of {name} and holds it back, probably as insecure");
                Some((Reason::DownloadDangerous, message))
            }
            _ => None,
        };
        if let Some((reason, message)) = question {
            unfinished.discard = false;
            download_tracking::update(|downloads| {
                downloads.amend(claim.id, |claim| claim.person_asked = true)
            });
            let error = Error::new(reason, message).with_hint(format!(
                "{} Then use {}.",
                reason.hint(),
                file.command()
            ));
            return Err(error.with_data("download_id", claim.id).with_data("danger", file.danger));
        }
        let arriving = DownloadProgress { file: file.clone(), expected_bytes: item.expected_bytes() };
        open.set(Stage::Fetching { arriving, path: item.filename });
        if file.state == DownloadState::Complete {
            return Ok(file);
        }
        let message = format!("only {} bytes had arrived after {}", file.byte_size, tab.call().timeout);
        tab.call().on_timeout(
            Error::new(Reason::DeadlineExceeded, message).with_hint("Allow longer with --timeout."),
        );
        clock::sleep(download_tracking::POLL_MS).await;
    }
}

/// Says what the click did instead.
fn not_started(clicked: &str, acted: &ActionResult) -> Error {
    let mut message = format!("{clicked} was clicked, and no download began");
    _ = acted.write_effects(&mut message);
    Error::new(Reason::DownloadNotStarted, message)
}
