//! New values in a trace that has been parsed.

use lendtab_protocol::Result;
use lendtab_protocol::trace::Trace;
use serde_json::json;

use super::format;
use super::variables::{Values, apply};

fn flow() -> Trace {
    let button = |name| json!({ "op": "click", "target": { "role": "button", "name": name } });
    let fill =
        |name, value| json!({ "op": "fill", "target": { "role": "textbox", "name": name }, "value": value });
    let steps = json!([
        button("Add kale"), fill("Plant name:", "kale"), fill("Bed", "leek"), fill("Bed", "***"), button("Add kale"),
        button("Move kale to leek, not kales"), { "op": "navigate", "to": "http://kale.test/kale?in=leek" },
    ]);
    let trace = json!({ "entry": { "start_url": "http://kale.test/" }, "steps": steps });
    format::parse("t", trace.to_string().as_bytes()).unwrap()
}

fn with(pairs: &[(&str, &str)]) -> Result<Trace> {
    apply(&flow(), &pairs.iter().map(|&(name, value)| (name.into(), vec![value.into()])).collect(), 1)
}

#[test]
fn later_steps_follow_a_new_value() {
    let set = [("plant_name", "leek"), ("bed", "a&b"), ("bed_2", "x"), ("base_url", "https://b.test:1/")];
    let steps = with(&set).unwrap().steps;
    let name = |index: usize| &*steps[index].target.as_ref().unwrap().name;
    assert_eq!([name(0), name(4), name(5)], ["Add kale", "Add kale", "Move leek to a&b, not kales"]);
    assert_eq!(steps[6].to.as_deref(), Some("https://b.test:1/leek?in=a%26b"));
    assert_eq!([&steps[1], &steps[3]].map(|it| it.value.as_deref().unwrap()), ["leek", "x"]);
}

#[test]
fn an_unknown_name_and_a_missing_secret_are_refused() {
    assert_eq!(
        with(&[("plant", "x")]).unwrap_err().hint(),
        "Its names are: plant_name, bed, bed_2, base_url."
    );
    assert_eq!(with(&[]).unwrap_err().data["names"], json!(["bed_2"]));
    assert!(apply(&flow(), &Values::new(), 5).is_ok());
}
