use lendtab_protocol::commands::GeneratedTest;
use lendtab_protocol::text::quote;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::generate;
use crate::commands::traces::format;

fn test_of(steps: Value) -> GeneratedTest {
    let trace = json!({ "version": 1, "entry": { "start_url": "http://a.test/" }, "steps": steps });
    generate(&format::parse("t", trace.to_string().as_bytes()).unwrap()).unwrap()
}

/// The test's own body, without its strings and comments.
fn bare_code(test: &GeneratedTest) -> String {
    let mut bare = String::new();
    for line in test.code.split("\n});\n").next().unwrap().split(['\n', '\r', '\u{2028}', '\u{2029}']) {
        let (mut chars, mut in_string) = (line.chars(), false);
        while let Some(c) = chars.next() {
            match c {
                '\\' if in_string => _ = chars.next(),
                '"' => in_string = !in_string,
                '/' if !in_string && chars.as_str().starts_with('/') => break,
                c if !in_string => bare.push(c),
                _ => {}
            }
        }
        assert!(!in_string, "{line}");
    }
    bare
}

fn flow_with(text: &str) -> GeneratedTest {
    let field = json!({ "role": "textbox", "tag": "input", "name": text, "ctx": text, "frame": text });
    let unnamed = json!({ "role": "textbox", "tag": "input", "name_attr": text });
    test_of(json!([
        { "op": "mock_add", "options": { "pattern": text, "header": [format!("a: {text}")] }, "value": text },
        { "op": "navigate", "to": format!("http://a.test/{text}"), "note": text },
        { "op": "fill", "target": field, "value": text, "dialog": "accept", "dialog_text": text, "confirm": text },
        { "op": "click", "target": unnamed, "options": { "count": text, "offset": { "x": text, "y": text } } },
        { "op": "emulate", "options": { "ua": text, "width": text, "color_scheme": text } },
        { "op": "request_help", "value": text },
        { "op": "assert", "contract": { "text": text, "title": text }, "passed": false },
        { "op": "assert", "contract": { "any": [{ "url": text }, { "label": text, "value": text }] }, "passed": true },
    ]))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_value_becomes_code(text in "[\"'`\\\\/*$(){};\n\r\u{2028} a]{0,12}") {
        prop_assert_eq!(bare_code(&flow_with(&format!("x{text}x"))), bare_code(&flow_with("xx")));
    }
}

#[test]
fn a_secret_is_a_variable_of_its_own() {
    let fill = |name| json!({ "op": "fill", "target": { "role": "textbox", "name": name }, "value": "***", "redacted": true });
    let test = test_of(json!([fill("Password"), fill("密码"), fill("口令")]));
    assert_eq!(test.variables, ["FLOW_PASSWORD", "FLOW___", "FLOW____"]);
    assert!(test.code.contains(".fill(FLOW_PASSWORD);") && test.code.contains("function fromEnv("));
    assert!(!test.code.contains("***") && !test.code.contains("keepMocks"));
}

#[test]
fn a_step_with_no_translation_throws() {
    let test = test_of(json!([{ "op": "request_help", "value": "Sign in" }]));
    let [why] = &test.untranslated[..] else { panic!("{test:?}") };
    assert!(test.code.contains(&format!("throw new Error({});", quote(&format!("Not translated: {why}")))));
    assert_eq!(test.warnings.len(), 1);
}
