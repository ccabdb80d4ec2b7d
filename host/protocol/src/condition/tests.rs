use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::*;

#[test]
fn a_condition_reads_as_plain_words() {
    for (source, words) in [
        ("text=a=b", r#"the text "a=b" shows"#),
        (r#"{"version":1.0,"target":"li","count":2.0}"#, "the count of li is 2"),
        ("no-console-errors", "the console has no errors"),
        ("response=post /orders 2xx", r#"there is a response "POST /orders 2xx""#),
        (r#"{"version":1,"target":"li","count":">2"}"#, "the count of li is at least 3"),
        (r#"{"role":"button","name":"Pay","state":"hidden"}"#, r#"button "Pay" does not show"#),
        (r#"{"text_missing":"a","url_contains":"","url_matches":null}"#, r#"the text "a" does not show"#),
        (
            r#"{"not":{"any":["title=a",{"ref":"e3","state":"checked","value":7}]}}"#,
            r#"the title lacks "a" and (@e3 is not checked or the value of @e3 is not "7")"#,
        ),
    ] {
        assert_eq!(Condition::parse(source).unwrap().to_string(), words);
    }
}

#[test]
fn a_mistake_is_named_with_its_place() {
    let many = format!("[{}]", [r#""text=a""#; Condition::MAX_CHECKS + 1].join(","));
    let deep = format!(r#"{}"text=a"{}"#, r#"{"not":"#.repeat(9), "}".repeat(9));
    for (source, complaint) in [
        ("{\n\"text\": }", "line 2 column 9"),
        ("txt=a", r#"has the unknown key "txt""#),
        ("{}", "names nothing"),
        (r#"{"any":[]}"#, "any must be a list"),
        (r#"{"any":["text=a",{"not":{"target":"li","count":"5..2"}}]}"#, "any[1].not.count must be"),
        (r#"{"all":[{"value":"a"}]}"#, "all[0].value needs an element"),
        (r#"{"target":"li","state":"on"}"#, "state must be one of"),
        (r#"{"target":"li","role":"link"}"#, "given twice"),
        (r#"{"text":"a","title":null}"#, "title must be a string"),
        (r#"{"text":" "}"#, "text is empty"),
        (r#"{"response":"/a 20"}"#, "response must be"),
        (r#"{"version":2,"later":1}"#, "version is 2"),
        (&many, "more than 50 checks"),
        (&deep, "nested more than 8"),
        (&format!("text={}", "a".repeat(Condition::MAX_BYTES)), "over the limit"),
    ] {
        let message = Condition::parse(source).unwrap_err().message;
        assert!(message.contains(complaint), "{message}");
    }
}

fn written() -> impl Strategy<Value = Value> {
    let keys = "text no_text url url_matches title response network_idle target role name gone count state value \
        contains selector_missing version other";
    let values =
        [json!("a"), json!("e3"), json!("<4"), json!("busy"), json!("GET /a 404"), json!(1), json!(true)];
    let field = (select(keys.split(' ').collect::<Vec<_>>()), select(values.to_vec()));
    let leaf = prop::collection::vec(field, 1..3).prop_map(Value::from_iter);
    leaf.prop_recursive(4, 12, 2, |inner| {
        (select(vec!["all", "any", "not"]), prop::collection::vec(inner, 1..3))
            .prop_map(|(key, parts)| json!({ key: parts }))
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2000, failure_persistence: None, ..Default::default() })]

    #[test]
    fn what_is_accepted_reads_back_the_same(json in written()) {
        if let Ok(condition) = Condition::from_json(&json) {
            prop_assert_eq!(serde_json::from_value::<Condition>(json!(condition)).unwrap(), condition);
        }
    }
}
