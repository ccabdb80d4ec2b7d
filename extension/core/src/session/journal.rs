//! What a session's journal keeps of a call, and what it leaves out.

use lendtab_protocol::commands::{policies, policy_of};
use lendtab_protocol::policy::{Journal, Shows};
use lendtab_protocol::wire::Scope;
use lendtab_protocol::{EffectState, Error, Query, RefId};
use serde_json::{Map, Value, json};

/// A longer value is left out, as a secret is.
const MAX_VALUE_BYTES: usize = 64 * 1024;
/// All that a trace needs of a result, and of a call's scope.
const RESULT_FIELDS: [&str; 7] =
    ["tab_id", "navigated_to", "final_url", "selected_values", "selected_labels", "ok", "outcome"];
const SCOPE_FIELDS: [&str; 7] = ["dialog", "dialog_text", "timeout", "confirm", "require", "expect", "note"];

/// Whether a call that reached its tab and then failed is written all the same.
pub fn keeps_failure(journal: Journal, error: &Error) -> bool {
    let has_acted = error.effect_state.is_some_and(|state| state != EffectState::None);
    journal == Journal::Check || (journal == Journal::Step && has_acted)
}

pub fn add_result(entry: &mut Value, result: &Value) {
    entry["result"] = RESULT_FIELDS.iter().map(|&key| (key, result[key].clone())).collect();
    let new_tabs = result["new_tabs"].as_array().into_iter().flatten();
    entry["opened"] = new_tabs.map(|tab| tab["tab_id"].clone()).collect();
}

/// Adds the scope, and what each ref in a condition stood for, as its element may be gone.
pub fn add_scope(
    entry: &mut Value,
    scope: &Scope,
    journal: Journal,
    describe: &dyn Fn(RefId) -> Option<Value>,
) {
    let scope = json!(scope);
    for key in SCOPE_FIELDS {
        entry[key] = scope[key].clone();
    }
    let mut refs = Map::new();
    for key in ["require", "expect"].into_iter().chain((journal == Journal::Check).then_some("params")) {
        name_refs(&entry[key], describe, &mut refs);
    }
    entry["refs"] = refs.into();
}

fn name_refs(value: &Value, describe: &dyn Fn(RefId) -> Option<Value>, refs: &mut Map<String, Value>) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| name_refs(item, describe, refs)),
        Value::Object(fields) => fields.values().for_each(|field| name_refs(field, describe, refs)),
        // A condition is JSON inside a string.
        Value::String(text) => {
            for word in text.split(|c: char| !c.is_ascii_alphanumeric()) {
                if let (true, Query::Ref(id)) = (word.starts_with('e'), Query::from_positional(word)) {
                    refs.extend(describe(id).map(|descriptor| (word.into(), descriptor)));
                }
            }
        }
        _ => {}
    }
}

/// Takes out a value that is secret or too long, and says how the rest is to be masked.
pub fn redact(entry: &mut Value) -> Shows {
    // What the person does is written under commands' names too, so every command's secrets are looked for.
    for pointer in policies().filter_map(|(_, policy)| policy.secret_argument) {
        let is_secret = entry["secret"] == true;
        let is_left_out =
            |it: &&mut Value| is_secret || it.as_str().is_some_and(|it| it.len() > MAX_VALUE_BYTES);
        let argument = entry.get_mut("params").and_then(|params| params.pointer_mut(pointer));
        if argument.filter(is_left_out).map(Value::take).is_some() {
            entry["secret"] = true.into();
        }
    }
    match policy_of(entry["command"].as_str().unwrap_or_default()) {
        Ok(policy) if policy.shows == Shows::ScriptData => Shows::ScriptData,
        _ => Shows::Bookkeeping,
    }
}

#[cfg(test)]
mod tests {
    use lendtab_protocol::Reason;

    use super::*;

    #[test]
    fn a_secret_or_a_long_value_is_left_out() {
        let long = "x".repeat(MAX_VALUE_BYTES + 1);
        for (command, params, secret, is_kept) in [
            ("fill", json!({ "text": { "value": "xx" } }), false, true),
            ("fill", json!({ "text": { "value": "xx" } }), true, false),
            ("press", json!({ "key": "xx" }), true, false),
            ("evaluate", json!({ "expression": long }), false, false),
        ] {
            let mut entry = json!({ "command": command, "params": params, "secret": secret });
            assert_eq!(redact(&mut entry) == Shows::ScriptData, command == "evaluate");
            assert_eq!((entry.to_string().contains("xx"), entry["secret"] == false), (is_kept, is_kept));
        }
    }

    #[test]
    fn of_a_result_only_what_a_replay_needs_is_kept() {
        let mut entry = json!({});
        add_result(
            &mut entry,
            &json!({ "tab_id": 1, "changes": "+ Private", "new_tabs": [{ "tab_id": 2 }] }),
        );
        assert_eq!((&entry["result"]["tab_id"], &entry["opened"]), (&json!(1), &json!([2])));
        assert!(!entry.to_string().contains("Private"));
    }

    #[test]
    fn a_failure_is_kept_if_it_is_a_check_or_may_have_acted() {
        let kept = |journal| {
            let failure = |effect| Error::new(Reason::DeadlineExceeded, "").with_effect(effect);
            [EffectState::None, EffectState::Unknown].map(|effect| keeps_failure(journal, &failure(effect)))
        };
        assert_eq!(
            [Journal::Never, Journal::Step, Journal::Check].map(kept),
            [[false; 2], [false, true], [true; 2]]
        );
    }

    #[test]
    fn the_refs_of_conditions_are_named_and_the_owner_is_not_copied() {
        let scope = Scope {
            expect: vec![r#"{"ref":"@e7"}"#.into()],
            owner: Some("Robin".into()),
            ..Default::default()
        };
        let mut entry = json!({ "params": { "target": "e8" } });
        add_scope(&mut entry, &scope, Journal::Step, &|id| Some(id.into()));
        assert_eq!((&entry["refs"], &entry["owner"]), (&json!({ "e7": 7 }), &Value::Null));
        add_scope(&mut entry, &scope, Journal::Check, &|id| Some(id.into()));
        assert_eq!(entry["refs"], json!({ "e7": 7, "e8": 8 }));
    }
}
