//! Telling the host what a session has done. Entries are bare facts; the client makes a trace of them.

use std::rc::Rc;

use lendtab_core::address::origin;
use lendtab_core::view::{NodeId, Page};
use lendtab_protocol::commands::{Assert, JournalName, JournalSync, SessionStart, TabClose, TabCreate, Wait};
use lendtab_protocol::wire::{Answer, JournalId, Outcome};
use lendtab_protocol::{Effect, EffectState, Handle, Level, Query, Request, Result, Spec, TabId, Tool};
use serde_json::{Value, json};
use wasm_bindgen_futures::spawn_local;

use crate::context::{InSession, Running};
use crate::{clock, guard, host_link, recording, secrets, state};

/// A longer value is left out, as a secret is.
const MAX_VALUE_CHARS: usize = 64 * 1024;
const CHECKS: [&str; 2] = [Assert::SPEC.name, Wait::SPEC.name];
/// All that a trace needs of a result.
const RESULT_FIELDS: [&str; 7] =
    ["tab_id", "navigated_to", "final_url", "selected_values", "selected_labels", "ok", "outcome"];

/// Masks an entry and sends it. Once the session is gone nothing says what is secret, so nothing is sent.
pub fn write(session: &str, mut entry: Value) {
    let Ok((id, owner)) = state::read(|state| {
        state.registry.session(session).map(|it| {
            let created_at_ms = Some(it.created_at_ms);
            (
                JournalId { session: session.into(), created_at_ms, tenant: it.tenant.clone() },
                it.owner.clone(),
            )
        })
    }) else {
        return;
    };
    for pointer in ["/params/text/value", "/params/expression", "/params/key"] {
        let is_secret = entry["secret"] == true;
        let is_left_out =
            |it: &&mut Value| is_secret || it.as_str().is_some_and(|it| it.len() > MAX_VALUE_CHARS);
        if entry.pointer_mut(pointer).filter(is_left_out).map(Value::take).is_some() {
            entry["secret"] = true.into();
        }
    }
    let command = entry["command"].take();
    let mut outcome = Ok(Answer { result: entry, ..Default::default() });
    guard::withhold_addresses(session, &mut outcome);
    secrets::masker(session, if command == "evaluate" { Tool::Evaluate } else { Tool::Internal })
        .outcome(&mut outcome);
    let mut entry = outcome.unwrap_or_default().result;
    (entry["command"], entry["owner"], entry["at_ms"]) = (command, json!(owner), json!(clock::now()));
    host_link::journal(id, &entry);
}

/// Where a tab is, as far as its session may know.
pub fn place(tab: TabId) -> Value {
    state::read(|state| {
        let Some(known) = state.tabs.get(&tab) else { return json!({ "tab": tab }) };
        let url = &known.loading.url;
        let url = if state.barrier(tab).is_some() { origin(url) } else { url.clone() };
        json!({ "tab": tab, "url": url, "popup": known.is_popup })
    })
}

impl Running {
    /// Adds a fact to the call's entry.
    pub fn jot(&self, key: &str, value: Value) {
        self.jotted.borrow_mut()[key] = value;
    }

    pub fn jot_target(&self, key: &str, page: &Page, node: NodeId) {
        self.jot(key, json!(page.descriptor(node)));
        self.jot("title", page.title().into());
        self.jotted.borrow_mut()["place"]["url"] = page.url().into();
    }
}

/// A call that may become an entry. It is written when dropped, so a cancelled action leaves one too.
pub struct Pending {
    call: Rc<Running>,
    ended: bool,
}

impl Pending {
    pub fn begin(spec: &Spec, call: &Rc<Running>, params: &Value) -> Option<Self> {
        let is_step = match spec.level {
            Level::Tab => spec.effect != Effect::Read || CHECKS.contains(&spec.name),
            _ => [SessionStart::SPEC.name, TabCreate::SPEC.name, TabClose::SPEC.name].contains(&spec.name),
        };
        if !is_step {
            return None;
        }
        if let Some(tab) = params["tab"].as_i64() {
            call.jot("place", place(tab as TabId));
        }
        call.jot("command", spec.name.into());
        call.jot("params", params.clone());
        Some(Self { call: call.clone(), ended: false })
    }

