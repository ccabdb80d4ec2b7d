//! Taking focus for a stated reason, and giving it back.

use lendtab_core::user::focus::{Interruption, check_reason};
use lendtab_protocol::{Result, TabId, WindowId};
use serde_json::json;
use wasm_bindgen_futures::spawn_local;

use crate::chrome::{self, tabs, windows};
use crate::clock::{self, within};
use crate::context::OnTab;
use crate::host_link;
use crate::key_shield::{self, Purpose, Shield};
use crate::state::{self, State};

/// The window manager moves focus in its own time.
const FOCUS_TIMEOUT_MS: u64 = 1500;
/// Less, since the person is losing keys meanwhile.
const YIELD_TIMEOUT_MS: u64 = 300;

/// The Agent Window is in front for the length of one command, unless the person types.
pub struct Foreground {
    window: WindowId,
    session: String,
    /// None if the person was in the window already, and once focus has been seen to.
    shield: Option<Shield>,
}

impl Foreground {
    pub async fn for_command(tab: &OnTab) -> Result<Option<Self>> {
        let Some(reason) = tab.call.scope.foreground.as_deref().map(check_reason).transpose()? else {
            return Ok(None);
        };
        let (id, session, window) = (tab.id, tab.session.clone(), tabs::get(tab.id).await?.window_id);
        // If the call ends meanwhile, this is dropped when the window is in front, and so sends it back.
        let front = clock::uninterrupted(async move {
            let shield = raise(&session, window, Some(id), reason, Purpose::Takeover).await?;
            Ok(Self { window, session, shield })
        });
        let front = front.await?;
        let shown =
            tab.until(|tab| (tab.page.is_none_or(|page| !page.hidden) || front.has_ended()).then_some(()));
        within(FOCUS_TIMEOUT_MS, shown).await;
        Ok(Some(front))
    }

    fn interruption(&self) -> Option<Interruption> {
        self.shield.as_ref()?.interruption()
    }

    pub fn has_ended(&self) -> bool {
        self.interruption() == Some(Interruption::Key)
    }

    /// Gives focus back, and has the command's outcome say what became of the takeover.
    pub async fn end<T>(mut self, tab: &OnTab, result: Result<T>) -> Result<T> {
        let restored = match self.shield.clone() {
            Some(shield) => hand_back(&shield, self.window).await,
            None => false,
        };
        tab.call.notices.borrow_mut().focus_restored = Some(restored);
        let Some(interruption) = self.shield.take().and_then(|shield| shield.interruption()) else {
            return result;
        };
        result.map_err(|error| {
            let untold = |state: &mut State| {
                _ = state
                    .untold
                    .get_mut(&self.session)
                    .map(|it| it.notes.retain(|note| note != interruption.words()))
            };
            state::update(untold);
            interruption.explain(error)
        })
    }
}

impl Drop for Foreground {
    fn drop(&mut self) {
        let window = self.window;
        if let Some(shield) = self.shield.take() {
            spawn_local(async move { _ = hand_back(&shield, window).await });
        }
    }
}

async fn hand_back(shield: &Shield, window: WindowId) -> bool {
    match shield.interruption() {
        None => step_back(window).await,
        Some(Interruption::Key) => loses_focus(window).await,
        Some(Interruption::Click) => false,
    }
}

/// Asked each time, since Chrome's focus events are not reliable on every window manager.
pub async fn focused_window() -> Option<WindowId> {
    windows::all().await.ok()?.into_iter().find(|window| window.focused).map(|window| window.id)
}

pub async fn has_focus(window: WindowId) -> bool {
    focused_window().await == Some(window)
}

/// Whether `window` has focus, or gets it soon.
pub async fn gains_focus(window: WindowId) -> bool {
    focus_becomes(window, true, FOCUS_TIMEOUT_MS).await
}

pub async fn loses_focus(window: WindowId) -> bool {
    focus_becomes(window, false, YIELD_TIMEOUT_MS).await
}

async fn focus_becomes(window: WindowId, wanted: bool, patience_ms: u64) -> bool {
    let change = async {
        while has_focus(window).await != wanted {
            clock::sleep(5).await;
        }
    };
    within(patience_ms, change).await.is_some()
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

/// Brings a session's window forward, with `tab` in front, and tells the person why. Gives the shield that keeps
/// their keys out of it, unless they were in that very place by their own choice.
pub async fn raise(
    session: &str,
    window: WindowId,
    tab: Option<TabId>,
    reason: String,
    purpose: Purpose,
) -> Result<Option<Shield>> {
    let reason = crate::secrets::masked_words(session, &reason);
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
    let is_in_front = match tab {
        Some(tab) => tabs::get(tab).await?.active,
        None => true,
    };
    if is_in_front && has_focus(window).await && !key_shield::is_up_in(window) {
        return Ok(None);
    }
    Shield::bring_forward(session, window, tab, purpose).await.map(Some)
}

/// Focuses a window, and says whether it got focus.
pub async fn focus(window: WindowId) -> Result<bool> {
    windows::update(window, json!({ "focused": true })).await?;
    Ok(gains_focus(window).await)
}

/// Returns focus from `window` to where the person had it, unless they have moved it since.
pub async fn give_back(window: WindowId) -> bool {
    match (has_focus(window).await, state::read(|state| state.focus_owed_to)) {
        (false, _) => false,
        (true, Some(owed)) if owed != window => focus(owed).await.unwrap_or(false),
        // Another application cannot be focused; stepping back at least uncovers it.
        (true, _) => {
            _ = windows::update(window, json!({ "focused": false })).await;
            false
        }
    }
}

/// [`give_back`], for a person who may be typing. No call can focus another application, and an X11 window that
/// only steps back keeps the keyboard. A minimised one lets it go.
pub async fn step_back(window: WindowId) -> bool {
    let is_owed_elsewhere = state::read(|state| state.focus_owed_to.is_none());
    if is_owed_elsewhere && has_focus(window).await {
        _ = windows::update(window, json!({ "state": "minimized" })).await;
        return false;
    }
    give_back(window).await
}
