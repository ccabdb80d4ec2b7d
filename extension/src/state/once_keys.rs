//! The keys of `--once`. They are stored, so that a restarted worker repeats nothing either.

use lendtab_core::session::idempotency::IdempotencyKeys;
use lendtab_protocol::Result;
use lendtab_protocol::policy::ResultInfo;
use lendtab_protocol::wire::Outcome;
use serde::Deserialize;
use serde_json::{Value, json};

use super::keys;
use crate::runtime::watch::watched;

watched! {
    static KEYS: IdempotencyKeys;
}

/// Waits for an attempt with this key that is still running.
pub async fn until_free(session: &str, key: &str) {
    KEYS.until(|keys| (!keys.is_running(session, key)).then_some(())).await;
}

/// Takes the key for a first attempt, or else gives that attempt's result.
pub fn begin(session: &str, key: &str, command: String) -> Result<Option<(Value, ResultInfo)>> {
    KEYS.update(|keys| keys.begin(session, key, command))
}

pub async fn until_stored() -> Result<()> {
    keys::IDEMPOTENCY_KEYS.save_and_wait(stored()).await
}

pub fn end(session: &str, key: &str, outcome: &Outcome, info: &ResultInfo) {
    KEYS.update(|keys| keys.end(session, key, outcome, info));
    keys::IDEMPOTENCY_KEYS.save(stored());
}

pub fn forget(session: &str) {
    if KEYS.update(|keys| keys.forget(session)) {
        keys::IDEMPOTENCY_KEYS.save(stored());
    }
}

/// Reads the keys back. The attempts that were running ended for `cause`.
pub async fn restore(cause: &str) -> Result<()> {
    let stored: Value = keys::IDEMPOTENCY_KEYS.load().await?.unwrap_or_default();
    let mut keys = IdempotencyKeys::deserialize(&stored).unwrap_or_default();
    keys.interrupt(cause);
    KEYS.set(keys);
    Ok(())
}

fn stored() -> Value {
    KEYS.read(|keys| json!(keys))
}
