use lendtab_protocol::wire::Answer;
use lendtab_protocol::{Error, Notices, Reason};
use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;

fn knowing(value: &str) -> Masker {
    let mut known = KnownSecrets::default();
    known.add(value);
    Masker::new([&known])
}

fn masked_result(masker: &Masker, result: Value) -> Value {
    let mut outcome = Ok(Answer { result, notices: Notices::default(), from_file: None });
    masker.outcome(&mut outcome);
    outcome.unwrap().result
}

#[test]
fn each_shape_is_masked_and_its_surroundings_stay() {
    // What must go stands between « and ».
    for marked in [
        "https://a.test/cb?access_token=«abc123»&page=2#id_token=«xyz.789»",
        "[in](https://a.test/?code=«4/0AX4XfWh8kq2Lm9»&state=«0f8fad5b-d9cb-469f-a165-70867728950e»)",
        "<a href=\"/x?a=1&amp;X-Amz-Signature=«9f86d081884c7d659a2f»\">",
        "/login?next=%2Freset%3Ftoken%3D«abc123»%26lang%3Den&x=1",
        "{\"url\":\"/x?a=1\\u0026api_key=«abcd»\"}",
        "password=«p%40ss»&user%5Bpassword%5D=«x1»&name=Ada",
        "https://ada:«hunter2»@a.test/",
        "https://a.test/file#«kZ3vQ9xLm2Rt7YbN4cWp8H»",
        "{\"csrfToken\": \"«a\\\"bcd»\", \"user\": \"ada\"}",
        "\"{\\\"refresh_token\\\":\\\"«abcdef»\\\"}\"",
        "<div data-props=\"{&quot;apiKey&quot;:&quot;«abcdef»&quot;}\" data-csrf=\"«9f86d081884c7d65»\">",
        "window.sessionId = '«9f86d081884c7d65»';",
        "<input value=\"«abcd»\" name=\"authenticity_token\" type=\"hidden\"><input type=hidden name=page value=2>",
        "<input type=\"hidden\" name=\"x\" value=\"«9f86d081884c7d659a2f»",
        "<meta name=\"csrf-token\" content=\"«abcd»\"><meta name=\"viewport\" content=\"width=device-width\">",
        "sent Bearer «9f86d081884c7d659a2f» and «eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2ln»",
        "Visa «4242 4242 4242 »4242 12/28, Amex «3782-822463-1»0005, \"a\\n«555555555555»4444\".",
        "Your verification code is: «481516». «123 456» is your Acme login code. OTP «9876»",
        r#""{\"password\":\"«a\\\"bc\\\\»\",\"user\":\"ada\"}""#,
        "<p>Your login code is <b>«482913»</b>.</p>",
        "<td>Card</td><td><span>«4111»</span> <span>«1111»</span><i>-</i><span>«1111»</span><span> 1111</span><span>12/28</span></td>",
        "<h2>Verification code</h2>\n <p>Enter it within 10 minutes.</p>\n <p> «482 913» </p><p>20240101</p>",
        "<h2>Your one-time code</h2><div>«4»</div><div>«8»</div><div>«2»</div><div>«9»</div><div>«1»</div><div>«3»</div>",
        "## Security code\n\nIt lapses soon.\n\n**«482913»**\n",
    ] {
        let expected: Vec<_> = marked.split(['«', '»']).step_by(2).collect();
        assert_eq!(mask(&marked.replace(['«', '»'], "")), expected.join(MASK));
    }
}

