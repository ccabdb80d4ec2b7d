use proptest::prelude::*;
use serde_json::{Value, json};

use super::offline::{self, OpenTab};
use super::*;

const APP: &str = "https://app.test";

fn mock(fields: Value) -> MockAdd {
    serde_json::from_value(fields).unwrap()
}

fn ask(mocks: &mut Mocks, session: &str, origin: &str, method: &str, url: &str) -> Option<Verdict> {
    let request =
        HeldRequest { origin: origin.into(), method: method.into(), url: url.into(), synchronous: false };
    mocks.answer(session, 1, &request, 0).map(|(verdict, _)| verdict)
}

#[test]
fn the_newest_mock_answers_until_it_is_used_up() {
    let mut mocks = Mocks::default();
    mocks.add("a", mock(json!({ "pattern": "/api/*/cart", "body": "[]" })), APP).unwrap();
    mocks
        .add("a", mock(json!({ "pattern": "/cart", "method": "post", "status": 500, "times": 1 })), APP)
        .unwrap();
    let mut status =
        |method| ask(&mut mocks, "a", APP, method, "https://app.test/api/1/cart?x").unwrap().status;
    assert_eq!(["GET", "POST", "POST"].map(&mut status), [Some(200), Some(500), Some(200)]);
    assert_eq!(mocks.patterns("a", APP).len(), 1);
    assert_eq!(ask(&mut mocks, "b", APP, "GET", "https://app.test/api/1/cart"), None);
    assert_eq!(mocks.clear("a", Some("/api/*/cart")), Ok(1));
    assert!(mocks.bodies.is_empty() && mocks.clear("a", Some("/api")).is_err());
}

#[test]
fn a_body_is_only_for_its_own_sites_and_loopback() {
    let mut mocks = Mocks::default();
    mocks.add("a", mock(json!({ "pattern": "https://api.test/me", "body": "x" })), "about:blank").unwrap();
    assert!(mocks.rule("a", vec![1]).unwrap().filter.hosts.is_empty());
    mocks.arrive("a", "https://app.test/home");
    mocks.arrive("a", "https://other.test/");
    let origins =
        [APP, "https://api.test", "http://localhost:3", "https://other.test", "https://app.test:8", "null"];
    let answered = origins.map(|origin| ask(&mut mocks, "a", origin, "GET", "https://api.test/me").is_some());
    assert_eq!(answered, [true, true, true, false, false, false]);
    assert_eq!(mocks.live_count("a", "https://other.test/"), (1, 0));
    assert_eq!(mocks.rule("a", vec![1]).unwrap().filter.hosts.len(), 5);
}

#[test]
fn a_bad_mock_changes_nothing() {
    let patterns =
        ["", "POST /a", "^/api", "/api/.*", "/a\\d", "/a[", "/{a,b}", "/a#b", "ws://a", "/a?t=•••"];
    let others = [
        json!({ "pattern": "/a", "body": "x".repeat(1024 * 1024 + 1) }),
        json!({ "pattern": "/a", "status": 204, "body": "x" }),
        json!({ "pattern": "/a", "status": 99 }),
        json!({ "pattern": "/a", "header": ["no colon"] }),
        json!({ "pattern": "/a", "header": ["a: b\r\nc: d"] }),
        json!({ "pattern": "/a", "method": "GET POST" }),
        json!({ "pattern": "/a", "abort": true, "status": 500 }),
    ];
    let mut mocks = Mocks::default();
    for fields in patterns.map(|pattern| json!({ "pattern": pattern })).into_iter().chain(others) {
        assert_eq!(mocks.add("a", mock(fields), APP).unwrap_err().reason, Reason::InvalidArgument);
    }
    assert!(mocks.is_empty() && mocks.bodies.is_empty());
    for pattern in ["**/api/**", "*://a.test/", "/a?ids[]=1", "/report.*", "/go?to=ws://a", "http://[::1]:3/"]
    {
        mocks.add("a", mock(json!({ "pattern": pattern })), APP).unwrap();
    }
    assert!(pattern::matches("/café", "http://a/caf%C3%A9"));
}

#[test]
fn a_check_hears_of_every_answer_since_the_last_fresh_load() {
    let mut trail = Trail::default();
    trail.add("a".into(), 1);
    trail.add("b".into(), 5);
    assert_eq!([trail.tell(false).len(), trail.tell(false).len(), trail.tell(true).len()], [2, 0, 2]);
    trail.restart(5);
    assert_eq!(trail.tell(true), ["b"]);
}

#[test]
fn a_worker_that_another_tab_may_use_stays_online() {
    let rules = |other| {
        let tab = |id, url| OpenTab { id, url, is_offline: id == 1 };
        offline::rules(&[tab(1, "http://localhost:3000/"), tab(2, other)]).len()
    };
    assert_eq!(["http://localhost:8000/", "https://a.test/", "about:blank"].map(rules), [1, 2, 2]);
    assert_eq!(offline::rules(&[]), []);
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn whatever_is_accepted_fits_in_a_header(pattern in "(https?://)?[a-c*/\"é;,:\\[\\]@ ]{0,12}") {
        let mut mocks = Mocks::default();
        if mocks.add("a", mock(json!({ "pattern": pattern })), APP).is_ok() {
            let rule = mocks.rule("a", vec![1]).unwrap();
            let crate::access::RuleAction::Headers { timing, .. } = rule.action else { unreachable!() };
            prop_assert!(timing.bytes().all(|byte| byte.is_ascii_graphic()));
            prop_assert!(pattern::matches(&pattern, &pattern::parts(&pattern).join("x")));
        }
    }
}
