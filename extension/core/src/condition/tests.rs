use proptest::prelude::*;
use proptest::sample::select;
use serde_json::json;

use super::*;
use crate::secrets::KnownSecrets;
use crate::tab::loading::LoadEvent;
use crate::tab::page_logs::{Batch, Terms};

fn verdict(records: &PageLogs, source: &str) -> CheckStatus {
    let mut known = KnownSecrets::default();
    known.add("hunter2-hunter3");
    let evidence = Evidence {
        masker: &Masker::new([&known]),
        url: "http://a.test/orders/12/done?from=hunter2-hunter3",
        network_idle: true,
        logs: records,
        since: None,
        logs_collected: true,
        lenient: false,
    };
    let condition = Condition::parse(source).unwrap();
    let seen = condition.checks().into_iter().map(|check| evidence.see(check, None).unwrap()).collect();
    Judgement::of(&condition, seen).verdict
}

fn load(records: &mut PageLogs) {
    records.follow(&LoadEvent::Started { url: String::new() }, 0);
    records.follow(&LoadEvent::Committed { url: String::new() }, 0);
}

fn answer(records: &mut PageLogs, url: &str, status: u16) {
    records.answer("POST", url, status, 0);
}

#[test]
fn a_url_is_compared_without_its_secrets() {
    for (source, expected) in [
        ("url=/orders/*/done", CheckStatus::Passed),
        ("url=/done*/orders", CheckStatus::Failed),
        ("url=from=h", CheckStatus::Failed),
        ("url=from=x", CheckStatus::Failed),
        ("url_matches=from=[a-m]", CheckStatus::Failed),
        (r#"{"not":"url=hunter2-hunter3"}"#, CheckStatus::Unknown),
    ] {
        assert_eq!(verdict(&PageLogs::default(), source), expected, "{source}");
    }
}

#[test]
fn a_log_that_is_not_whole_proves_no_absence() {
    let mut records = PageLogs::default();
    let absences =
        |records: &PageLogs| ["no_console_errors", r#"{"not":"response=/a"}"#].map(|it| verdict(records, it));
    assert_eq!(absences(&records), [CheckStatus::Unknown; 2]);
    load(&mut records);
    assert_eq!(absences(&records), [CheckStatus::Passed; 2]);
    records.take_batch(Batch::parse(&json!({ "dropped": 3 }).to_string(), |_| false), Terms::default(), 0);
    (0..501).for_each(|_| answer(&mut records, "/b", 200));
    assert_eq!(absences(&records), [CheckStatus::Unknown; 2]);
    load(&mut records);
    assert_eq!(absences(&records), [CheckStatus::Passed; 2]);
}

#[test]
fn without_a_status_the_latest_response_decides() {
    let mut records = PageLogs::default();
    load(&mut records);
    answer(&mut records, "/save", 201);
    assert_eq!(verdict(&records, "response=POST /save"), CheckStatus::Passed);
    assert_eq!(verdict(&records, "response=GET /save"), CheckStatus::Failed);
    answer(&mut records, "/save", 500);
    assert_eq!(verdict(&records, "response=/save"), CheckStatus::Failed);
    assert_eq!(verdict(&records, "response=/save 2xx"), CheckStatus::Passed);
    assert_eq!(verdict(&records, "no_console_errors"), CheckStatus::Failed);
}

fn contracts() -> impl Strategy<Value = Condition> {
    Just(Condition::Check(Predicate::NetworkIdle)).prop_recursive(3, 8, 3, |inner| {
        let parts = prop::collection::vec(inner.clone(), 1..3);
        prop_oneof![
            parts.clone().prop_map(Condition::All),
            parts.prop_map(Condition::Any),
            inner.prop_map(|it| Condition::Not(Box::new(it))),
        ]
    })
}

fn truth(condition: &Condition, facts: &mut impl Iterator<Item = bool>) -> bool {
    match condition {
        Condition::All(parts) => parts.iter().filter(|part| !truth(part, facts)).count() == 0,
        Condition::Any(parts) => parts.iter().filter(|part| truth(part, facts)).count() > 0,
        Condition::Not(inner) => !truth(inner, facts),
        Condition::Check(_) => facts.next().unwrap(),
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_verdict_is_true_whatever_was_not_seen(
        condition in contracts(),
        facts in prop::collection::vec((any::<bool>(), select(vec![true, true, false])), 8),
    ) {
        let see = |&(holds, seen): &(bool, bool)| if seen { Observation::known(holds, "") } else { Observation::unknown("") };
        let judgement = Judgement::of(&condition, facts.iter().map(see).collect());
        if judgement.verdict == CheckStatus::Unknown {
            prop_assert!(facts.iter().any(|fact| !fact.1));
        } else {
            prop_assert_eq!(judgement.passed(), truth(&condition, &mut facts.iter().map(|fact| fact.0)));
        }
        prop_assert!(!judgement.findings.is_empty());
        prop_assert!(judgement.findings.iter().all(|it| (it.verdict == CheckStatus::Passed) == judgement.passed()));
    }
}
