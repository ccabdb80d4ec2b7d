//! The check before each use of a frame. Network rules miss what a service worker or the back/forward cache
//! supplies, a popup's first request, and whatever loaded before the rule was made.

use lendtab_core::access::{Access, Barrier};
use lendtab_core::address::is_web_page;
use lendtab_core::view::Frame;
use lendtab_protocol::{Error, Reason, Result, TabId, Tool};

use crate::chrome::{bridge, tabs};
use crate::clock::within;
use crate::context::{OnTab, unresponsive};
use crate::probe::{TOP_FRAME, page_changed};
use crate::state;

/// The probe's operation that goes back or forward, and reads nothing.
const WAY_OUT: &str = "traverse";
const FRAME_TIMEOUT_MS: u64 = 8000;

/// Refuses a frame that is on a closed site, or inside one that is. Otherwise names the document that was
/// judged, so that the operation cannot land in its successor; none where there is nothing to judge by.
pub async fn open_document(tab: TabId, frame: i32, operation: &str, request: &str) -> Result<Option<String>> {
    if state::read(|state| state.gate(tab).is_wide_open()) {
        return Ok(None);
    }
    let frames = tabs::frames(tab).await?;
    let find = |id| frames.iter().find(|frame| frame.frame_id == id);
    let lineage: Vec<_> = std::iter::successors(find(frame), |inner| find(inner.parent_frame_id)).collect();
    let barrier = state::read(|state| {
        let gate = state.gate(tab);
        lineage.iter().rev().find_map(|frame| match frame.frame_id {
            TOP_FRAME if operation != WAY_OUT => gate.page_barrier(&frame.url),
            _ => gate.site_barrier(&frame.url),
        })
    });
    match (barrier, lineage.first()) {
        (Some(barrier), _) => Err(barrier.error()),
        (None, Some(frame)) => {
            // The tab may have reached a site with other terms since the command began.
            let deed = Access::of_operation(operation, request);
            state::read(|state| state.gate(tab).permit(deed, &lineage[lineage.len() - 1].url))?;
            Ok(Some(frame.document_id.clone()))
        }
        // Chrome lists no frames for a page that it closes to extensions, nor for a moment between two pages.
        (None, None) if frame == TOP_FRAME && !is_web_page(&tabs::get(tab).await?.url) => {
            Err(Error::new(Reason::PageNotScriptable, format!("tab {tab} shows no web page")))
        }
        (None, None) => Err(page_changed()),
    }
}

impl OnTab {
    /// A picture shows every frame, so none that has loaded may be on a closed site.
    pub(super) async fn check_frames(&self, tool: Tool) -> Result<()> {
        if tool != Tool::Screenshot || !state::read(|state| state.gate(self.id).closes_sites()) {
            return Ok(());
        }
        let listed = tabs::frames(self.id).await?.into_iter().filter(|frame| !frame.error_occurred);
        // Chrome lists no frames of a page that has come back from the back/forward cache.
        let answered =
            within(FRAME_TIMEOUT_MS, bridge::frame_addresses(self.id)).await.ok_or_else(unresponsive)?;
        let mut loaded = listed.map(|frame| frame.url).chain(answered.unwrap_or_default());
        match loaded.find_map(|url| self.site_barrier(&url)) {
            Some(barrier) => Err(barrier.error().with_hint(
                "A frame of that site would be in the picture. Use `bsk observe`, or `bsk reload` to drop the frame.",
            )),
            None => Ok(()),
        }
    }

    pub(super) async fn shows_error_page(&self) -> bool {
        let frames = tabs::frames(self.id).await.unwrap_or_default();
        frames.iter().any(|frame| frame.frame_id == TOP_FRAME && frame.error_occurred)
    }

    /// The frames that a site rule keeps out of a reading, each with the words that stand for it.
    pub fn withheld_frames(&self, frames: &[Frame]) -> Vec<(i32, String)> {
        let unread = frames.iter().filter(|frame| frame.capture.is_none());
        let name = |frame: &Frame| match self.site_barrier(&frame.url)? {
            Barrier::Blocked(site) => Some((frame.frame_id, format!("blocked site: {site}"))),
            Barrier::AskFirst(site, _) => Some((frame.frame_id, format!("ask-first site: {site}"))),
            Barrier::Unlent(_) => None,
        };
        unread.filter_map(name).collect()
    }
}
