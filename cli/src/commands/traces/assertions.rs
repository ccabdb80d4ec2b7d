//! Assertions and waits as steps. Where a condition had a ref, the step has a subject to find again.

use lendtab_protocol::Result;
use lendtab_protocol::commands::Assert;
use lendtab_protocol::condition::Condition;
use lendtab_protocol::trace::{Descriptor, Op, TraceStep};
use serde_json::{Value, json};

use crate::client::typed;

const SUBJECT: &str = "subject";
/// CSS for a subject that is gone.
const NOTHING: &str = ":not(*)";

pub fn step_for(condition: &Condition, entry: &Value) -> TraceStep {
    let (mut condition, mut subjects) = (condition.to_json(), Vec::new());
    each_object(&mut condition, &mut |object| {
        let Some(Value::String(reference)) = object.remove("ref") else { return };
        let unknown = |_| Descriptor { role: "unknown".into(), ..Default::default() };
        object.insert(SUBJECT.into(), subjects.len().into());
        subjects.push(typed(&entry["refs"][reference]).unwrap_or_else(unknown));
    });
    TraceStep { op: Op::Assert, contract: Some(condition), subjects, ..Default::default() }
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

/// Whether the condition asks that this subject be gone.
pub fn expects_absence(step: &TraceStep, subject: usize) -> bool {
    let mut gone = false;
    each_object(&mut json!(step.contract), &mut |object| {
        gone |= object.get("not") == Some(&json!({ SUBJECT: subject }));
    });
    gone
}

/// The arguments of `assert` or `wait`, given a ref for each subject that is there.
pub fn params(step: &TraceStep, refs: &[Option<String>]) -> Result<Value> {
    let mut condition = json!(step.contract);
    each_object(&mut condition, &mut |object| {
        let subject = object.get(SUBJECT).and_then(Value::as_u64).map(|index| index as usize);
        if let Some(index) = subject.filter(|&index| index < step.subjects.len()) {
            object.remove(SUBJECT);
            object.insert(
                "target".into(),
                refs.get(index).and_then(Option::as_deref).unwrap_or(NOTHING).into(),
            );
        }
    });
    Ok(json!(Assert::from(&Condition::from_json(&condition)?)))
}
