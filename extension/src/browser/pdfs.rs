//! Fetching a PDF and handing it to the host, which `static/bridge/pdfs.js` does.

use js_sys::Promise;
use lendtab_core::files::pdf::{ClosedViewer, Fetched, PdfLoad};
use lendtab_protocol::TabId;
use lendtab_protocol::wire::pdf::MAX_FILE_BYTES;
use serde_json::json;
use wasm_bindgen::prelude::*;

use super::call::{call_under, from_js, settle, to_js};
use super::capabilities::is_firefox;
use super::error::BrowserResult;

#[wasm_bindgen(js_namespace = bridge)]
extern "C" {
    fn sendPdfOfFrame(
        id: f64,
        url: &str,
        limits: JsValue,
        tab: TabId,
        frame: i32,
        document: Option<&str>,
    ) -> Promise;
    fn sendPdfAt(id: f64, url: &str, limits: JsValue, tab: TabId) -> Promise;
    fn pdfLoad(tab: TabId, url: &str) -> JsValue;
}

/// One request. The host answers under `id` if the file is sent.
pub struct PdfRequest<'a> {
    pub id: u64,
    pub url: &'a str,
    pub timeout_ms: u64,
}

impl PdfRequest<'_> {
    fn limits(&self) -> JsValue {
        to_js(&json!({ "maxBytes": MAX_FILE_BYTES, "timeoutMs": self.timeout_ms }))
    }

    pub async fn send_from_frame(
        &self,
        tab: TabId,
        frame: i32,
        document: Option<&str>,
    ) -> BrowserResult<Fetched> {
        let sent =
            || Ok(sendPdfOfFrame(self.id as f64, self.url, self.limits(), tab, frame, document).into());
        from_js(&settle(sent).await?)
    }

    pub async fn send_from_worker(&self, tab: TabId) -> BrowserResult<Fetched> {
        from_js(
            &settle(|| Ok(sendPdfAt(self.id as f64, without_fragment(self.url), self.limits(), tab).into()))
                .await?,
        )
    }
}

/// How a tab last got a PDF at this address, if that was during its lease.
pub fn load_of(tab: TabId, url: &str) -> Option<PdfLoad> {
    from_js(&pdfLoad(tab, without_fragment(url))).ok().flatten()
}

/// Whether a PDF is why no script runs in this frame. Chrome lets one run beside its viewer.
pub async fn closed_viewer(tab: TabId, frame: i32) -> Option<ClosedViewer> {
    if !is_firefox() {
        return None;
    }
    call_under("bridge", "closedPdfViewer", json!([tab, frame])).await.ok().flatten()
}

pub fn without_fragment(url: &str) -> &str {
    url.split('#').next().unwrap_or_default()
}
