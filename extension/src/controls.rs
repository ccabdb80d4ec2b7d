//! What the person's controls do: Show, Pause, Stop, Take back, a message, and lending a tab unasked.

use lendtab_core::address::origin;
use lendtab_core::user::feed::{Kind, Status};
use lendtab_core::user::interventions::MAX_MESSAGE_CHARS;
use lendtab_core::user::panel::{PanelCommand, SessionSummary};
use lendtab_core::user::pause::Pauses;
use lendtab_core::user::settings::Grant;
use lendtab_protocol::commands::SessionsStopped;
use lendtab_protocol::text::shorten;
use lendtab_protocol::{Error, FromPerson, Reason, Result, TabId};
use serde_json::json;
use wasm_bindgen_futures::spawn_local;

use crate::chrome::{self, tabs};
use crate::commands::lendable;
use crate::idle::Busy;
use crate::oversight::{change_pauses, record};
use crate::{agent_window, feed, foreground, key_shield, live, loans, sessions, state};

pub fn operate(control: PanelCommand) {
    match control {
        PanelCommand::Pause(session) => pause(session),
        PanelCommand::Resume(session) => resume(session),
        PanelCommand::Say { session, text } => say(&session, shorten(text.trim(), MAX_MESSAGE_CHARS)),
        PanelCommand::Stop(session) => chosen(&session).into_iter().for_each(|id| attempt("stop", stop(id))),
        PanelCommand::Show(tab) => attempt("show the tab", show(tab)),
        PanelCommand::TakeBack(tab) => attempt("take the tab back", take_back(tab)),
        PanelCommand::KeepLive(tab) => attempt("keep the tab live", live::start(tab)),
        PanelCommand::StopLive(tab) => live::stop(tab),
        PanelCommand::Offer { session, tab, origin } => attempt("lend the tab", offer(session, tab, origin)),
    }
}

/// The popup may be gone by the time that something fails, so a notification says it.
fn attempt(what: &'static str, work: impl Future<Output = Result<()>> + 'static) {
    spawn_local(async move {
        let Err(Error { message, .. }) = work.await else { return };
        let title = format!("Lendtab could not {what}");
        feed::tell("", format!("{title}: {message}"));
        let notification =
            json!({ "type": "basic", "iconUrl": "icon-128.png", "title": title, "message": message });
        chrome::send("notifications.create", json!(["failure", notification]));
    });
}

/// The one session, or all.
fn chosen(session: &Option<String>) -> Vec<String> {
    let all: Vec<_> = state::read(|state| state.registry.sessions().map(|it| it.id.clone()).collect());
    all.into_iter().filter(|id| session.as_ref().is_none_or(|one| one == id)).collect()
}

fn pause(session: Option<String>) {
    match &session {
        None => change_pauses(|pauses| pauses.all = true),
        Some(id) => {
            // It may have ended this very moment, and its agent must still not start another.
            let mark = state::read(|state| state.registry.session(id).map_or(id.clone(), |it| it.mark()));
            change_pauses(|pauses| _ = pauses.sessions.insert(id.clone(), mark));
        }
    }
    for id in chosen(&session) {
        record(|interventions, _| interventions.withdraw(&id, &FromPerson::Resumed));
    }
    tell_about(&session, "paused");
}

fn resume(session: Option<String>) {
    let held = |id: &String| state::read(|state| state.pauses.holds(id));
    let were_held: Vec<_> = chosen(&session).into_iter().filter(held).collect();
    change_pauses(|pauses| match &session {
        Some(id) => _ = pauses.sessions.remove(id),
        None => *pauses = Pauses::default(),
    });
    for id in were_held.iter().filter(|id| !held(id)) {
        record(|interventions, _| interventions.post(id, FromPerson::Resumed));
    }
    tell_about(&session, "resumed");
}

fn tell_about(session: &Option<String>, verb: &str) {
    match session {
        Some(id) => feed::tell(id, format!("You {verb} the session")),
        None => feed::tell("", format!("You {verb} all agents")),
    }
}

fn say(session: &str, text: String) {
    let message = FromPerson::Message { text: text.clone() };
    let status = match record(|interventions, _| interventions.post(session, message)) {
        true => Status::Pending,
        false => Status::Failed("Not sent: too many messages are waiting".into()),
    };
    feed::add(session, Kind::Message, text, status);
}

async fn stop(id: String) -> Result<()> {
    record(|interventions, registry| interventions.stop(registry, &id));
    feed::tell(&id, "You stopped the session");
    let mut report = SessionsStopped::default();
    sessions::stop(&id, &mut report).await;
    report.return_failures.first().map_or(Ok(()), |it| Err(Error::new(Reason::CleanupFailed, &it.message)))
}

pub async fn show(tab: TabId) -> Result<()> {
    let window = tabs::get(tab).await?.window_id;
    key_shield::lift(window).await;
    tabs::update(tab, json!({ "active": true })).await?;
    foreground::before_taking().await;
    foreground::focus(window).await.map(drop)
}

async fn take_back(tab: TabId) -> Result<()> {
    let lease = state::until(|state| match state.registry.lease(tab) {
        Some(lease) if lease.in_transit => None,
        lease => Some(lease.filter(|lease| lease.home.is_some()).cloned()),
    });
    let Some(lease) = lease.await else { return Ok(()) };
    record(|interventions, registry| interventions.take_back(registry, &lease.session, tab));
    state::update_registry(|registry| registry.note_loss(tab, "was taken back by the person"));
    feed::tell(&lease.session, "You took a tab back");
    loans::send_home(tab).await?;
    agent_window::show_current(&lease.session).await;
    Ok(())
}

/// Lends the tab at once, so that the agent needs no call to get it. Its current tab stays as it is.
async fn offer(session: String, id: TabId, shown: String) -> Result<()> {
    // The loan gets its full time, however long the agent has been quiet.
    let _busy = Busy::begin(&session);
    let window = agent_window::ensure(&session).await?;
    let tab = lendable(id).await?;
    if std::iter::once(&tab.url).chain(&tab.pending_url).any(|url| origin(url) != shown) {
        return Err(Error::new(Reason::TabChanged, format!("the tab has left {shown}")));
    }
    loans::take(session.clone(), tab, window, Grant::default()).await?;
    feed::tell(&session, format!("You lent it a tab on {shown}"));
    record(|interventions, _| {
        interventions.lend(&session, id);
        interventions.post(&session, FromPerson::Offer { tab_id: id, origin: shown })
    });
    Ok(())
}

/// Gives the context menu of web pages one item for each session, with the session's id as its own.
pub fn list_in_menu(sessions: &[SessionSummary]) {
    chrome::send("contextMenus.removeAll", json!([]));
    for SessionSummary { id, mark, .. } in sessions {
        // Chrome puts the selected text in the place of %s, and takes & for an access key.
        let title = format!("Lend this tab to {}", mark.replace('%', "％").replace('&', "&&"));
        let pages = ["http://*/*", "https://*/*"];
        let item =
            json!({ "id": id, "title": title, "contexts": ["page", "frame"], "documentUrlPatterns": pages });
        chrome::send("contextMenus.create", json!([item]));
    }
}

pub fn on_menu_clicked(session: String, tab: TabId, url: &str) {
    operate(PanelCommand::Offer { session, tab, origin: origin(url) });
}
