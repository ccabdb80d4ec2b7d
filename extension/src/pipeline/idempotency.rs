//! Recording each action as begun and then as ended: for the receipt, and for `--once`.

use std::cell::Cell;

use lendtab_core::session::idempotency::{as_first_attempt, fingerprint, still_running};
use lendtab_core::user::feed::describe;
use lendtab_protocol::commands::UnknownAction;
use lendtab_protocol::policy::ResultInfo;
use lendtab_protocol::wire::Outcome;
use lendtab_protocol::{EffectState, Error, Query, Reason, Result, TabId};
use serde_json::{Value, json};
use wasm_bindgen_futures::spawn_local;

use super::handlers::Done;
use crate::access::gate;
use crate::runtime::clock;
use crate::session::admission;
use crate::state::call::CallContext;
use crate::state::{once_keys, registry, tab_state};

/// One call's entries. If it is dropped before its end, the agent has hung up.
pub struct Attempt<'a> {
    call: &'a CallContext,
    /// Its number in the session's receipt.
    number: Cell<Option<u32>>,
    /// The `--once` key, if this call is its first attempt.
    key: Cell<Option<&'a str>>,
}

impl<'a> Attempt<'a> {
    pub fn new(call: &'a CallContext) -> Self {
        Self { call, number: Cell::default(), key: Cell::default() }
    }

    /// Records the start and runs `work`, or else gives the result of the first attempt with the call's key.
    pub async fn at_most_once(
        &self,
        tab: Option<TabId>,
        params: Value,
        work: impl Future<Output = Result<Done>>,
    ) -> Result<Done> {
        let (call, session) = (self.call, self.call.named_session());
        // A caller who may not enter the session is told so by a later stage.
        if call.policy.is_action && admission::check(call, session).is_ok() {
            if let Some(key) = &call.scope.once
                && let Some(first) = self.take_key(key, &params).await?
            {
                call.notices.borrow_mut().first_attempt = true;
                return Ok(first);
            }
            self.begin(tab);
        }
        drop(params);
        work.await
    }

    async fn take_key(&self, key: &'a str, params: &Value) -> Result<Option<Done>> {
        let (call, session) = (self.call, self.call.named_session());
        call.on_timeout(still_running(key));
        once_keys::until_free(session, key).await;
        call.on_timeout(None);
        let first = once_keys::begin(session, key, fingerprint(call.spec.name, params, &call.scope))?;
        if first.is_none() {
            self.key.set(Some(key));
            // Nothing is done until the record would outlive the worker.
            once_keys::until_stored().await?;
        }
        Ok(first)
    }

    fn begin(&self, tab: Option<TabId>) {
        let call = self.call;
        let label = match (tab, call.info.target.optional()) {
            (Some(tab), Ok(Some(Query::Ref(id)))) => tab_state::label(tab, id),
            _ => None,
        };
        let action = UnknownAction {
            at_ms: clock::now(),
            command: call.spec.name.into(),
            action: describe(&call.info, label.as_ref()),
            tab_id: tab,
            once: call.scope.once.clone(),
            cause: String::new(),
        };
        self.number.set(registry::update_receipt(call.named_session(), |receipt| receipt.begin(action)));
    }

    /// The outcome must have been masked.
    pub fn end(&self, outcome: &Outcome, info: &ResultInfo) {
        let unknown = outcome.as_ref().err().filter(|error| error.effect_state == Some(EffectState::Unknown));
        self.record(
            outcome,
            info,
            unknown.map(|error| json!(error.reason).as_str().unwrap_or_default().into()),
        );
    }

    fn record(&self, outcome: &Outcome, info: &ResultInfo, doubt: Option<String>) {
        let (call, session) = (self.call, self.call.named_session().to_owned());
        if let Some(key) = self.key.take() {
            match outcome {
                Err(error) => {
                    let mut failed = Err(as_first_attempt(error, call.recheck.get().map(String::as_str)));
                    gate::mask(&session, call.policy.shows, &mut failed);
                    once_keys::end(&session, key, &failed, info)
                }
                Ok(_) => once_keys::end(&session, key, outcome, info),
            }
        }
        if let Some(number) = self.number.take() {
            let doubt =
                doubt.map(|cause| (call.target.get().map(|it| describe(&call.info, Some(it))), cause));
            // This runs once the reply has gone, and before any other call.
            spawn_local(async move {
                _ = registry::update_receipt(&session, |receipt| receipt.end(number, doubt))
            });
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
        self.record(&outcome, &ResultInfo::default(), has_acted.then(|| CAUSE.into()));
    }
}

/// Whatever the worker before this one had under way is in doubt.
pub async fn restore() -> Result<()> {
    const CAUSE: &str = "Lendtab restarted in the middle of it";
    registry::update(|registry| registry.receipt_logs().for_each(|receipt| receipt.interrupt(CAUSE)));
    once_keys::restore(CAUSE).await
}
