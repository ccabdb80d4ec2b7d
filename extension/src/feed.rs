//! Writing the feed, and keeping it stored and on show.

use lendtab_core::secrets::{Known, Masker};
use lendtab_core::user::feed::{self, Entry, EntryId, Kind, Status};
use lendtab_core::user::panel::Update;
use lendtab_core::view::Label;
use lendtab_protocol::wire::{Outcome, Scope};
use lendtab_protocol::{Spec, TabId, Tool};
use serde_json::{Value, json};

use crate::chrome::{self, bridge};
use crate::state::{self, State};
use crate::{clock, secrets};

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
    session: String,
    /// The agent's note and its reason for taking focus, as it gave them.
    remarks: [Option<String>; 2],
}

impl Line {
    pub fn begin(spec: &Spec, scope: &Scope, params: &Value) -> Option<Self> {
        if spec.tool == Tool::Internal {
            return None;
        }
        // Until the field has been seen, whatever is entered may be a secret.
        let mut entered = Known::default();
        entered.add(params["text"]["value"].as_str().unwrap_or_default());
        let params =
            ["target", "url", "key", "wait"].into_iter().map(|key| (key, params[key].clone())).collect();
        let (session, remarks) =
            (scope.session.clone().unwrap_or_default(), [scope.note.clone(), scope.foreground.clone()]);
        let mut line = Self { id: 0, command: spec.name, params, session, remarks };
        let [note, foreground] =
            line.masked_remarks().map(|it| Some(Masker::new([&entered]).text(&it?).into()));
        line.id = state::update(|state| {
            let text = feed::describe(spec.name, &line.params, None);
            let entry = Entry { text, note, foreground, ..entry(state, &line.session) };
            state.feed.add(entry)
        });
        Some(line)
    }

    fn masked_remarks(&self) -> [Option<String>; 2] {
        self.remarks.each_ref().map(|it| feed::remark(&secrets::masked_words(&self.session, it.as_ref()?)))
    }

    pub fn end(self, outcome: &Outcome, target: Option<&Label>) {
        let (result, status) = match outcome {
            Ok(answer) => (&answer.result, Status::Done(feed::success(&answer.result).into())),
            Err(error) => (&Value::Null, Status::Failed(feed::failure(error))),
        };
        let [note, foreground] = self.masked_remarks();
        state::update(|state| {
            let text = feed::describe(self.command, &self.params, target);
            let started = result["session_id"].as_str().map(|id| entry(state, id));
            let finish = |entry: &mut Entry| {
                (entry.text, entry.status) = (text.clone(), status.clone());
                if outcome.is_ok() {
                    (entry.note, entry.foreground) = (note.clone(), foreground.clone());
                }
                if let Some(Entry { session, mark, .. }) = started.clone() {
                    (entry.session, entry.mark) = (session, mark);
                }
            };
            state.feed.settle(|entry| entry.id == self.id, finish);
            if let (Some(tab), Some(note)) = (result["tab_id"].as_i64(), &note) {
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
