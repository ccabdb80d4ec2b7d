//! A call's entry in its session's journal.

use std::rc::Rc;

use lendtab_core::session::journal::{add_result, add_scope, keeps_failure};
use lendtab_protocol::policy::{Input, Journal, ResultInfo};
use lendtab_protocol::wire::Outcome;
use lendtab_protocol::{EffectState, Level, Reason, TabId};
use serde_json::{Value, json};
use wasm_bindgen_futures::spawn_local;

use crate::session::journal;
use crate::state::call::CallContext;
use crate::state::tab_state;

/// It is written when dropped, so a cancelled action leaves one too.
pub struct JournalEntry {
    call: Rc<CallContext>,
    ended: bool,
}

impl JournalEntry {
    pub fn begin(call: &Rc<CallContext>, params: &Value) -> Option<Self> {
        if call.policy.journal == Journal::Never || call.info.is_no_step {
            return None;
        }
        if let Some(tab) = call.info.tab {
            call.record("place", journal::place(tab));
        }
        call.record("command", call.spec.name.into());
        call.record("params", params.clone());
        Some(Self { call: call.clone(), ended: false })
    }

    /// The outcome must have been masked.
    pub fn end(mut self, outcome: &Outcome, info: &ResultInfo) {
        let call = &self.call;
        match outcome {
            // A retry that did nothing is no step of a trace.
            Ok(answer) if answer.notices.first_attempt => {}
            Ok(answer) => {
                add_result(&mut call.entry.borrow_mut(), &answer.result);
                self.send(info.started.as_ref().map_or(call.named_session(), |(session, _)| session));
            }
            Err(error)
                if call.spec.level == Level::Tab
                    && self.has_place()
                    && keeps_failure(call.policy.journal, error) =>
            {
                // An action whose `--expect` failed has a result all the same.
                error.data.get("result").inspect(|result| add_result(&mut call.entry.borrow_mut(), result));
                self.send_failure(error.reason, error.effect_state);
            }
            Err(_) => {}
        }
        self.ended = true;
    }

    /// Only a call that passed the lease check has one.
    fn has_place(&self) -> bool {
        !self.call.entry.borrow()["place"].is_null()
    }

    fn send_failure(&self, reason: Reason, effect: Option<EffectState>) {
        self.call.record("failed", json!({ "reason": reason, "effect_state": effect }));
        // It may have failed before it knew what kind of field it had.
        if let Input::Typed(_) = self.call.info.input {
            self.call.record("secret", true.into());
        }
        self.send(self.call.named_session());
    }

    fn send(&self, session: &str) {
        let (call, session) = (self.call.clone(), session.to_owned());
        // This runs once the reply has gone, and before any other call.
        spawn_local(async move {
            let mut entry = call.entry.take();
            let tab = entry["place"]["tab"].as_i64().unwrap_or_default() as TabId;
            let describe = |id| tab_state::label(tab, id).map(|label| json!(label.descriptor()));
            add_scope(&mut entry, &call.scope, call.policy.journal, &describe);
            journal::finish_typing(&session);
            journal::write(&session, entry);
        });
    }
}

impl Drop for JournalEntry {
    fn drop(&mut self) {
        let effect = self.call.effect.get();
        if !self.ended && effect != EffectState::None && self.has_place() {
            self.send_failure(Reason::CallCancelled, Some(effect));
        }
    }
}
