//! Keeping each session's account, and checking it against the browser for a receipt.

use lendtab_core::session::receipt::{Kind, ReceiptLog, Resource};
use lendtab_core::user::feed::remark;
use lendtab_protocol::commands::{DownloadState, Fate, Piece, Receipt, SessionReceipt, SessionWrote};
use lendtab_protocol::text::shorten;
use lendtab_protocol::{Handle, Result, TabId};
use serde_json::json;

use crate::chrome::tabs::{self, Tab};
use crate::context::InSession;
use crate::files::downloads;
use crate::{clock, secrets, state};

const MAX_PATH_CHARS: usize = 1024;

/// Changes a session's account, if the session is still there.
pub fn enter<T>(session: &str, change: impl FnOnce(&mut ReceiptLog) -> T) -> Option<T> {
    state::update_registry(|registry| {
        registry.session_mut(session).ok().map(|it| change(&mut it.receipt_log))
    })
}

/// Counts a thing for whichever session has it open.
pub fn settle(thing: Resource, fate: Fate, detail: &str) {
    if state::read(|state| {
        state.registry.sessions().any(|it| it.receipt_log.open_resources().contains(&thing))
    }) {
        state::update_registry(|registry| {
            registry.receipt_logs().for_each(|it| it.settle(thing, fate, detail))
        });
    }
}

pub fn took_focus(session: &str, reason: &str) {
    let reason = remark(&secrets::masked_words(session, reason)).unwrap_or_default();
    enter(session, |account| account.took_focus(reason, clock::now()));
}

/// Enters the window of a tab that has just arrived in it, if it was opened for that tab.
pub async fn note_new_window(session: &str, tab: TabId) {
    let Ok(Tab { window_id, .. }) = tabs::get(tab).await else { return };
    let is_alone = tabs::query(json!({ "windowId": window_id })).await.is_ok_and(|tabs| tabs.len() == 1);
    if is_alone && !state::read(|state| state.registry.is_agent_window(window_id)) {
        enter(session, |account| account.create((Kind::Window, window_id)));
    }
}

/// The receipt, after a look at what is really there. For a session that has `ended`, nothing stays open.
pub async fn draw_up(session: &str, ended: bool) -> Result<Receipt> {
    let things = state::read(|state| {
        state.registry.session(session).map(|it| it.receipt_log.open_resources().to_vec())
    })?;
    let open_tabs = tabs::query(json!({})).await?;
    let mut fates = Vec::new();
    for &thing in &things {
        let fate = match thing {
            (Kind::Download, id) => fate_of_download(id, ended).await,
            _ => fate_among(&open_tabs, thing, &things, ended),
        };
        fates.extend(fate.map(|(fate, detail)| (thing, fate, detail)));
    }
    state::update_registry(|registry| {
        let account = &mut registry.session_mut(session)?.receipt_log;
        fates.iter().for_each(|(thing, fate, detail)| account.settle(*thing, *fate, detail));
        if ended {
            account.close();
        }
        Ok(account.receipt(session))
    })
}

/// A window or a group lasts as long as it has a tab.
fn fate_among(
    open_tabs: &[Tab],
    (kind, id): Resource,
    own: &[Resource],
    ended: bool,
) -> Option<(Fate, String)> {
    let holds = |tab: &&Tab| match kind {
        Kind::Window => tab.window_id == id,
        Kind::Group => tab.group() == Some(id),
        _ => tab.id == id,
    };
    let mut held = open_tabs.iter().filter(holds).peekable();
    let (fate, detail) = match held.peek().is_some() {
        false => (Fate::Closed, ""),
        true if !ended => return None,
        true if held.all(|tab| own.contains(&(Kind::Tab, tab.id))) => (Fate::Unknown, "still closing"),
        true => (Fate::Retained, "it holds tabs that are not the session's"),
    };
    Some((fate, detail.into()))
}

async fn fate_of_download(id: i32, ended: bool) -> Option<(Fate, String)> {
    let Some(item) = downloads::item(id).await.ok()? else { return Some((Fate::Closed, String::new())) };
    let name = item.filename.rsplit(['/', '\\']).next().unwrap_or_default();
    match item.state {
        DownloadState::Interrupted => Some((Fate::Closed, String::new())),
        // Until the end, `download` may yet move it.
        _ if !ended => None,
        DownloadState::Complete => {
            Some((Fate::Retained, format!("{name} is in the browser's downloads folder")))
        }
        _ => Some((Fate::Unknown, format!("{name} had not finished"))),
    }
}

impl Handle<SessionReceipt> for InSession {
    async fn handle(&self, _: SessionReceipt) -> Result<Receipt> {
        draw_up(&self.id, false).await
    }
}

impl Handle<SessionWrote> for InSession {
    async fn handle(&self, request: SessionWrote) -> Result<Piece> {
        enter(&self.id, |account| account.wrote(&shorten(&request.written, MAX_PATH_CHARS)));
        Ok(Piece::default())
    }
}
