//! Listing a tab's frames. Chrome forgets those of a page that has been in the back/forward cache, so the frames
//! of a page that may have been there are asked themselves.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use js_sys::Promise;
use lendtab_core::tab::frames::{FrameAnswer, FrameInfo, blob_page, complete, unlisted};
use lendtab_core::tab::operations::TOP_FRAME;
use lendtab_protocol::TabId;
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

use crate::browser::call::{call, call_under, from_js, settle};
use crate::browser::capabilities::is_firefox;
use crate::browser::error::BrowserResult;

const ROLL_CALL_TIMEOUT_MS: u32 = 700;

#[wasm_bindgen(js_namespace = bridge)]
extern "C" {
    fn callFrames(tab: TabId, timeout_ms: u32) -> Promise;
}

#[derive(Clone, Default)]
struct RollCall {
    top_document: String,
    unlisted: Vec<FrameInfo>,
    /// Every frame has answered.
    is_whole: bool,
}

thread_local! {
    static LATEST: RefCell<BTreeMap<TabId, RollCall>> = RefCell::default();
    /// What `known` gave, until a frame of the tab navigates. Empty while it is being asked for.
    static KNOWN: RefCell<BTreeMap<TabId, Rc<OnceCell<Vec<FrameInfo>>>>> = RefCell::default();
}

/// Notes a page that has just been loaded afresh, all of whose frames Chrome lists.
pub fn note_fresh_page(tab: TabId, top_document: String) {
    let roll_call = RollCall { top_document, is_whole: true, ..Default::default() };
    LATEST.with_borrow_mut(|latest| latest.insert(tab, roll_call));
}

/// For a tab that has closed, or whose page may have come from the cache.
pub fn forget(tab: TabId) {
    LATEST.with_borrow_mut(|latest| latest.remove(&tab));
    outdate(tab);
}

/// For a tab in which a frame has, or may have, another document or address.
pub fn outdate(tab: TabId) {
    KNOWN.with_borrow_mut(|known| known.remove(&tab));
}

/// The frames of the page that the tab shows, without prerendered or cached ones.
pub async fn list(tab: TabId) -> BrowserResult<Vec<FrameInfo>> {
    frames(tab, |last| last.is_whole && last.unlisted.is_empty()).await
}

/// [`list`] at less cost, where a frame that has left the page does no harm.
pub async fn known(tab: TabId) -> BrowserResult<Vec<FrameInfo>> {
    frames(tab, |_| true).await
}

/// [`known`], mostly at no cost, for a caller that needs only `frame` and those around it, and will name its document.
pub async fn remembered(tab: TabId, frame: i32) -> BrowserResult<Vec<FrameInfo>> {
    let last = KNOWN.with_borrow(|known| known.get(&tab)?.get().cloned());
    if let Some(last) = last.filter(|last| last.iter().any(|it| it.frame_id == frame)) {
        return Ok(last);
    }
    let place = Rc::<OnceCell<_>>::default();
    KNOWN.with_borrow_mut(|known| known.insert(tab, place.clone()));
    known(tab).await.inspect(|frames| _ = place.set(frames.clone()))
}

async fn frames(tab: TabId, will_do: fn(&RollCall) -> bool) -> BrowserResult<Vec<FrameInfo>> {
    let listed: Vec<FrameInfo> = call_under("bridge", "listFrames", json!([tab])).await?;
    let Some(top) = listed.iter().find(|frame| frame.frame_id == TOP_FRAME) else {
        return of_blob_page(tab).await;
    };
    if is_firefox() {
        return Ok(listed);
    }
    let last = LATEST.with_borrow(|latest| latest.get(&tab).cloned());
    let roll_call = match last.filter(|last| last.top_document == top.document_id) {
        Some(last) if will_do(&last) => last,
        last => {
            let answered = settle(|| Ok(callFrames(tab, ROLL_CALL_TIMEOUT_MS).into())).await?;
            let (answers, is_whole): (Vec<FrameAnswer>, bool) = from_js(&answered)?;
            let mut unlisted = unlisted(&listed, &answers);
            // A frame that is only busy is still there.
            let mut busy = last.filter(|_| !is_whole).unwrap_or_default().unlisted;
            busy.retain(|old| unlisted.iter().all(|new| new.frame_id != old.frame_id));
            unlisted.append(&mut busy);
            let roll_call = RollCall { top_document: top.document_id.clone(), unlisted, is_whole };
            LATEST.with_borrow_mut(|latest| latest.insert(tab, roll_call.clone()));
            roll_call
        }
    };
    Ok(complete(listed, &roll_call.unlisted))
}

/// Chrome lists nothing for a page at a `blob:` URL, such as a PDF that a script has made.
async fn of_blob_page(tab: TabId) -> BrowserResult<Vec<FrameInfo>> {
    let shown: Option<Value> = call("tabs.get", json!([tab])).await.ok();
    if !shown.is_some_and(|it| it["url"].as_str().is_some_and(|url| url.starts_with("blob:"))) {
        return Ok(Vec::new());
    }
    let (answers, _): (Vec<FrameAnswer>, bool) =
        from_js(&settle(|| Ok(callFrames(tab, ROLL_CALL_TIMEOUT_MS).into())).await?)?;
    Ok(blob_page(&answers))
}
