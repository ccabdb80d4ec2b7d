//! Running our code in pages. `static/bridge/calls.js` makes the calls that take a function.

use js_sys::Promise;
use lendtab_core::address::is_closed_by_firefox;
use lendtab_core::tab::operations::ProbeMessage;
use lendtab_protocol::TabId;
use serde::Serialize;
use serde_json::json;
use wasm_bindgen::prelude::*;

use super::call::{run, send, settle};
use super::capabilities::is_firefox;
use super::error::{BrowserErrorKind, BrowserResult};
use crate::runtime::clock::within;

#[wasm_bindgen(js_namespace = bridge)]
extern "C" {
    fn runProbe(
        tab: TabId,
        frame: i32,
        lease: &str,
        operation: &str,
        request: &str,
        document: Option<&str>,
    ) -> Promise;
    fn isAwake(tab: TabId) -> bool;
    fn showsCrash(tab: TabId) -> bool;
    fn injectProbe(tab: TabId, frame: i32, document: Option<&str>) -> Promise;
    fn frameAddresses(tab: TabId) -> Promise;
    fn fetchStyleSheet(url: &str, cache: &str) -> Promise;
    fn fetchScriptFile(url: &str, max_bytes: usize) -> Promise;
    fn runCode(tab: TabId, frame: i32, code: &str, options: &str, document: Option<&str>) -> Promise;
}

const HOOKS_ID: &str = "hooks";

/// Has the hooks start in every new web page, before its own scripts. Fails if they do already. In Firefox,
/// `static/bridge/firefox/early-hooks.js` injects them into leased tabs alone.
pub fn register_hooks() -> impl Future<Output = BrowserResult<()>> {
    let script = json!({
        "id": HOOKS_ID,
        "js": ["hooks.js"],
        "matches": ["http://*/*", "https://*/*"],
        "allFrames": true,
        "runAt": "document_start",
        "world": "MAIN",
        "persistAcrossSessions": false,
    });
    let scripts = Vec::from_iter((!is_firefox()).then_some(script));
    run("scripting.registerContentScripts", json!([scripts]))
}

pub fn unregister_hooks() {
    send("scripting.unregisterContentScripts", json!([{ "ids": [HOOKS_ID] }]));
}

/// Whether the browser keeps extensions out of the site that a tab shows. Taking away a style sheet that was never
/// added needs the same right as a script, but runs nothing, reads nothing and changes nothing.
pub async fn is_site_closed(tab: TabId, url: &str) -> bool {
    // A refusal comes at once. Anything else waits for the page, which may be frozen.
    const REFUSAL_TIMEOUT_MS: u64 = 300;
    // Firefox refuses a PDF and an error page in the same words, and those can be lent.
    if is_firefox() && !is_closed_by_firefox(url) {
        return false;
    }
    let refusal = if is_firefox() { BrowserErrorKind::Unscriptable } else { BrowserErrorKind::ClosedSite };
    let asked = run("scripting.removeCSS", json!([{ "target": { "tabId": tab }, "css": "/* Lendtab */" }]));
    matches!(within(REFUSAL_TIMEOUT_MS, asked).await, Some(Err(error)) if error.kind == refusal)
}

/// The probe's answer: empty if there is no probe, `None` if the document went away first.
pub async fn run_probe(
    tab: TabId,
    frame: i32,
    document: Option<&str>,
    session: &str,
    ProbeMessage { operation, request, .. }: &ProbeMessage,
) -> BrowserResult<Option<String>> {
    Ok(settle(|| Ok(runProbe(tab, frame, session, operation, request, document).into())).await?.as_string())
}

/// True only if the tab's page is known to be running: not crashed, discarded or frozen.
pub fn is_awake(tab: TabId) -> bool {
    isAwake(tab)
}

/// For a browser that puts a page of its own in a crashed one's place.
pub fn shows_crash(tab: TabId) -> bool {
    showsCrash(tab)
}

pub async fn inject_probe(tab: TabId, frame: i32, document: Option<&str>) -> BrowserResult<()> {
    settle(|| Ok(injectProbe(tab, frame, document).into())).await.map(drop)
}

/// A probe that is called for no session undoes all that it did, and leaves. Hooks that have no probe are told too.
pub async fn withdraw_probe(tab: TabId, frame: i32) {
    _ = settle(|| Ok(runProbe(tab, frame, "", "withdraw", "null", None).into())).await;
}

/// The address of each frame, as the frames themselves give it.
pub async fn frame_addresses(tab: TabId) -> BrowserResult<Vec<String>> {
    let addresses = settle(|| Ok(frameAddresses(tab).into())).await?;
    Ok(js_sys::Array::from(&addresses).iter().filter_map(|it| it.as_string()).collect())
}

/// The text of a style sheet, fetched without the person's cookies.
pub async fn fetch_style_sheet(url: &str) -> Option<String> {
    settle(|| Ok(fetchStyleSheet(url, "force-cache").into())).await.ok()?.as_string()
}

/// The same for a sheet that is to take the place of the page's, and so must not be an earlier version.
pub async fn fetch_current_style_sheet(url: &str) -> Option<String> {
    settle(|| Ok(fetchStyleSheet(url, "no-cache").into())).await.ok()?.as_string()
}

/// A script or a source map.
pub struct ScriptFile {
    pub text: String,
    /// Its `ETag`, or else its `Last-Modified`.
    pub version: Option<String>,
    pub source_map_header: Option<String>,
}

/// Fetches it without the person's cookies, or says why it cannot.
pub async fn fetch_script_file(url: &str, max_bytes: usize) -> Result<ScriptFile, String> {
    let answer = settle(|| Ok(fetchScriptFile(url, max_bytes).into()))
        .await
        .map_err(|_| "its server did not send it")?;
    if let Some(problem) = answer.as_string() {
        return Err(problem);
    }
    let part = |index| js_sys::Array::from(&answer).get(index).as_string();
    Ok(ScriptFile { text: part(0).unwrap_or_default(), version: part(1), source_map_header: part(2) })
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct EvaluateOptions {
    pub await_promise: bool,
    pub by_value: bool,
    pub max_chars: u32,
    /// The probe has passed one on.
    pub has_element: bool,
}

/// How the person switches user scripts on, where the reason's own hint does not hold.
pub fn user_scripts_hint() -> Option<&'static str> {
    is_firefox().then_some(
        "Ask the person to turn on “Scripts on strict pages” in Lendtab's settings, or the \
         permission for scripts at about:addons. Every other command works here without it.",
    )
}

pub enum Evaluation {
    /// With the JSON of the outcome.
    Finished(String),
    /// Nothing ran: the page forbids eval, and user scripts are off.
    Forbidden,
    /// The document went away first.
    Interrupted,
}

pub async fn evaluate(
    tab: TabId,
    frame: i32,
    code: &str,
    options: &EvaluateOptions,
    document: Option<&str>,
) -> BrowserResult<Evaluation> {
    let answer =
        settle(|| Ok(runCode(tab, frame, code, &json!(options).to_string(), document).into())).await?;
    let otherwise = if answer == false { Evaluation::Forbidden } else { Evaluation::Interrupted };
    Ok(answer.as_string().map_or(otherwise, Evaluation::Finished))
}
