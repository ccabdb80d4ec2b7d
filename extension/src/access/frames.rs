//! The check before each use of a frame. Network rules miss what a service worker or the back/forward cache
//! supplies, a popup's first request, and whatever loaded before the rule was made.

use lendtab_core::access::{Access, Barrier};
use lendtab_core::address::is_web_page;
use lendtab_core::tab::operations::TOP_FRAME;
use lendtab_core::view::Frame;
use lendtab_protocol::{Error, Reason, Result, TabId};

use super::gate;
use crate::browser::scripts;
use crate::browser::tabs::{self, frames};
use crate::runtime::clock::within;
use crate::state::call::unresponsive;

const FRAME_TIMEOUT_MS: u64 = 8000;

pub fn page_changed() -> Error {
    Error::new(Reason::PageChanged, "the page was replaced during the command")
}

/// Refuses a frame that is on a closed site, or inside one that is. Otherwise names the document that was
/// judged, so that the operation cannot land in its successor; none where there is nothing to judge by.
/// An operation that only leaves the page needs no loan to cover it.
pub async fn open_document(
    tab: TabId,
    frame: i32,
    access: Access,
    uses_page: bool,
) -> Result<Option<String>> {
    if gate::of_tab(tab, |gate| gate.is_wide_open()) {
        return Ok(None);
    }
    let frames = frames::remembered(tab, frame).await?;
    let find = |id| frames.iter().find(|frame| frame.frame_id == id);
    let lineage: Vec<_> = std::iter::successors(find(frame), |inner| find(inner.parent_frame_id)).collect();
    let barrier = gate::of_tab(tab, |gate| {
        lineage.iter().rev().find_map(|frame| match frame.frame_id {
            TOP_FRAME if uses_page => gate.page_barrier(&frame.url),
            _ => gate.site_barrier(&frame.url),
        })
    });
    match (barrier, lineage.first().zip(lineage.last())) {
        (Some(barrier), _) => Err(barrier.error()),
        (None, Some((frame, top))) => {
            // The tab may have reached a site with other terms since the command began.
            gate::of_tab(tab, |gate| gate.permit(access, &top.url))?;
            Ok(Some(frame.document_id.clone()))
        }
        // Chrome lists no frames for a page that it closes to extensions, nor for a moment between two pages.
        (None, None) if frame == TOP_FRAME && !is_web_page(&tabs::get(tab).await?.url) => {
            Err(Error::new(Reason::PageNotScriptable, format!("tab {tab} shows no web page")))
        }
        (None, None) => Err(page_changed()),
    }
}

/// A picture shows every frame, so none that has loaded may be on a closed site.
pub async fn check_all(tab: TabId) -> Result<()> {
    if !gate::of_tab(tab, |gate| gate.closes_sites()) {
        return Ok(());
    }
    let listed = frames::list(tab).await?.into_iter().filter(|frame| !frame.error_occurred);
    // The list may lack a frame that is slow to answer, in a page from the back/forward cache.
    let answered = within(FRAME_TIMEOUT_MS, scripts::frame_addresses(tab)).await.ok_or_else(unresponsive)?;
    let mut loaded = listed.map(|frame| frame.url).chain(answered.unwrap_or_default());
    match loaded.find_map(|url| gate::site_barrier(tab, &url)) {
        Some(barrier) => Err(barrier.error().with_hint(
            "A frame of that site would be in the picture. Use `bsk observe`, or `bsk reload` to drop the frame.",
        )),
        None => Ok(()),
    }
}

/// The frames that a site rule keeps out of a reading, each with the words that stand for it.
pub fn withheld(tab: TabId, frames: &[Frame]) -> Vec<(i32, String)> {
    let unread = frames.iter().filter(|frame| frame.capture.is_none());
    let name = |frame: &Frame| match gate::site_barrier(tab, &frame.url)? {
        Barrier::Blocked(site) => Some((frame.frame_id, format!("blocked site: {site}"))),
        Barrier::AskFirst(site, _) => Some((frame.frame_id, format!("ask-first site: {site}"))),
        Barrier::Unlent(_) => None,
    };
    unread.filter_map(name).collect()
}
