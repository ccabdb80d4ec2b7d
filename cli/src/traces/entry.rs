//! One entry of a journal as a step.

use lendtab_protocol::Modifiers;
use lendtab_protocol::trace::{Descriptor, Failure, Op, Selection, Step};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::{checks, orders};

pub fn read<T: DeserializeOwned>(value: &Value) -> Option<T> {
    T::deserialize(value).ok()
}

/// What the entry's arguments say. None for a call that is not worth doing again.
pub fn step(op: Op, entry: &Value) -> Option<Step> {
    let (params, result) = (&entry["params"], &entry["result"]);
    let mut step = Step {
        op,
        target: read::<Descriptor>(&entry["target"]),
        onto: read(&entry["onto"]),
        to: read(&params["url"]),
        value: [&params["text"]["value"], &params["expression"], &params["prompt"]]
            .into_iter()
            .find_map(read),
        key: read(&params["key"]),
        modifiers: read::<Modifiers>(&params["held"]["modifiers"]).unwrap_or_default().names(),
        redacted: entry["secret"] == true,
        options: options(op, entry),
        dialog: read(&entry["dialog"]).unwrap_or_default(),
        dialog_text: read(&entry["dialog_text"]),
        confirm: read(&entry["confirm"]),
        note: note(entry),
        failed: read::<Failure>(&entry["failed"]),
        ..Default::default()
    };
    match (op, step.to.as_deref()) {
        (Op::Navigate, Some("back")) => (step.op, step.to) = (Op::NavigateBack, None),
        (Op::Navigate, Some("forward")) => (step.op, step.to) = (Op::NavigateForward, None),
        (Op::TabCreate, None) => step.to = Some("about:blank".into()),
        (Op::Select, _) => {
            let values: Vec<String> = read(&result["selected_values"]).or_else(|| read(&params["values"]))?;
            let choice = |(index, value)| Selection { value, label: read(&result["selected_labels"][index]) };
            step.selection =
                values.into_iter().enumerate().map(|pair: (usize, String)| choice(pair)).collect();
        }
        // The click that began the download is a step already.
        (Op::Download, None) if step.target.is_none() => return None,
        (Op::RequestHelp, _) if !orders::was_helped(result) => return None,
        (Op::Evaluate, _) if result["ok"] == false => step.failed = Some(orders::thrown()),
        (Op::Assert | Op::Wait, _) => return checks::step(op, entry),
        _ => {}
    }
    // A path on the caller's machine never reaches the browser.
    step.redacted |= matches!(op, Op::Upload | Op::Download);
    Some(step)
}

pub fn note(entry: &Value) -> Option<String> {
    entry["note"].as_str().map(|note| lendtab_protocol::text::shorten(note, 300))
}

/// The arguments that have no field of their own, and differ from their defaults.
pub fn options(op: Op, entry: &Value) -> Map<String, Value> {
    let defaults = orders::defaults(op);
    let given = orders::option_names(op).iter().map(|&name| (name, &entry["params"][name]));
    let mut options: Map<_, _> = given
        .filter(|(name, value)| {
            !value.is_null() && !same_number(value, &defaults[name]) && **value != defaults[name]
        })
        .map(|(name, value)| (name.to_owned(), value.clone()))
        .collect();
    options.extend(entry["timeout"].as_u64().map(|ms| (orders::TIMEOUT.to_owned(), ms.into())));
    options
}

/// On its way through the browser, `1.0` becomes `1`.
fn same_number(one: &Value, other: &Value) -> bool {
    match (one, other) {
        (Value::Object(fields), _) => {
            fields.iter().all(|(key, field)| *field == other[key] || same_number(field, &other[key]))
        }
        _ => one.is_number() && one.as_f64() == other.as_f64(),
    }
}
