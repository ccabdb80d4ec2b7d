//! Opening the popup. It takes the keyboard, so it opens unasked only for a person who is not using theirs.

use lendtab_protocol::Result;

use super::focus;
use crate::browser::surfaces;
use crate::browser::windows::{self, Window};
use crate::state::registry;

const PAGE: &str = "popup.html";
/// `static/unasked.js` and the popup itself look for this.
const UNASKED_PAGE: &str = "popup.html?unasked";

/// Opens the popup in the focused window, if there is one and the person is idle.
pub async fn offer() {
    let focused =
        windows::all().await.unwrap_or_default().into_iter().find(|it| it.is_normal() && it.focused);
    if let Some(window) = focused
        && surfaces::person_is_idle().await
    {
        surfaces::set_popup_page(UNASKED_PAGE);
        _ = surfaces::open_popup(window.id).await;
        reset();
    }
}

/// Also run at start-up, since a worker may have died between the two.
pub fn reset() {
    surfaces::set_popup_page(PAGE);
}

/// Opens the popup for a person who asked for it, first focusing a window if none is.
pub async fn open() -> Result<()> {
    let normal = windows::all().await?.into_iter().filter(Window::is_normal);
    let Some(window) = normal.max_by_key(|it| (it.focused, !registry::is_agent_window(it.id))) else {
        return Ok(());
    };
    focus::take(window.id).await?;
    Ok(surfaces::open_popup(window.id).await?)
}
