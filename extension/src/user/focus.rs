//! Moving focus between windows, and giving it back.

use std::cell::Cell;

use lendtab_core::session::registry::Session;
use lendtab_core::user::feed::remark;
use lendtab_protocol::{Result, TabId, WindowId};

use super::settings;
use crate::browser::capabilities::Capabilities;
use crate::browser::error::BrowserResult;
use crate::browser::windows::{self, Window, WindowState};
use crate::browser::{surfaces, tabs};
use crate::runtime::clock::{self, within};
use crate::state::{masking, registry};

/// The window manager moves focus in its own time.
pub const FOCUS_TIMEOUT_MS: u64 = 1500;
/// Less, since the person is losing keys meanwhile.
const YIELD_TIMEOUT_MS: u64 = 300;
const MINIMISE_ATTEMPTS: u32 = 4;

thread_local! {
    /// The window that had focus before one of ours took it; none for another application.
    static OWED_TO: Cell<Option<WindowId>> = Cell::default();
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
    let focused = match focused_window().await {
        None => surfaces::window_under_popup().await,
        focused => focused,
    };
    if !focused.is_some_and(registry::is_agent_window) {
        OWED_TO.set(focused);
    }
}

pub fn is_owed_to(window: WindowId) -> bool {
    OWED_TO.get() == Some(window)
}

/// Focuses a window, and says whether it got focus.
pub async fn take(window: WindowId) -> Result<bool> {
    windows::set_focused(window, true).await?;
    Ok(gains_focus(window).await)
}

/// Has the session's receipt say that it took focus, and why.
pub fn note_taken(session: &str, reason: &str) {
    let reason = remark(&masking::masked_words(session, reason)).unwrap_or_default();
    registry::update_receipt(session, |receipt| receipt.took_focus(reason, clock::now()));
}

/// Returns focus from `window` to where the person had it, unless they have moved it since.
pub async fn give_back(window: WindowId) -> bool {
    match (has_focus(window).await, OWED_TO.get()) {
        (false, _) => false,
        (true, Some(owed)) if owed != window => take(owed).await.unwrap_or(false),
        // Another application cannot be focused; stepping back at least uncovers it.
        (true, _) => {
            _ = windows::lower(window).await;
            false
        }
    }
}

/// [`give_back`], for a person who may be typing. No call can focus another application, and an X11 window that
/// only steps back keeps the keyboard. A minimised one lets it go.
pub async fn step_back(window: WindowId) -> bool {
    if OWED_TO.get().is_none() && has_focus(window).await {
        // Firefox ignores this while it still counts a window that has just come back as minimised.
        for _ in 0..MINIMISE_ATTEMPTS {
            _ = windows::set_state(window, WindowState::Minimized).await;
            if loses_focus(window).await {
                break;
            }
        }
        return false;
    }
    give_back(window).await
}

/// Shows a session's current tab after another has been in front, whichever neighbour the browser chose.
pub async fn show_current_tab(session: &str) {
    if let Ok(Some(tab)) = registry::session(session, Session::current_tab) {
        _ = show_tab(tab).await;
    }
}

/// Brings a leased tab to the front of its window, unless that is the person's.
pub async fn show_tab(tab: TabId) -> Result<()> {
    if !registry::is_guest_tab(tab) {
        tabs::activate(tab).await?;
    }
    Ok(())
}

/// Whether the browser may take the keyboard for a moment: the person is idle, or has accepted that.
pub async fn may_interrupt() -> bool {
    settings::read(|settings| settings.opens_at_once) || surfaces::person_is_idle().await
}

/// Opens a window, and gives focus back if the browser is one that takes it.
pub async fn keep_while(opening: impl Future<Output = BrowserResult<Window>>) -> Result<Window> {
    if Capabilities::get().quiet_windows {
        return Ok(opening.await?);
    }
    let (before, owed) = (focused_window().await, OWED_TO.get());
    let window = opening.await?;
    if gains_focus(window.id).await {
        OWED_TO.set(before);
        step_back(window.id).await;
        // One of our windows may have had it, and owes it still.
        OWED_TO.set(if before.is_some_and(registry::is_agent_window) { owed } else { before });
    }
    Ok(window)
}