    pub fn end(mut self, spec: &Spec, outcome: &Outcome) {
        self.ended = true;
        let call = &self.call;
        let mut session = call.scope.session.clone();
        match outcome {
            Ok(Answer { result, .. }) => {
                self.jot_result(result);
                session = result["session_id"].as_str().map(String::from).or(session);
            }
            Err(error) => {
                let acted = error.effect_state.is_some_and(|state| state != EffectState::None);
                // Only a call that passed the lease check has a place.
                let is_placed = spec.level == Level::Tab && !call.jotted.borrow()["place"].is_null();
                if !(is_placed && (acted || CHECKS.contains(&spec.name))) {
                    return;
                }
                // An action whose `--expect` failed has a result all the same.
                error.data.get("result").into_iter().for_each(|result| self.jot_result(result));
                call.jot("failed", json!({ "reason": error.reason, "effect_state": error.effect_state }));
            }
        }
        self.send(session);
    }

    fn jot_result(&self, result: &Value) {
        self.call.jot("result", RESULT_FIELDS.iter().map(|&key| (key, result[key].clone())).collect());
        let new_tabs = result["new_tabs"].as_array().into_iter().flatten();
        self.call.jot("opened", new_tabs.map(|tab| tab["tab_id"].clone()).collect());
    }

    fn send(&self, session: Option<String>) {
        let (call, Some(session)) = (self.call.clone(), session) else { return };
        // This runs once the reply has gone, and before any other call.
        spawn_local(async move {
            let mut entry = call.jotted.take();
            // It may have failed before it knew what kind of field it had.
            if entry["command"] == "type" && !entry["failed"].is_null() {
                entry["secret"] = true.into();
            }
            let scope = json!(call.scope);
            for key in ["dialog", "dialog_text", "timeout", "confirm", "require", "expect", "note"] {
                entry[key] = scope[key].clone();
            }
            let mut refs = json!({});
            let tab = entry["place"]["tab"].as_i64().unwrap_or_default() as TabId;
            let is_check = CHECKS.contains(&call.name);
            for key in ["require", "expect"].into_iter().chain(is_check.then_some("params")) {
                name_refs(&entry[key], tab, &mut refs);
            }
            entry["refs"] = refs;
            recording::finish_typing(&session);
            write(&session, entry);
        });
    }
}

impl Drop for Pending {
    fn drop(&mut self) {
        let effect = self.call.effect.get();
        if !self.ended && effect != EffectState::None && !self.call.jotted.borrow()["place"].is_null() {
            self.call.jot("failed", json!({ "reason": "call_cancelled", "effect_state": effect }));
            self.send(self.call.scope.session.clone());
        }
    }
}

/// What each ref in a condition stood for, as its element may be gone.
fn name_refs(value: &Value, tab: TabId, refs: &mut Value) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| name_refs(item, tab, refs)),
        Value::Object(fields) => fields.values().for_each(|field| name_refs(field, tab, refs)),
        // A contract is JSON inside a string.
        Value::String(text) => {
            for word in text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| word.starts_with('e'))
            {
                if let Query::Ref(id) = Query::from_positional(word)
                    && let Some(label) =
                        state::read(|state| state.tabs.get(&tab)?.seen.labels.get(&id).cloned())
                {
                    refs[word] = json!(label.descriptor());
                }
            }
        }
        _ => {}
    }
}

impl InSession {
    pub fn journal_name(&self) -> Result<JournalName> {
        state::read(|state| {
            Ok(JournalName { created_at_ms: state.registry.session(&self.id)?.created_at_ms })
        })
    }
}

impl Handle<JournalSync> for InSession {
    async fn handle(&self, request: JournalSync) -> Result<JournalName> {
        if let Some(trace) = request.import {
            write(&self.id, json!({ "command": "import", "trace": trace }));
        }
        self.journal_name()
    }
}
