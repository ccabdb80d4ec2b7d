//! Taking focus for a stated reason, and giving it back.

use lendtab_core::focus::check_reason;
use lendtab_protocol::{Result, WindowId};
use serde_json::json;
use wasm_bindgen_futures::spawn_local;

use crate::chrome::{self, tabs, windows};
use crate::clock::{self, within};
use crate::context::OnTab;
use crate::{host_link, state};

/// The window manager moves focus in its own time.
const FOCUS_PATIENCE_MS: u64 = 1500;

/// The Agent Window is in front for the length of one command.
pub struct Foreground(Option<WindowId>);

impl Foreground {
    pub async fn for_command(tab: &OnTab) -> Result<Option<Self>> {
        let Some(reason) = tab.call.scope.foreground.as_deref().map(check_reason).transpose()? else {
            return Ok(None);
        };
        let window = tabs::get(tab.id).await?.window_id;
        let front = Self(Some(window));
        tabs::update(tab.id, json!({ "active": true })).await?;
        raise(&tab.session, window, reason).await?;
        within(FOCUS_PATIENCE_MS, tab.until(|tab| tab.page.is_none_or(|page| !page.hidden).then_some(())))
            .await;
        Ok(Some(front))
    }

    pub async fn give_back(mut self) -> bool {
        match self.0.take() {
            Some(window) => give_back(window).await,
            None => false,
        }
    }
}

impl Drop for Foreground {
    fn drop(&mut self) {
        if let Some(window) = self.0 {
            spawn_local(async move { _ = give_back(window).await });
        }
    }
}

/// Asked each time, since Chrome's focus events are not reliable on every window manager.
async fn focused_window() -> Option<WindowId> {
    windows::all().await.ok()?.into_iter().find(|window| window.focused).map(|window| window.id)
}

/// Whether `window` has focus, or gets it soon.
pub async fn gains_focus(window: WindowId) -> bool {
    let arrival = async {
        while focused_window().await != Some(window) {
            clock::sleep(5).await;
        }
    };
    within(FOCUS_PATIENCE_MS, arrival).await.is_some()
}

/// Notes where focus is owed, unless one of our windows has it already.
pub async fn before_taking() {
    let focused = focused_window().await;
    state::update(|state| {
        if !focused.is_some_and(|window| state.registry.is_agent_window(window)) {
            state.focus_owed_to = focused;
        }
    });
}

/// Brings a session's window forward, and tells the person why.
pub async fn raise(session: &str, window: WindowId, reason: String) -> Result<()> {
    let mark = state::update_registry(|registry| {
        let session = registry.session_mut(session)?;
        session.foreground_reason = Some(reason.clone());
        Ok(session.mark())
    })?;
    crate::receipts::took_focus(session, &reason);
    host_link::log(format!("session {session} took focus: {reason}"));
    let title = format!("{mark} came to the front");
    let notification = json!({ "type": "basic", "iconUrl": "icon-128.png", "title": title, "message": reason, "silent": true });
    chrome::send("notifications.create", json!(["foreground", notification]));
    before_taking().await;
    focus(window).await.map(drop)
}

/// Focuses a window, and says whether it got focus.
pub async fn focus(window: WindowId) -> Result<bool> {
    windows::update(window, json!({ "focused": true })).await?;
    Ok(gains_focus(window).await)
}

/// Returns focus from `window` to where the person had it, unless they have moved it since.
pub async fn give_back(window: WindowId) -> bool {
    match (focused_window().await == Some(window), state::read(|state| state.focus_owed_to)) {
        (false, _) => false,
        (true, Some(owed)) if owed != window => focus(owed).await.unwrap_or(false),
        // Another application cannot be focused; stepping back at least uncovers it.
        (true, _) => {
            _ = windows::update(window, json!({ "focused": false })).await;
            false
        }
    }
}
