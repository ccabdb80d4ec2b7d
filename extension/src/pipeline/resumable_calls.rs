//! Calls that run on when their client has stopped waiting, so that a prompt is answered once however often it is awaited.

use std::collections::BTreeMap;

use lendtab_protocol::wire::{Call, Outcome};
use lendtab_protocol::{Error, Millis, Reason};
use serde_json::json;
use wasm_bindgen_futures::spawn_local;

use crate::runtime::clock::{self, race, within};
use crate::runtime::watch::watched;

/// How long an outcome waits to be fetched.
const KEPT_MS: u64 = 120_000;

watched! {
    /// By what they ask, with the outcome once there is one.
    static CALLS: BTreeMap<String, Option<Outcome>>;
}

/// Waits for the call for as long as `wait`, starting it with `run` unless the same call is already under way.
pub async fn attend<F>(call: Call, wait: Millis, run: impl FnOnce(Call) -> F) -> Outcome
where
    F: Future<Output = Outcome> + 'static,
{
    let scope = &call.scope;
    let key =
        json!([call.method, call.params, scope.session, scope.tab_id, scope.owner, scope.tenant]).to_string();
    if !CALLS.read(|calls| calls.contains_key(&key)) {
        CALLS.update(|calls| calls.insert(key.clone(), None));
        spawn_local(keep(key.clone(), run(call)));
    }
    let mut attendance = Attendance(Some(key.clone()));
    let ended = CALLS.until(|calls| match calls.get(&key) {
        Some(outcome) => outcome.clone(),
        None => {
            Some(Err(Error::new(Reason::CallCancelled, "the same call was cancelled or answered elsewhere")))
        }
    });
    within(wait.0, ended).await.unwrap_or_else(|| {
        attendance.0 = None;
        Err(Error::new(Reason::StillWaiting, format!("still waiting after {wait}")))
    })
}

async fn keep(key: String, work: impl Future<Output = Outcome>) {
    let dropped = CALLS.until(|calls| (!calls.contains_key(&key)).then_some(()));
    let kept = async {
        let outcome = work.await;
        CALLS.update(|calls| calls.insert(key.clone(), Some(outcome)));
        clock::sleep(KEPT_MS).await;
        CALLS.update(|calls| calls.remove(&key));
    };
    race(dropped, kept).await;
}

/// Ends the call when its outcome has been fetched, or when its client cancels it.
struct Attendance(Option<String>);

impl Drop for Attendance {
    fn drop(&mut self) {
        if let Some(key) = &self.0 {
            CALLS.update(|calls| calls.remove(key));
        }
    }
}