#[test]
fn ordinary_text_and_urls_stay() {
    for text in [
        "https://a.test/search?q=token&page=2&sort_key=created_at_2024&state=open&code=US#Section_2_Early_History",
        "https://a.test/watch?v=dQw4w9WgXcQ&t=42s&list=PLx0sYbCqOb8TBPRdmBHs5Iftvv9TPboYG&pageToken=CAoQAA12",
        "https://a.test/commit/9f86d081884c7d659a2feaa0c55ad015a3bf4f1b#diff-9f86d081884c7d659a2feaa0c55ad015",
        "https://a.test:8080/@ada/4242424242424242?id=0f8fad5b-d9cb-469f-a165-70867728950e",
        "Call /api?token=YOUR_TOKEN or ?key=${key}. The Bearer token goes in a header. Basic understanding helps.",
        "ISBN 978-0-306-40615-7, order 4242424242424241, at 1735689600000, pi 3.4242424242424242",
        "Status code 4040, postal code 123456, footprint 2024, error code: 500123",
        "@e1 textbox \"Token\" =\"wooden\"\n@e2 button \"Password:\" \"x\"",
        "{\"password\":\"Enter your password\",\"key\":\"0f8fad5b-d9cb-469f-a165-70867728950e\"}",
        "<input type=\"hidden\" name=\"next\" value=\"/orders/20240101abcdef\"><input type=\"password\" value=\"\">",
        "<tr><td>4111</td><td>1111</td><td>1111</td><td>1111</td></tr><h2>Security code</h2><p>See order 482913</p>",
        "<label>Security code</label><p>Total</p><p>2024</p>",
        "let token = \"identifier\"; if (password == \"\") return;",
    ] {
        assert_eq!(mask(text), text);
    }
}

#[test]
fn a_known_value_is_found_by_how_distinct_it_is() {
    assert_eq!(knowing("4711").text("PIN 4711, @e4711, 47110"), "PIN •••, @e4711, 47110");
    assert_eq!(knowing("admin").text("/admin/login"), "/admin/login");
    assert_eq!(knowing("c0rrect horse&").text("x=c0rrect+horse%26 c0rrect horse&amp;"), "x=••• •••");
    assert_eq!(knowing("c0rrect-horse").text("a c0rrect-ho… b c0rrect-h"), "a •••… b •••");
}

#[test]
fn a_value_stays_where_it_stood_before_it_was_a_secret() {
    let (mut known, mut ordinary) = (KnownSecrets::default(), Ordinary::default());
    let page = ["A sunflower seed", "/plants/sunflower", "$1234.00", "1234"];
    for value in ["sunflower", "1234"] {
        ordinary.note(value, page.into_iter());
        known.add(value);
    }
    let masker = |in_page| Masker::with_exemptions([&known], &ordinary, in_page);
    let before = "\"A sunflower seed\" [x](http://a.test/plants/sunflower) <b>$1234.00</b> | 1234 |";
    assert_eq!(masker(true).text(before), before);
    assert_eq!(
        masker(true).text("You typed sunflower, PIN 1234 ?p=1234 =\"1234\""),
        "You typed •••, PIN ••• ?p=••• =\"•••\""
    );
    assert_eq!(masker(false).text("[\"1234\",\"$1234.00\"]"), "[\"•••\",\"$1234.00\"]");
}

#[test]
fn a_selector_sees_an_attribute_as_it_is_printed() {
    let seen = |tag: &str, others: &[(&str, &str)], name: &str, value: &str| {
        let others = others.iter().map(|&(name, value)| (name.into(), value.into())).collect();
        let (tag, name, value) = (tag.into(), name.into(), value.into());
        knowing("hunter\"22").attribute(&TestedAttribute { tag, others, name, value, seen_as: None })
    };
    assert_eq!(
        seen("input", &[("type", "hidden"), ("name", "csrf")], "value", "abcd").as_deref(),
        Some(MASK)
    );
    assert_eq!(seen("a", &[], "href", "/x?a=1&token=abcd").as_deref(), Some("/x?a=1&token=•••"));
    assert_eq!(seen("p", &[], "title", "\"hunter\"22\"").as_deref(), Some("\"•••\""));
    assert_eq!(seen("input", &[("name", "q")], "value", "\"a\" & b"), None);
}

#[test]
fn a_scripts_value_loses_cookies_tokens_and_short_secrets() {
    let mut known = KnownSecrets::default();
    known.add("737");
    known.add_stored(&PageSecrets {
        cookies: "theme=dark; s=a1%20b2c3".into(),
        hidden: vec![("_csrf".into(), "wxyz".into()), ("page".into(), "second".into())],
        ..Default::default()
    });
    let value =
        json!(["theme=dark", "dark", "a1 b2c3", "wxyz second", 737, 4242424242424242u64, { "jwt": "abcd" }]);
    assert_eq!(
        masked_result(&Masker::new([&known]), json!({ "tab_id": 737, "value": value })),
        json!({ "tab_id": 737, "value": ["theme=•••", "dark", MASK, "••• second", MASK, MASK, { "jwt": MASK }] })
    );
}

