//! How the person's interventions bear on a call: what they refuse, hold off, and add to its outcome.

use lendtab_core::session::registry::Registry;
use lendtab_core::user::feed::{Entry, Feed, Kind, Status};
use lendtab_core::user::interventions::{Interventions, QUIET_MS};
use lendtab_core::user::pause::Pauses;
use lendtab_protocol::commands::{SessionStart, TabBorrow, TabCreate, TabReturn, TabSelect};
use lendtab_protocol::wire::{Answer, Outcome, Scope};
use lendtab_protocol::{Effect, Error, FromPerson, Level, Reason, Request, Result, Spec, TabId, Tool};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::clock::{self, race};
use crate::context::InSession;
use crate::state::{self, State};
use crate::{chrome, feed};

/// Changes the interventions and stores them, so that a restarted worker finds them.
pub fn record<T>(change: impl FnOnce(&mut Interventions, &Registry) -> T) -> T {
    let output = state::update(|state| {
        let output = change(&mut state.interventions, &state.registry);
        state.interventions.sweep(&state.registry);
        output
    });
    chrome::send(
        "storage.session.set",
        state::read(|state| json!([{ "interventions": state.interventions }])),
    );
    output
}

/// Changes the pauses and stores them where not even a restart of the browser lifts them.
pub fn change_pauses(change: impl FnOnce(&mut Pauses)) {
    state::update(|state| change(&mut state.pauses));
    let stored = state::read(|state| json!([{ "pauses": { "version": 1, "paused": state.pauses } }]));
    chrome::send("storage.local.set", stored);
}

pub async fn restore() -> Result<()> {
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Stored {
        interventions: Interventions,
        feed: Feed,
    }
    let local: Value = chrome::call("storage.local.get", json!(["pauses"])).await?;
    if let Some(stored) = local.get("pauses") {
        // A pause that cannot be read is still a pause.
        let pauses =
            Pauses::deserialize(&stored["paused"]).unwrap_or(Pauses { all: true, ..Default::default() });
        state::update(|state| state.pauses = pauses);
    }
    let stored: Stored = chrome::call("storage.session.get", json!([["interventions", "feed"]])).await?;
    state::update(|state| (state.interventions, state.feed) = (stored.interventions, stored.feed));
    Ok(())
}

/// The tab that the agent believes a call is about.
pub fn meant_tab(spec: &Spec, scope: &Scope, params: &Value) -> Option<TabId> {
    match spec.level {
        Level::Tab => scope.tab_id.or_else(|| {
            state::read(|state| state.interventions.meant_tab(&state.registry, scope.session.as_ref()?))
        }),
        _ if spec.name == TabBorrow::SPEC.name => None,
        _ => TabId::deserialize(&params["tab"]).ok(),
    }
}

/// The session that a call names, unless it is someone else's.
fn callers_session<'a>(state: &State, scope: &'a Scope) -> Option<&'a str> {
    scope.session.as_deref().filter(|id| state.interventions.concern(&state.registry, id, scope))
}

/// Runs `work`, unless or until the person pauses, stops the session or takes the tab back.
pub async fn supervise<T>(
    spec: &Spec,
    scope: &Scope,
    tab: Option<TabId>,
    work: impl Future<Output = Result<T>>,
) -> Result<T> {
    let check = |state: &State| {
        let session = callers_session(state, scope);
        session.map_or(Ok(()), |id| state.interventions.check(&state.registry, id, tab))?;
        // A session that is not here may be another browser's.
        state.pauses.check(spec, session.filter(|id| state.registry.session(id).is_ok()))
    };
    if spec.level == Level::Browser {
        // Starting and stopping run to their end regardless.
        state::read(check)?;
        return work.await;
    }
    race(state::until(|state| check(state).err().map(Err)), work).await
}

/// Adds what the person has said and done to an outcome, good or bad.
pub fn deliver(spec: &Spec, scope: &Scope, mut outcome: Outcome) -> Outcome {
    if let Ok(Answer { result, .. }) = &outcome
        && spec.name == SessionStart::SPEC.name
        && result["reused"] != true
    {
        record(|interventions, _| interventions.forget(result["session_id"].as_str().unwrap_or_default()));
    }
    let Some(session) = state::read(|state| callers_session(state, scope)) else { return outcome };
    let chooses_tab = [TabBorrow::SPEC.name, TabCreate::SPEC.name, TabSelect::SPEC.name].contains(&spec.name);
    let refused_tab = outcome.as_ref().is_err_and(|error| error.reason == Reason::TabTakenBack);
    if refused_tab || (chooses_tab && outcome.is_ok()) {
        record(|interventions, _| {
            interventions.reorient(session);
            if let Some(tab) = outcome.as_ref().ok().and_then(|answer| answer.result["tab_id"].as_i64()) {
                interventions.lend(session, tab as TabId);
            }
        });
    }
    // The client keeps the answer to an internal call to itself, but not its error.
    let is_seen = spec.tool != Tool::Internal || outcome.is_err();
    if !is_seen || state::read(|state| state.interventions.waiting(session).is_empty()) {
        return outcome;
    }
    let items = record(|interventions, _| interventions.collect(session));
    state::update(|state| {
        let is_message = |entry: &Entry| entry.kind == Kind::Message && entry.session == session;
        state.feed.settle(is_message, |entry| entry.status = Status::Done("Delivered".into()));
    });
    match &mut outcome {
        Ok(answer) => answer.notices.from_person = items,
        Err(error) => error.pass_on(items),
    }
    outcome
}

/// The person has used mouse or keyboard in a tab.
pub fn on_input(tab: TabId) {
    let Some(session) = state::read(|state| Some(state.registry.lease(tab)?.session.clone())) else { return };
    let was_quiet = quiet_in_ms(&session) == 0;
    state::update_tab(tab, |tab| tab.person_input_at_ms = clock::now());
    let item = FromPerson::TookOver { tab_id: tab };
    if !state::read(|state| state.interventions.waiting(&session).contains(&item)) {
        record(|interventions, _| interventions.post(&session, item));
        if was_quiet {
            feed::tell(&session, "You worked in its window");
        }
    }
}

/// How long until the person counts as having stopped work in the session's tabs.
pub fn quiet_in_ms(session: &str) -> u64 {
    let last = state::read(|state| {
        let tabs = state.registry.leases_of(session).filter_map(|lease| state.tabs.get(&lease.tab));
        tabs.map(|tab| tab.person_input_at_ms).max()
    });
    (last.unwrap_or(0) + QUIET_MS).saturating_sub(clock::now())
}

impl InSession {
    /// Keeps a write waiting while the person works in any of the session's tabs.
    pub async fn hold_off(&self, spec: &Spec) {
        if spec.effect == Effect::Write && spec.name != TabReturn::SPEC.name {
            self.wait_for_quiet().await;
        }
    }

    pub async fn wait_for_quiet(&self) {
        if quiet_in_ms(&self.id) == 0 {
            return;
        }
        let started = clock::now();
        let message = format!("the person was still working in the Agent Window after {}", self.call.timeout);
        self.call.on_timeout(Error::new(Reason::PersonActive, message));
        while let wait @ 1.. = quiet_in_ms(&self.id) {
            clock::sleep(wait).await;
        }
        self.call.on_timeout(None);
        self.call.note(format!("held off for {}ms while the person worked", clock::now() - started));
    }
}
