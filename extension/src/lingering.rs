//! Calls that outlast their client's patience, so that a prompt is answered once however often it is awaited.

use lendtab_protocol::wire::{Call, Outcome};
use lendtab_protocol::{Error, Millis, Reason};
use serde_json::json;
use wasm_bindgen_futures::spawn_local;

use crate::clock::{self, race, within};
use crate::state;

/// How long an outcome waits to be fetched.
const KEPT_MS: u64 = 120_000;

/// Waits `patience` for the call, starting it with `run` unless the same call is already under way.
pub async fn attend<F>(call: Call, patience: Millis, run: impl FnOnce(Call) -> F) -> Outcome
where
    F: Future<Output = Outcome> + 'static,
{
    let scope = &call.scope;
    let key =
        json!([call.method, call.params, scope.session, scope.tab_id, scope.owner, scope.tenant]).to_string();
    if !state::read(|state| state.lingering.contains_key(&key)) {
        state::update(|state| state.lingering.insert(key.clone(), None));
        spawn_local(keep(key.clone(), run(call)));
    }
    let mut attendance = Attendance(Some(key.clone()));
    let ended = state::until(|state| match state.lingering.get(&key) {
        Some(outcome) => outcome.clone(),
        None => {
            Some(Err(Error::new(Reason::CallCancelled, "the same call was cancelled or answered elsewhere")))
        }
    });
    within(patience.0, ended).await.unwrap_or_else(|| {
        attendance.0 = None;
        Err(Error::new(Reason::StillWaiting, format!("still waiting after {patience}")))
    })
}

async fn keep(key: String, work: impl Future<Output = Outcome>) {
    let dropped = state::until(|state| (!state.lingering.contains_key(&key)).then_some(()));
    let kept = async {
        let outcome = work.await;
        state::update(|state| state.lingering.insert(key.clone(), Some(outcome)));
        clock::sleep(KEPT_MS).await;
        state::update(|state| state.lingering.remove(&key));
    };
    race(dropped, kept).await;
}

/// Ends the call when its outcome has been fetched, or when its client cancels it.
struct Attendance(Option<String>);

impl Drop for Attendance {
    fn drop(&mut self) {
        if let Some(key) = &self.0 {
            state::update(|state| state.lingering.remove(key));
        }
    }
}
