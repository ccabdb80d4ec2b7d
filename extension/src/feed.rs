//! Writing the feed, and keeping it stored and on show.

use lendtab_core::feed::{self, Entry, EntryId, Kind, Status};
use lendtab_core::panel::Update;
use lendtab_core::view::Label;
use lendtab_protocol::wire::{Outcome, Scope};
use lendtab_protocol::{Spec, TabId, Tool};
use serde_json::{Value, json};

use crate::chrome::{self, bridge};
use crate::clock;
use crate::state::{self, State};

/// Changes are gathered for this long, so that no command waits for storage or for a panel.
const GATHER_MS: u64 = 100;
/// With no panel open there is only storage to keep up with.
const UNSEEN_GATHER_MS: u64 = 1000;

fn entry(state: &State, session: &str) -> Entry {
    let mark = state.registry.session(session).map(|session| session.mark()).unwrap_or_default();
    Entry { at_ms: clock::now(), session: session.into(), mark, ..Default::default() }
}

/// Puts a line in the feed about something that is not a command. `session` may be empty.
pub fn tell(session: &str, text: impl Into<String>) {
    add(session, Kind::Event, text.into(), Status::Done(String::new()));
}

pub fn add(session: &str, kind: Kind, text: String, status: Status) {
    state::update(|state| state.feed.add(Entry { kind, text, status, ..entry(state, session) }));
}

/// A command's line. If it is dropped unfinished, the agent has hung up.
pub struct Line {
    id: EntryId,
    command: &'static str,
    /// Only what [`feed::describe`] reads, as the rest may be large.
    params: Value,
    note: Option<String>,
}

impl Line {
    pub fn begin(spec: &Spec, scope: &Scope, params: &Value) -> Option<Self> {
        if spec.tool == Tool::Internal {
            return None;
        }
        let params =
            ["target", "url", "key", "wait"].into_iter().map(|key| (key, params[key].clone())).collect();
        let note = scope.note.as_deref().and_then(feed::remark);
        let mut line = Self { id: 0, command: spec.name, params, note };
        line.id = state::update(|state| {
            let entry = Entry {
                text: feed::describe(spec.name, &line.params, None),
                note: line.note.clone(),
                foreground: scope.foreground.as_deref().and_then(feed::remark),
                ..entry(state, scope.session.as_deref().unwrap_or_default())
            };
            state.feed.add(entry)
        });
        Some(line)
    }

    pub fn end(self, outcome: &Outcome, target: Option<&Label>) {
        let (result, status) = match outcome {
            Ok(answer) => (&answer.result, Status::Done(feed::success(&answer.result).into())),
            Err(error) => (&Value::Null, Status::Failed(feed::failure(error))),
        };
        state::update(|state| {
            let text = feed::describe(self.command, &self.params, target);
            let started = result["session_id"].as_str().map(|id| entry(state, id));
            let finish = |entry: &mut Entry| {
                (entry.text, entry.status) = (text.clone(), status.clone());
                if let Some(Entry { session, mark, .. }) = started.clone() {
                    (entry.session, entry.mark) = (session, mark);
                }
            };
            state.feed.settle(|entry| entry.id == self.id, finish);
            if let (Some(tab), Some(note)) = (result["tab_id"].as_i64(), &self.note) {
                state.feed.set_note(tab as TabId, note.clone());
            }
        });
    }
}

impl Drop for Line {
    fn drop(&mut self) {
        fail(|entry| entry.id == self.id, "The agent stopped waiting");
    }
}

fn fail(chosen: impl Fn(&Entry) -> bool, why: &str) {
    state::update(|state| state.feed.settle(chosen, |entry| entry.status = Status::Failed(why.into())));
}

pub fn show() {
    if !bridge::has_panels() {
        return;
    }
    bridge::post_to_panels(&json!(Update::Feed(state::read(|state| state.feed.clone()))).to_string());
}

pub async fn keep_stored_and_shown() {
    fail(|entry| entry.kind == Kind::Command, "Cut short when Lendtab restarted");
    loop {
        let seen = state::update(|state| {
            state.feed.sweep(&state.registry);
            (state.feed.revision(), state.tabs.len(), state.registry.sessions().count())
        });
        chrome::send("storage.session.set", state::read(|state| json!([{ "feed": state.feed }])));
        show();
        let now =
            |state: &State| (state.feed.revision(), state.tabs.len(), state.registry.sessions().count());
        state::until(|state| (now(state) != seen).then_some(())).await;
        clock::sleep(GATHER_MS).await;
        // Opening a panel shows the feed as it is.
        if !bridge::has_panels() {
            clock::sleep(UNSEEN_GATHER_MS - GATHER_MS).await;
        }
    }
}
