//! Recording each action as begun and then as ended: for the receipt, and for `--once`.

use std::cell::{Cell, RefCell};

use lendtab_core::session::idempotency::{self, IdempotencyKeys};
use lendtab_core::user::feed;
use lendtab_protocol::commands::Doubt;
use lendtab_protocol::wire::Outcome;
use lendtab_protocol::{Effect, EffectState, Error, Level, Query, Reason, Result, Spec, TabId, Target, Tool};
use serde::Deserialize;
use serde_json::{Value, json};
use wasm_bindgen_futures::spawn_local;

use crate::context::Running;
use crate::{chrome, clock, receipts, state};

const RESTARTED: &str = "Lendtab restarted in the middle of it";

/// One call's entries. If it is dropped before its end, the agent has hung up.
pub struct Attempt<'a> {
    call: &'a Running,
    /// Its number in the session's account.
    number: Cell<Option<u32>>,
    /// The `--once` key, if this call is its first attempt.
    key: RefCell<Option<String>>,
    /// Only what [`feed::describe`] reads, as the rest may be large.
    params: RefCell<Value>,
}

impl<'a> Attempt<'a> {
    pub fn new(call: &'a Running) -> Self {
        Self { call, number: Cell::default(), key: RefCell::default(), params: RefCell::default() }
    }

    fn session(&self) -> &str {
        self.call.scope.session.as_deref().unwrap_or_default()
    }

    /// PageLogs the start, or gives the result of the first attempt with the call's key.
    pub async fn begin(&self, spec: &Spec, tab: Option<TabId>, params: &Value) -> Result<Option<Value>> {
        let (session, scope) = (self.session(), &self.call.scope);
        let acts = spec.effect != Effect::Read
            && matches!(spec.level, Level::Session | Level::Tab)
            && !matches!(spec.tool, Tool::Internal | Tool::Person);
        // A caller who may not enter the session is told so by the dispatch.
        if !acts || state::read(|state| state.registry.admit(session, scope, clock::now())).is_err() {
            return Ok(None);
        }
        if let Some(key) = &scope.once {
            self.call.on_timeout(idempotency::still_running(key));
            state::until(|state| (!state.attempts.is_running(session, key)).then_some(())).await;
            self.call.on_timeout(None);
            let command = idempotency::fingerprint(spec.name, params, scope);
            if let Some(first) = state::update(|state| state.attempts.begin(session, key, command))? {
                self.call.notices.borrow_mut().first_attempt = true;
                return Ok(Some(first));
            }
            self.key.replace(Some(key.clone()));
            // Nothing is done until the record would outlive the worker.
            chrome::run("storage.session.set", stored()).await?;
        }
        let described: Value =
            ["target", "url", "key"].into_iter().map(|key| (key, params[key].clone())).collect();
        let label = match Target::deserialize(&params["target"]).map(|target| target.optional()) {
            Ok(Ok(Some(Query::Ref(id)))) => {
                state::read(|state| state.tabs.get(&tab?)?.seen.labels.get(&id).cloned())
            }
            _ => None,
        };
        let action = Doubt {
            at_ms: clock::now(),
            command: spec.name.into(),
            action: feed::describe(spec.name, &described, label.as_ref()),
            tab_id: tab,
            once: scope.once.clone(),
            cause: String::new(),
        };
        self.params.replace(described);
        self.number.set(receipts::enter(session, |account| account.begin(action)));
        Ok(None)
    }

    /// The outcome must have been masked.
    pub fn end(&self, outcome: &Outcome) {
        let unknown = outcome.as_ref().err().filter(|error| error.effect_state == Some(EffectState::Unknown));
        self.record(outcome, unknown.map(|error| json!(error.reason).as_str().unwrap_or_default().into()));
    }

    fn record(&self, outcome: &Outcome, doubt: Option<String>) {
        if let Some(key) = self.key.take() {
            state::update(|state| state.attempts.end(self.session(), &key, outcome));
            chrome::send("storage.session.set", stored());
        }
        if let Some(number) = self.number.take() {
            let name = |label| feed::describe(self.call.name, &self.params.borrow(), Some(label));
            let doubt = doubt.map(|cause| (self.call.target.get().map(name), cause));
            let session = self.session().to_owned();
            // This runs once the reply has gone, and before any other call.
            spawn_local(async move { _ = receipts::enter(&session, |account| account.end(number, doubt)) });
        }
    }
}

impl Drop for Attempt<'_> {
    fn drop(&mut self) {
        const CAUSE: &str = "its caller went away in the middle of it";
        // Input that had begun may have been cut short.
        let has_acted = self.call.effect.get() != EffectState::None;
        let effect = if has_acted { EffectState::Unknown } else { EffectState::None };
        let outcome = Err(Error::new(Reason::CallCancelled, CAUSE).with_effect(effect));
        self.record(&outcome, has_acted.then(|| CAUSE.into()));
    }
}

fn stored() -> Value {
    state::read(|state| json!([{ "attempts": state.attempts }]))
}

pub fn forget(session: &str) {
    if state::update(|state| state.attempts.forget(session)) {
        chrome::send("storage.session.set", stored());
    }
}

/// Reads the keys back. Whatever the worker before this one had under way is in doubt.
pub async fn restore() -> Result<()> {
    state::update_registry(|registry| {
        registry.receipt_logs().for_each(|account| account.interrupt(RESTARTED))
    });
    let stored: Value = chrome::call("storage.session.get", json!(["attempts"])).await?;
    let mut attempts = IdempotencyKeys::deserialize(&stored["attempts"]).unwrap_or_default();
    attempts.interrupt(RESTARTED);
    state::update(|state| state.attempts = attempts);
    Ok(())
}
