use lendtab_protocol::commands::Exchange;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::json;

use super::*;
use crate::secrets::KnownSecrets;
use crate::tab::loading::LoadEvent;

fn verdict(records: &PageLogs, source: &str) -> Verdict {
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
    let contract = Contract::parse(source).unwrap();
    let seen = contract.checks().into_iter().map(|check| evidence.see(check, None).unwrap()).collect();
    Judgement::of(&contract, seen).verdict
}

fn load(records: &mut PageLogs) {
    records.follow(&LoadEvent::Started { url: String::new() });
    records.follow(&LoadEvent::Committed { url: String::new() });
}

fn answer(records: &mut PageLogs, url: &str, status: u16) {
    let (method, url, status) = ("POST".into(), url.into(), Some(status));
    records.take_exchange(Exchange { method, url, status, ..Default::default() });
}

#[test]
fn a_url_is_compared_without_its_secrets() {
    for (source, expected) in [
        ("url=/orders/*/done", Verdict::Passed),
        ("url=/done*/orders", Verdict::Failed),
        ("url=from=h", Verdict::Failed),
        ("url=from=x", Verdict::Failed),
        ("url_matches=from=[a-m]", Verdict::Failed),
        (r#"{"not":"url=hunter2-hunter3"}"#, Verdict::Unknown),
    ] {
        assert_eq!(verdict(&PageLogs::default(), source), expected, "{source}");
    }
}

#[test]
fn a_log_that_is_not_whole_proves_no_absence() {
    let mut records = PageLogs::default();
    let absences =
        |records: &PageLogs| ["no_console_errors", r#"{"not":"response=/a"}"#].map(|it| verdict(records, it));
    assert_eq!(absences(&records), [Verdict::Unknown; 2]);
    load(&mut records);
    assert_eq!(absences(&records), [Verdict::Passed; 2]);
    records.take_batch(&json!({ "dropped": 3 }).to_string(), false, 0);
    (0..501).for_each(|_| answer(&mut records, "/b", 200));
    assert_eq!(absences(&records), [Verdict::Unknown; 2]);
    load(&mut records);
    assert_eq!(absences(&records), [Verdict::Passed; 2]);
}

#[test]
fn without_a_status_the_latest_response_decides() {
    let mut records = PageLogs::default();
    load(&mut records);
    answer(&mut records, "/save", 201);
    assert_eq!(verdict(&records, "response=POST /save"), Verdict::Passed);
    assert_eq!(verdict(&records, "response=GET /save"), Verdict::Failed);
    answer(&mut records, "/save", 500);
    assert_eq!(verdict(&records, "response=/save"), Verdict::Failed);
    assert_eq!(verdict(&records, "response=/save 2xx"), Verdict::Passed);
    assert_eq!(verdict(&records, "no_console_errors"), Verdict::Failed);
}

fn contracts() -> impl Strategy<Value = Contract> {
    Just(Contract::Check(Check::NetworkIdle)).prop_recursive(3, 8, 3, |inner| {
        let parts = prop::collection::vec(inner.clone(), 1..3);
        prop_oneof![
            parts.clone().prop_map(Contract::All),
            parts.prop_map(Contract::Any),
            inner.prop_map(|it| Contract::Not(Box::new(it))),
        ]
    })
}

fn truth(contract: &Contract, facts: &mut impl Iterator<Item = bool>) -> bool {
    match contract {
        Contract::All(parts) => parts.iter().filter(|part| !truth(part, facts)).count() == 0,
        Contract::Any(parts) => parts.iter().filter(|part| truth(part, facts)).count() > 0,
        Contract::Not(inner) => !truth(inner, facts),
        Contract::Check(_) => facts.next().unwrap(),
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_verdict_is_true_whatever_was_not_seen(
        contract in contracts(),
        facts in prop::collection::vec((any::<bool>(), select(vec![true, true, false])), 8),
    ) {
        let see = |&(holds, seen): &(bool, bool)| if seen { Observation::known(holds, "") } else { Observation::unknown("") };
        let judgement = Judgement::of(&contract, facts.iter().map(see).collect());
        if judgement.verdict == Verdict::Unknown {
            prop_assert!(facts.iter().any(|fact| !fact.1));
        } else {
            prop_assert_eq!(judgement.passed(), truth(&contract, &mut facts.iter().map(|fact| fact.0)));
        }
        prop_assert!(!judgement.findings.is_empty());
        prop_assert!(judgement.findings.iter().all(|it| (it.verdict == Verdict::Passed) == judgement.passed()));
    }
}
