//! `--once KEY`: the record that keeps a retry from repeating an action.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hasher};

use lendtab_protocol::policy::ResultInfo;
use lendtab_protocol::text::{is_unsafe, quote, shorten};
use lendtab_protocol::wire::{Outcome, Scope};
use lendtab_protocol::{EffectState, Error, Reason, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

const MAX_KEY_CHARS: usize = 100;
/// A key is never forgotten while its session lasts, so a session's next one is refused instead.
const MAX_KEYS: usize = 1000;
const LARGEST_VALUE_BYTES: usize = 2048;

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Record {
    /// A hash, as the command may hold a password.
    command: String,
    /// None while it runs.
    ending: Option<Result<(Value, ResultInfo)>>,
}

/// By session and key.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct IdempotencyKeys(BTreeMap<String, BTreeMap<String, Record>>);

/// What makes two calls the same command. How long each may take does not.
pub fn fingerprint(command: &str, params: &Value, scope: &Scope) -> String {
    let mut params = params.clone();
    // Each client invents its own.
    params.as_object_mut().map(|fields| fields.remove("transfer"));
    let whole = json!([command, params, scope.tab_id, scope.dialog, scope.dialog_text, scope.expect]);
    let mut hasher = DefaultHasher::new();
    hasher.write(whole.to_string().as_bytes());
    format!("{:x}", hasher.finish())
}

impl IdempotencyKeys {
    pub fn is_running(&self, session: &str, key: &str) -> bool {
        self.0.get(session).and_then(|keys| keys.get(key)).is_some_and(|record| record.ending.is_none())
    }

    /// Takes the key for a first attempt and gives `None`, or else reports the first attempt.
    pub fn begin(
        &mut self,
        session: &str,
        key: &str,
        command: String,
    ) -> Result<Option<(Value, ResultInfo)>> {
        let invalid =
            |message: String, hint| Err(Error::new(Reason::InvalidArgument, message).with_hint(hint));
        if key.trim().is_empty() || key.chars().count() > MAX_KEY_CHARS || key.contains(is_unsafe) {
            let message = format!("--once takes one line of 1 to {MAX_KEY_CHARS} characters");
            return invalid(message, "Name the deed, as in --once pay-invoice-41.");
        }
        let keys = self.0.entry(session.into()).or_default();
        match keys.get(key) {
            Some(first) if first.command != command => invalid(
                format!("the key {} was used for a different command", quote(key)),
                "Repeat that command exactly to learn how it ended, or choose a new key for a new action.",
            ),
            Some(Record { ending: Some(Ok(result)), .. }) => Ok(Some(result.clone())),
            Some(Record { ending: Some(Err(error)), .. }) => Err(not_repeated(key, error)),
            Some(_) => Err(still_running(key)),
            None if keys.len() == MAX_KEYS => {
                invalid(format!("a session takes {MAX_KEYS} keys at most"), "Go on in a new session.")
            }
            None => {
                keys.insert(key.into(), Record { command, ending: None });
                Ok(None)
            }
        }
    }

    /// Records how the first attempt ended. One that did nothing frees its key.
    pub fn end(&mut self, session: &str, key: &str, outcome: &Outcome, info: &ResultInfo) {
        let Some(keys) = self.0.get_mut(session) else { return };
        let ending = match outcome {
            Err(error) if error.effect_state == Some(EffectState::None) => return drop(keys.remove(key)),
            Err(Error { reason, message, effect_state, hint, .. }) => Err(Error {
                effect_state: *effect_state,
                hint: hint.clone(),
                ..Error::new(*reason, shorten(message, 400))
            }),
            Ok(answer) => {
                let info = ResultInfo { tab: info.tab, ending: info.ending, ..Default::default() };
                Ok((trimmed(answer.result.clone()), info))
            }
        };
        keys.get_mut(key).into_iter().for_each(|record| record.ending = Some(ending.clone()));
    }

    /// Nothing will be heard of the attempts that are running.
    pub fn interrupt(&mut self, cause: &str) {
        let lost = Error::new(Reason::ConnectionLost, cause).with_effect(EffectState::Unknown);
        for record in self.0.values_mut().flat_map(BTreeMap::values_mut) {
            record.ending.get_or_insert_with(|| Err(lost.clone()));
        }
    }

    /// Says whether the session had any.
    pub fn forget(&mut self, session: &str) -> bool {
        self.0.remove(session).is_some()
    }
}

/// Without the changes, which are stale by the time of a retry.
fn trimmed(mut result: Value) -> Value {
    if let Some(fields) = result.as_object_mut() {
        fields.remove("changes");
        if let Some(value) = fields.get_mut("value").filter(|it| it.to_string().len() > LARGEST_VALUE_BYTES) {
            *value = "[too large to keep]".into();
        }
    }
    result
}

/// A failure as a retry is to hear of it. `recheck` is an `assert` that nothing from before the attempt can pass.
pub fn as_first_attempt(error: &Error, recheck: Option<&str>) -> Error {
    let hint = recheck.map(|recheck| {
        format!("Find out with `{recheck}` or `bsk observe` whether it took effect. Only if it did not, repeat it with a new key.").into()
    });
    Error { hint, ..error.clone() }
}

fn not_repeated(key: &str, first: &Error) -> Error {
    let effect = first.effect_state.unwrap_or(EffectState::Unknown);
    let did = if effect == EffectState::Committed { "reached the page" } else { "may have happened" };
    let message =
        format!("not repeated: the first attempt with the key {} {did}\n{}", quote(key), first.message);
    let error = Error { hint: first.hint.clone(), ..Error::new(Reason::AlreadyAttempted, message) };
    error.with_effect(effect).with_data("first_reason", first.reason)
}

pub fn still_running(key: &str) -> Error {
    Error::new(
        Reason::AlreadyAttempted,
        format!("the first attempt with the key {} is still running", quote(key)),
    )
    .with_hint("Repeat the same command to wait for it.")
    .with_effect(EffectState::Unknown)
}

#[cfg(test)]
mod tests {
    use lendtab_protocol::wire::Answer;
    use proptest::prelude::*;

    use super::*;

    fn begin(keys: &mut IdempotencyKeys, session: &str, key: &str, command: String) -> Result<Option<Value>> {
        Ok(keys.begin(session, key, command)?.map(|(result, _)| result))
    }

    #[test]
    fn a_key_belongs_to_one_command_of_one_session() {
        let click = |target, transfer| {
            fingerprint("click", &json!({ "target": target, "transfer": transfer }), &Scope::default())
        };
        let mut attempts = IdempotencyKeys::default();
        assert_eq!(begin(&mut attempts, "aaaa", "k", click("e1", 1)), Ok(None));
        let result = json!({ "changed": true, "changes": "+ Paid" });
        attempts.end("aaaa", "k", &Ok(Answer { result, ..Default::default() }), &ResultInfo::default());
        assert_eq!(begin(&mut attempts, "aaaa", "k", click("e1", 2)), Ok(Some(json!({ "changed": true }))));
        assert_eq!(
            begin(&mut attempts, "aaaa", "k", click("e2", 1)).unwrap_err().reason,
            Reason::InvalidArgument
        );
        assert_eq!(begin(&mut attempts, "bbbb", "k", click("e2", 1)), Ok(None));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn an_attempt_starts_only_if_none_before_can_have_acted(events in prop::collection::vec(0..6u8, 0..30)) {
            let (mut attempts, mut running, mut may_have_acted) = (IdempotencyKeys::default(), false, false);
            let failure = |effect| Err(Error::new(Reason::DeadlineExceeded, "").with_effect(effect));
            for event in events {
                let outcome = match event {
                    0 => {
                        let starts = begin(&mut attempts, "aaaa", "k", String::new()) == Ok(None);
                        prop_assert_eq!(starts, !running && !may_have_acted);
                        running |= starts;
                        continue;
                    }
                    1 => Some(failure(EffectState::None)),
                    2 => Some(failure(EffectState::Committed)),
                    3 => Some(failure(EffectState::Unknown)),
                    4 => Some(Ok(Answer::default())),
                    _ => None,
                };
                match outcome {
                    Some(outcome) if running => attempts.end("aaaa", "k", &outcome, &ResultInfo::default()),
                    Some(_) => {}
                    None => {
                        attempts = serde_json::from_value(json!(attempts)).unwrap();
                        attempts.interrupt("");
                    }
                }
                may_have_acted |= std::mem::take(&mut running) && event != 1;
            }
        }
    }
}
