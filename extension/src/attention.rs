//! Opening the popup. It takes the keyboard, so it opens unasked only for a person who is not using theirs.

use lendtab_protocol::{Result, WindowId};
use serde_json::{Value, json};

use crate::chrome::{self, windows};
use crate::{foreground, state};

/// The shortest time that Chrome measures.
const IDLE_SECONDS: u32 = 15;
const POPUP: &str = "popup.html";
/// `static/unasked.js` and the popup itself look for this.
const UNASKED_POPUP: &str = "popup.html?unasked";

/// Whether the person has touched neither keyboard nor mouse for a while, in any application.
pub async fn person_is_idle() -> bool {
    chrome::call::<String>("idle.queryState", json!([IDLE_SECONDS])).await.is_ok_and(|state| state == "idle")
}

/// Opens the popup in the focused window, if there is one and the person is idle.
pub async fn offer_popup() {
    let focused =
        windows::all().await.unwrap_or_default().into_iter().find(|it| it.is_normal() && it.focused);
    if let Some(window) = focused
        && person_is_idle().await
    {
        chrome::send("action.setPopup", json!([{ "popup": UNASKED_POPUP }]));
        _ = chrome::run("action.openPopup", json!([{ "windowId": window.id }])).await;
        reset_popup();
    }
}

/// Also run at start-up, since a worker may have died between the two.
pub fn reset_popup() {
    chrome::send("action.setPopup", json!([{ "popup": POPUP }]));
}

/// Opens the popup for a person who asked for it, first focusing a window if none is.
pub async fn open_popup() -> Result<()> {
    let normal = windows::all().await?.into_iter().filter(windows::Window::is_normal);
    let is_personal = |id| !state::read(|state| state.registry.is_agent_window(id));
    let Some(window) = normal.max_by_key(|window| (window.focused, is_personal(window.id))) else {
        return Ok(());
    };
    foreground::focus(window.id).await?;
    chrome::run("action.openPopup", json!([{ "windowId": window.id }])).await
}

/// Whether this window's popup is open. Chrome then calls no window focused, and would close the popup if
/// another tab came to the front.
pub async fn popup_is_open_in(window: WindowId) -> bool {
    let popups = chrome::call::<Vec<Value>>("runtime.getContexts", json!([{ "contextTypes": ["POPUP"] }]));
    let last = chrome::call::<windows::Window>("windows.getLastFocused", json!([]));
    popups.await.is_ok_and(|open| !open.is_empty()) && last.await.is_ok_and(|last| last.id == window)
}
