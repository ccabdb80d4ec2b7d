//! Recording the person in a session's tabs.

use lendtab_core::address::{is_web_page, origin};
use lendtab_core::session::recording::{RecordedInput, Recording};
use lendtab_core::view::CaptureRequest;
use lendtab_protocol::commands::{JournalName, RecordPerson, SessionsStopped};
use lendtab_protocol::text::{one_line, shorten};
use lendtab_protocol::{Handle, Result, TabId};
use serde_json::{Value, json};

use crate::context::InSession;
use crate::dialogs::in_every_frame;
use crate::idle::Busy;
use crate::key_shield::Purpose;
use crate::probe::TOP_FRAME;
use crate::{agent_window, chrome, feed, foreground, guard, journal, probe, sessions, state};

const MAX_PURPOSE_CHARS: usize = 300;
const OPERATION: &str = "recordPerson";

impl Handle<RecordPerson> for InSession {
    async fn handle(&self, request: RecordPerson) -> Result<JournalName> {
        if request.wait {
            return std::future::pending().await;
        }
        let purpose = shorten(one_line(&request.purpose).trim(), MAX_PURPOSE_CHARS);
        let window = agent_window::ensure(&self.id).await?;
        let (is_new, group, title) = state::update_registry(|registry| {
            let session = registry.session_mut(&self.id)?;
            let is_new = session.recording.is_none();
            session.recording.get_or_insert(Recording::new(purpose.clone()));
            Ok((is_new, session.group, session.mark()))
        })?;
        if is_new {
            journal::write(&self.id, json!({ "command": "record", "purpose": purpose }));
            feed::tell(&self.id, "Recording what you do in its window");
            for tab in
                state::read(|state| Vec::from_iter(state.registry.leases_of(&self.id).map(|it| it.tab)))
            {
                listen_in(tab, TOP_FRAME, &self.id).await;
            }
            chrome::send("tabGroups.update", json!([group, { "title": title, "color": "red" }]));
            let reason = "What you do in this window is recorded. Press Alt+Shift+L to finish.";
            foreground::raise(&self.id, window, None, reason.into(), Purpose::Recording).await?;
        }
        self.journal_name()
    }
}

/// The session that holds `tab`, if it is recording.
fn recorder_of(tab: TabId) -> Option<String> {
    state::read(|state| {
        let session = state.registry.session(&state.registry.lease(tab)?.session).ok()?;
        session.recording.as_ref().map(|_| session.id.clone())
    })
}

fn change<T>(session: &str, change: impl FnOnce(&mut Recording) -> T) -> Option<T> {
    state::update_registry(|registry| registry.session_mut(session).ok()?.recording.as_mut().map(change))
}

/// Has a new document report the person's deeds, if its session is recording.
pub async fn listen_in(tab: TabId, frame: i32, session: &str) {
    if recorder_of(tab).is_none() {
        return;
    }
    let request = json!(CaptureRequest::default());
    _ = probe::run(tab, frame, session, OPERATION, &request.to_string()).await;
    // A lent tab comes with its frames, as does a page from the back/forward cache.
    if frame == TOP_FRAME {
        in_every_frame(tab, session, OPERATION, request).await;
    }
}

pub fn on_deed(tab: TabId, frame: i32, json: &str) {
    let (Some(session), Ok(deed)) = (recorder_of(tab), lendtab_core::json::parse::<RecordedInput>(json))
    else {
        return;
    };
    drop(Busy::begin(&session));
    if state::read(|state| state.pauses.holds(&session)) {
        return leave_gap(&session, "agents were paused for a part of it");
    }
    if let Some(capture) = &deed.capture {
        if guard::hides_report(tab, frame == TOP_FRAME, &capture.url) {
            return leave_gap(&session, "a part of it was on a site that is closed to the session");
        }
        state::update_registry(|registry| {
            let known = &mut registry.session_mut(&session).ok()?.filled_secrets;
            capture.secrets.iter().for_each(|secret| known.add(secret));
            Some(())
        });
    }
    let place = journal::place(tab);
    for entry in change(&session, |recording| recording.note(deed, frame, place)).unwrap_or_default() {
        journal::write(&session, entry);
    }
}

/// A tab has a new address. `how` holds Chrome's words for the kind of transition.
pub fn on_navigated(tab: TabId, url: &str, how: &[&str]) {
    let Some(session) = recorder_of(tab).filter(|_| is_web_page(url)) else { return };
    finish_typing(&session);
    if guard::is_closed(tab) {
        let why = format!("it went on to {}, which is closed to the session", origin(url));
        let notification = json!({
            "type": "basic",
            "iconUrl": "icon-128.png",
            "title": "This page is not being recorded",
            "message": format!("The recording has no access to {}.", origin(url)),
        });
        chrome::send("notifications.create", json!(["recording", notification]));
        return leave_gap(&session, &why);
    }
    if state::read(|state| state.pauses.holds(&session)) {
        return leave_gap(&session, "agents were paused for a part of it");
    }
    let says = |words: &[&str]| words.iter().any(|word| how.contains(word));
    let (command, params) = match () {
        () if says(&["client_redirect"]) => ("arrival", Value::Null),
        () if says(&["forward_back"]) => ("navigate", json!({ "url": url })),
        () if says(&["reload"]) => ("reload", Value::Null),
        () if says(&["from_address_bar", "typed", "auto_bookmark"]) => ("navigate", json!({ "url": url })),
        () => ("arrival", Value::Null),
    };
    journal::write(&session, json!({ "command": command, "params": params, "place": journal::place(tab) }));
}

fn leave_gap(session: &str, why: &str) {
    journal::write(session, json!({ "command": "gap", "why": why }));
}

pub fn finish_typing(session: &str) {
    let is_recording =
        state::read(|state| state.registry.session(session).is_ok_and(|it| it.recording.is_some()));
    if is_recording && let Some(entry) = change(session, Recording::finish_typing).flatten() {
        journal::write(session, entry);
    }
}

/// A recording ends with its window, or with its last tab.
pub async fn end_closed_recordings() {
    loop {
        let closed = state::until(|state| {
            let mut recording = state.registry.sessions().filter(|it| it.recording.is_some() && !it.stopping);
            let closed =
                recording.find(|it| it.window.is_none() || state.registry.leases_of(&it.id).next().is_none());
            closed.map(|session| session.id.clone())
        });
        sessions::stop(&closed.await, &mut SessionsStopped::default()).await;
    }
}