#[test]
fn errors_and_notices_are_masked_and_binary_payloads_are_not() {
    let (masker, text) = (knowing("QUJDREVG"), "QUJDREVG");
    let result = masked_result(&masker, json!({ "data": text, "value": { "data": text } }));
    assert_eq!(result, json!({ "data": text, "value": { "data": MASK } }));

    let error = Error::new(Reason::BrowserError, text).with_hint(text).with_data("data", [text]);
    let notices = serde_json::from_value(json!({ "notes": [text] })).unwrap();
    for mut outcome in [Err(error), Ok(Answer { result: json!([text]), notices, from_file: None })] {
        masker.outcome(&mut outcome);
        let sent = json!(outcome).to_string();
        assert!(sent.contains(MASK) && !sent.contains(text), "{sent}");
    }
}

/// With a rule that reads on from every byte, these would take minutes.
#[test]
fn a_long_text_of_near_misses_is_read_once() {
    for piece in
        ["?key=", "<input a=\"", "eyJ-", "a://", "sid:\"", "%26key%3D", "1", "a#", "Basic ", "</b>1", "1\n"]
    {
        let text = piece.repeat((1 << 17) / piece.len());
        assert_eq!(mask(&text).len(), text.len(), "{piece}");
    }
}

const PIECES: &str = "(token|password|code|eyJ|\\.eyJ|Bearer |<input |<meta |value|type=hidden |://|%3D|%26|&quot;\
    |4242|</b>|<p>|&nbsp;|otp |[=:?&#@\"'\\\\ \n%…é•a1-]){0,24}";

proptest! {
    #![proptest_config(proptest::test_runner::Config { cases: 500, ..crate::seeded() })]

    #[test]
    fn masking_only_ever_replaces_stretches(text in PIECES, secret in PIECES) {
        let masked = knowing(&secret).text(&text);
        let mut rest = text.as_str();
        for kept in masked.split('•') {
            let at = rest.find(kept);
            prop_assert!(at.is_some(), "{} became {}", text, masked);
            rest = &rest[at.unwrap() + kept.len()..];
        }
    }

    #[test]
    fn a_known_value_never_comes_out(before in PIECES, secret in "X[!-~é]{7,20}Z", after in PIECES) {
        for spelling in [secret.clone(), json!(secret).to_string(), json!(json!(secret).to_string()).to_string()] {
            let text = format!("{before}{spelling}{after}");
            prop_assert!(!knowing(&secret).text(&text).contains(['X', 'Z']), "{}", text);
        }
    }

    #[test]
    fn a_token_parameter_goes_and_the_rest_of_the_url_stays(
        name in "(access_|csrf-|id)?[tT]oken|api_?key|client_secret",
        token in "[a-zA-Z0-9_.~-]{10,60}",
        lead in "[?#]|\\?q=[a-z]{1,8}&",
    ) {
        let url = |value: &str| format!("https://a.test/p{lead}{name}={value}&page=2");
        prop_assert_eq!(mask(&url(&token)).into_owned(), url(MASK));
    }

    #[test]
    fn exactly_one_check_digit_makes_a_card(body in "(4[0-9]|5[1-5])[0-9]{13}", separator in "[ -]?") {
        let written = |check| {
            let digits = format!("{body}{check}");
            [&digits[..4], &digits[4..8], &digits[8..12], &digits[12..]].join(&separator)
        };
        prop_assert_eq!((0..10).filter(|&check| mask(&written(check)).contains(MASK)).count(), 1);
    }

    #[test]
    fn prose_is_untouched(text in "(([A-Za-z]{1,12}|password|token|[0-9]{1,3})[.,:?]? ){0,30}") {
        prop_assert_eq!(mask(&text), text.as_str());
    }
}

#[test]
fn a_field_named_like_a_secret_keeps_its_markers() {
    let line = json!("@e1 textbox \"Password:\" [required] [empty]");
    assert_eq!(masked_result(&knowing("hunter22"), line.clone()), line);
}
