//! Keep live: a captured tab runs and draws however well it is hidden. `static/offscreen.js` holds the streams.

use lendtab_protocol::{Error, Reason, Result, TabId};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::chrome::tabs::{self, Tab};
use crate::clock::within;
use crate::{chrome, state};

/// How long a tab that the person has just lent may take to arrive.
const ARRIVAL_TIMEOUT_MS: u64 = 15_000;

async fn ask_offscreen<T: DeserializeOwned>(request: Value) -> Result<T> {
    let answer: Result<T, String> = chrome::call("runtime.sendMessage", json!([request])).await?;
    answer.map_err(|cause| Error::new(Reason::BrowserError, cause))
}

/// Chrome refuses unless the person has invoked the extension on this tab. The id is of no use outside it.
pub async fn stream_id(tab: TabId) -> Result<String> {
    chrome::call("tabCapture.getMediaStreamId", json!([{ "targetTabId": tab }])).await
}

/// Captures a leased tab, at the person's wish.
pub async fn start(tab: TabId) -> Result<()> {
    let arrived = state::until(|state| state.registry.lease(tab).filter(|it| !it.in_transit).map(drop));
    if within(ARRIVAL_TIMEOUT_MS, arrived).await.is_some() && !is_live(tab) {
        ask_offscreen::<()>(json!({ "streams": "hold", "tab": tab, "stream": stream_id(tab).await? }))
            .await?;
        note_stream(tab);
    }
    Ok(())
}

pub fn stop(tab: TabId) {
    on_stream_ended(tab);
    chrome::send("runtime.sendMessage", json!([{ "streams": "drop", "tab": tab }]));
}

pub fn on_stream_ended(tab: TabId) {
    state::update_tab(tab, |tab| tab.live = false);
}

/// Takes up the streams that an earlier worker began.
pub async fn resume() {
    let held: Vec<TabId> = ask_offscreen(json!({ "streams": "list" })).await.unwrap_or_default();
    held.into_iter().for_each(note_stream);
}

/// A stream never outlives its lease.
fn note_stream(tab: TabId) {
    if state::update_tab(tab, |tab| tab.live = true).is_none() {
        stop(tab);
    }
}

fn is_live(tab: TabId) -> bool {
    state::read(|state| state.tabs.get(&tab).is_some_and(|tab| tab.live))
}

/// The stream's latest frame, as a PNG in a data URL.
pub async fn photograph(tab: TabId) -> Result<String> {
    let Tab { width, height, .. } = tabs::get(tab).await?;
    ask_offscreen(
        json!({ "streams": "photograph", "tab": tab, "shape": f64::from(width) / f64::from(height) }),
    )
    .await
}
