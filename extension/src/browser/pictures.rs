//! Pictures of tabs, as PNGs in data URLs. `static/offscreen.js` holds the streams of live tabs, and redraws.

use js_sys::Promise;
use lendtab_core::input::aim::Rect;
use lendtab_core::tab::redrawing::{Picture, RedrawRequest};
use lendtab_core::tab::screenshot::{Layout, Viewport};
use lendtab_protocol::commands::ImageFormat;
use lendtab_protocol::{TabId, WindowId};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

use super::call::{call, call_under, send, settle};
use super::error::{BrowserError, BrowserErrorKind, BrowserResult};

#[wasm_bindgen(js_namespace = bridge)]
extern "C" {
    fn paintPicture(captures: Vec<String>, order: &str) -> Promise;
}

/// Chrome allows two captures in a second, whichever tabs they are of.
pub const QUOTA_PERIOD_MS: u64 = 1050;

/// The tab in front of `window`, whichever that is.
pub async fn capture_front_tab(window: WindowId) -> BrowserResult<String> {
    call("tabs.captureVisibleTab", json!([window, { "format": "png" }])).await
}

/// The viewport or an area of the page, in front or not. Needs `Capabilities::hidden_pictures`.
pub async fn capture_tab(tab: TabId, area: Option<Rect>) -> BrowserResult<String> {
    call_under("bridge", "captureTab", json!([tab, { "format": "png", "rect": area }])).await
}

/// Joins captures into one encoded picture; see `static/bridge/pictures.js`.
pub async fn paint(
    captures: Vec<String>,
    layout: &Layout,
    viewport: Viewport,
    format: ImageFormat,
    quality: u8,
) -> BrowserResult<Vec<u8>> {
    let viewport = [viewport.width, viewport.height];
    let order = json!({ "layout": layout, "viewport": viewport, "format": format, "quality": quality });
    let bytes = settle(|| Ok(paintPicture(captures, &order.to_string()).into())).await?;
    Ok(js_sys::Uint8Array::new(&bytes).to_vec())
}

/// Chrome refuses unless the person has invoked the extension on this tab.
async fn stream_id(tab: TabId) -> BrowserResult<String> {
    call("tabCapture.getMediaStreamId", json!([{ "targetTabId": tab }])).await
}

pub async fn may_stream(tab: TabId) -> bool {
    stream_id(tab).await.err().is_none_or(|refusal| refusal.kind == BrowserErrorKind::AlreadyCaptured)
}

pub async fn start_stream(tab: TabId) -> BrowserResult<()> {
    ask_offscreen(json!({ "streams": "hold", "tab": tab, "stream": stream_id(tab).await? })).await
}

pub fn stop_stream(tab: TabId) {
    send("runtime.sendMessage", json!([{ "streams": "drop", "tab": tab }]));
}

pub async fn streamed_tabs() -> BrowserResult<Vec<TabId>> {
    ask_offscreen(json!({ "streams": "list" })).await
}

/// The latest frame, cut to the page's ratio of width to height.
pub async fn capture_stream(tab: TabId, shape: f64) -> BrowserResult<String> {
    ask_offscreen(json!({ "streams": "photograph", "tab": tab, "shape": shape })).await
}

pub async fn redraw(request: RedrawRequest) -> BrowserResult<Picture> {
    ask_offscreen(json!({ "redraw": request })).await
}

async fn ask_offscreen<T: DeserializeOwned>(request: Value) -> BrowserResult<T> {
    call::<Result<T, String>>("runtime.sendMessage", json!([request])).await?.map_err(BrowserError::other)
}
