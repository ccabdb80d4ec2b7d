//! The worker's JavaScript side, in `static/bridge.js`.

use std::cell::Cell;

use js_sys::Promise;
use lendtab_protocol::{Result, TabId};
use wasm_bindgen::prelude::*;

use super::settle;

#[wasm_bindgen(js_namespace = bridge)]
extern "C" {
    fn postToHost(json: &str);
    fn postToPanels(json: &str);
    #[wasm_bindgen(js_name = hasPanels)]
    pub fn has_panels() -> bool;
    pub fn panicked(message: &str);
    fn runProbe(
        tab: TabId,
        frame: i32,
        lease: &str,
        operation: &str,
        request: &str,
        document: Option<&str>,
    ) -> Promise;
    fn injectProbe(tab: TabId, frame: i32, document: Option<&str>) -> Promise;
    fn frameAddresses(tab: TabId) -> Promise;
    fn fetchStyleSheet(url: &str) -> Promise;
    fn isOutdated() -> Promise;
    #[wasm_bindgen(js_name = isHeadless)]
    pub fn is_headless() -> bool;
    fn paintPicture(captures: Vec<String>, order: &str) -> Promise;
    fn runCode(tab: TabId, code: &str, wishes: &str, document: Option<&str>) -> Promise;
    #[wasm_bindgen(js_name = watchRequests)]
    pub fn watch_requests(tab: TabId, wanted: bool);
}

thread_local! {
    static RETIRED: Cell<bool> = const { Cell::new(false) };
}

/// Cuts this instance off from the browser. After a panic its callbacks still come, beside its successor's.
#[wasm_bindgen]
pub fn retire() {
    RETIRED.set(true);
}

pub fn is_retired() -> bool {
    RETIRED.get()
}

pub fn post_to_host(json: &str) {
    if !is_retired() {
        postToHost(json);
    }
}

pub fn post_to_panels(json: &str) {
    if !is_retired() {
        postToPanels(json);
    }
}

/// The probe's answer: empty if there is no probe, `None` if the document went away first.
pub async fn run_probe(
    tab: TabId,
    frame: i32,
    document: Option<&str>,
    lease: &str,
    operation: &str,
    request: &str,
) -> Result<Option<String>> {
    Ok(settle(|| Ok(runProbe(tab, frame, lease, operation, request, document).into())).await?.as_string())
}

pub async fn inject_probe(tab: TabId, frame: i32, document: Option<&str>) -> Result<()> {
    settle(|| Ok(injectProbe(tab, frame, document).into())).await.map(drop)
}

/// The address of each frame, as the frames themselves give it.
pub async fn frame_addresses(tab: TabId) -> Result<Vec<String>> {
    let addresses = settle(|| Ok(frameAddresses(tab).into())).await?;
    Ok(js_sys::Array::from(&addresses).iter().filter_map(|it| it.as_string()).collect())
}

/// The text of a style sheet, fetched without the person's cookies.
pub async fn fetch_style_sheet(url: &str) -> Option<String> {
    settle(|| Ok(fetchStyleSheet(url).into())).await.ok()?.as_string()
}

/// Whether another build has been installed over the one that is loaded.
pub async fn is_outdated() -> bool {
    settle(|| Ok(isOutdated().into())).await.is_ok_and(|answer| answer == true)
}

/// Joins captures into one encoded picture; see `static/bridge-pictures.js`.
pub async fn paint_picture(captures: Vec<String>, order: &str) -> Result<Vec<u8>> {
    let bytes = settle(|| Ok(paintPicture(captures, order).into())).await?;
    Ok(js_sys::Uint8Array::new(&bytes).to_vec())
}

pub enum Evaluation {
    /// With the JSON of the outcome.
    Finished(String),
    /// Nothing ran: the page forbids eval, and user scripts are off.
    Forbidden,
    /// The document went away first.
    Interrupted,
}

pub async fn evaluate(tab: TabId, code: &str, wishes: &str, document: Option<&str>) -> Result<Evaluation> {
    let answer = settle(|| Ok(runCode(tab, code, wishes, document).into())).await?;
    let otherwise = if answer == false { Evaluation::Forbidden } else { Evaluation::Interrupted };
    Ok(answer.as_string().map_or(otherwise, Evaluation::Finished))
}
