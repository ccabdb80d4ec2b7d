//! Bringing a session's window forward for a stated reason, and sending it back.

use lendtab_core::user::focus::{Interruption, check_reason};
use lendtab_protocol::{Result, TabId, WindowId};
use wasm_bindgen_futures::spawn_local;

use super::agent_window;
use crate::browser::surfaces::Notification;
use crate::browser::tabs;
use crate::page::key_shield::{self, Purpose, Shield};
use crate::runtime::clock::{uninterrupted, within};
use crate::state::handles::OnTab;
use crate::state::{masking, outbox, pending_notices, registry};
use crate::user::focus;

/// The Agent Window is in front for the length of one command, unless the person types.
pub struct Foreground {
    window: WindowId,
    session: String,
    /// None if the person was in the window already, and once focus has been seen to.
    shield: Option<Shield>,
}

impl Foreground {
    pub async fn for_command(tab: &OnTab) -> Result<Option<Self>> {
        let Some(reason) = tab.call().scope.foreground.as_deref().map(check_reason).transpose()? else {
            return Ok(None);
        };
        agent_window::stop_being_guest(tab.session()).await?;
        let (id, session, window) =
            (tab.id(), tab.session().to_owned(), tabs::get(tab.id()).await?.window_id);
        // If the call ends meanwhile, this is dropped when the window is in front, and so sends it back.
        let front = uninterrupted(async move {
            let shield = raise(&session, window, Some(id), reason, Purpose::Takeover).await?;
            Result::<_>::Ok(Self { window, session, shield })
        });
        let front = front.await?;
        let shown =
            tab.until(|tab| (tab.page.is_none_or(|page| !page.hidden) || front.has_ended()).then_some(()));
        within(focus::FOCUS_TIMEOUT_MS, shown).await;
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
        tab.call().notices.borrow_mut().focus_restored = Some(restored);
        let Some(interruption) = self.shield.take().and_then(|shield| shield.interruption()) else {
            return result;
        };
        result.map_err(|error| {
            pending_notices::withdraw(&self.session, interruption.words());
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
        None => focus::step_back(window).await,
        Some(Interruption::Key) => focus::loses_focus(window).await,
        Some(Interruption::Click) => false,
    }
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
    let reason = masking::masked_words(session, &reason);
    let mark = registry::update_session(session, |session| {
        session.foreground_reason = Some(reason.clone());
        session.mark()
    })?;
    focus::note_taken(session, &reason);
    outbox::log(format!("session {session} took focus: {reason}"));
    Notification { silent: true, ..Notification::new(format!("{mark} came to the front"), reason) }
        .show("foreground");
    let is_in_front = match tab {
        Some(tab) => tabs::get(tab).await?.active,
        None => true,
    };
    if is_in_front && focus::has_focus(window).await && !key_shield::is_up_in(window) {
        return Ok(None);
    }
    Shield::bring_forward(session, window, tab, purpose).await.map(Some)
}
