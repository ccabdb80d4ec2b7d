//! Assertions and waits as steps. Where a contract had a ref, the step has a subject to find again.

use lendtab_protocol::commands::{Assert, Conditions, Finding};
use lendtab_protocol::contract::Contract;
use lendtab_protocol::trace::{Descriptor, Op, Step};
use lendtab_protocol::{Reason, Result};
use serde_json::{Value, json};

use super::entry::{note, options};
use crate::execute::typed;

const SUBJECT: &str = "subject";
/// CSS for a subject that is gone.
const NOTHING: &str = ":not(*)";

/// The step for an `assert`, or for a `wait` that ended well.
pub fn step(op: Op, entry: &Value) -> Option<Step> {
    let contract = typed::<Conditions>(&entry["params"]).ok()?.to_contract().ok()?;
    let passed = entry["failed"].is_null();
    let step = Step { op, options: options(op, entry), note: note(entry), ..checking(&contract, entry) };
    if op == Op::Assert {
        Some(Step { passed: Some(passed), checks: findings(entry, "checks"), ..step })
    } else {
        passed.then_some(step)
    }
}

/// The assertions before and after an action: its `--require` and its `--expect`.
pub fn round(action: &mut Step, entry: &Value) -> (Option<Step>, Option<Step>) {
    let assertion = |key: &str, passed| {
        let contract = Contract::parse_all(&typed::<Vec<String>>(&entry[key]).ok()?).ok()??;
        let (tab, at_ms) = (action.tab, action.at_ms);
        let checks = findings(entry, if key == "require" { "required_checks" } else { "checks" });
        Some(Step { tab, at_ms, checks, passed: Some(passed), ..checking(&contract, entry) })
    };
    let pair = (assertion("require", true), assertion("expect", entry["failed"].is_null()));
    action.failed.take_if(|failure| json!(Reason::AssertionFailed) == failure.reason);
    pair
}

fn findings(entry: &Value, key: &str) -> Vec<Finding> {
    let mut findings: Vec<Finding> = typed(&entry[key]).unwrap_or_default();
    for text in findings.iter_mut().flat_map(|it| [&mut it.expected, &mut it.actual]) {
        *text = without_refs(text, &entry["refs"]);
    }
    findings
}

/// A ref means nothing outside its session, so each becomes what it stood for.
fn without_refs(text: &str, refs: &Value) -> String {
    let word = |word: &str| {
        let end = word.trim_end_matches(|c: char| c.is_ascii_punctuation()).len();
        let is_ref = word[..end].strip_prefix("@e").is_some_and(|id| id.parse::<u32>().is_ok());
        if !is_ref {
            return Some(word.to_owned());
        }
        let known = [&refs[&word[..end]], &refs[&word[1..end]]].into_iter().find(|it| it.is_object());
        let named = typed::<Descriptor>(known?).ok()?.to_string();
        (!text.contains(&named)).then(|| named + &word[end..])
    };
    text.split(' ').filter_map(word).collect::<Vec<_>>().join(" ")
}

fn checking(contract: &Contract, entry: &Value) -> Step {
    let (mut contract, mut subjects) = (contract.to_json(), Vec::new());
    each_object(&mut contract, &mut |object| {
        let Some(Value::String(reference)) = object.remove("ref") else { return };
        let unknown = |_| Descriptor { role: "unknown".into(), ..Default::default() };
        object.insert(SUBJECT.into(), subjects.len().into());
        subjects.push(typed(&entry["refs"][reference]).unwrap_or_else(unknown));
    });
    Step { op: Op::Assert, contract: Some(contract), subjects, ..Default::default() }
}

fn each_object(value: &mut Value, visit: &mut dyn FnMut(&mut serde_json::Map<String, Value>)) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| each_object(item, visit)),
        Value::Object(fields) => {
            visit(fields);
            fields.values_mut().for_each(|field| each_object(field, visit));
        }
        _ => {}
    }
}

/// Whether the contract asks that this subject be gone.
pub fn expects_absence(step: &Step, subject: usize) -> bool {
    let mut gone = false;
    each_object(&mut json!(step.contract), &mut |object| {
        gone |= object.get("not") == Some(&json!({ SUBJECT: subject }));
    });
    gone
}

/// The arguments of `assert` or `wait`, given a ref for each subject that is there.
pub fn params(step: &Step, refs: &[Option<String>]) -> Result<Value> {
    let mut contract = json!(step.contract);
    each_object(&mut contract, &mut |object| {
        let subject = object.get(SUBJECT).and_then(Value::as_u64).map(|index| index as usize);
        if let Some(index) = subject.filter(|&index| index < step.subjects.len()) {
            object.remove(SUBJECT);
            object.insert(
                "target".into(),
                refs.get(index).and_then(Option::as_deref).unwrap_or(NOTHING).into(),
            );
        }
    });
    Ok(json!(Assert::from(&Contract::from_json(&contract)?)))
}
