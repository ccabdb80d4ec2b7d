use lendtab_protocol::commands::{Answerer, NetworkLog, ReadConsole, ReadNetwork};
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use super::*;
use crate::secrets::Masker;

const BODIES: Terms = Terms { bodies: true, mocks: false, offline: false };
const API: &str = "http://a.test/api";

fn see(logs: &mut PageLogs, id: &str, stages: &[Stage]) {
    for &stage in stages {
        let (resource_type, status, error) = (record::FETCH, Some(200), "net::ERR_FAILED");
        let seen = Sighting {
            stage,
            id,
            method: "POST",
            url: API,
            resource_type,
            status,
            error,
            at_ms: 10,
            ..Default::default()
        };
        logs.take_sighting(&seen, BODIES, 10);
    }
}

fn tell(logs: &mut PageLogs, batch: Value, terms: Terms) {
    logs.take_batch(Batch::parse(&batch.to_string(), |_| false), terms, 10);
}

fn report(id: &str, mut more: Value) -> Value {
    (more["id"], more["method"], more["url"], more["started"]) =
        (id.into(), "POST".into(), API.into(), 10.into());
    json!({ "requests": [more] })
}

fn network(logs: &PageLogs, asked: Value) -> NetworkLog {
    let asked: ReadNetwork = serde_json::from_value(asked).unwrap();
    logs.read_network(1, &Query::new(&asked).unwrap(), &Masker::default(), true, 20).unwrap().0
}

#[test]
fn a_forged_batch_is_bounded_and_invents_no_answer_of_a_server() {
    let long = "x".repeat(100_000);
    let frame = json!({ "function_name": long, "url": long, "line": 1, "column": 1 });
    let message = json!({ "level": long, "text": long, "url": long, "stack_trace": vec![frame; 20] });
    let mut logs = PageLogs::default();
    tell(&mut logs, json!({ "messages": [message] }), BODIES);
    tell(&mut logs, json!("no batch"), BODIES);
    for by in [json!(null), json!("mock"), json!("offline"), json!("service_worker")] {
        tell(&mut logs, report("1", json!({ "by": by, "status": 200, "settled": 11 })), BODIES);
    }
    tell(&mut logs, report("2", json!({})), BODIES);
    assert!(json!(logs.console.entries).to_string().len() < 12_000);
    assert_eq!((logs.console.entries.len(), network(&logs, json!({})).to_string()), (1, "no entries".into()));
}

#[test]
fn a_body_that_the_page_stops_reading_is_no_failure_of_the_request() {
    let mut logs = PageLogs::default();
    see(&mut logs, "1", &[Stage::Begun, Stage::Sent, Stage::Heard, Stage::Answered, Stage::Failed]);
    see(&mut logs, "2", &[Stage::Begun, Stage::Sent, Stage::Failed]);
    let errors: Vec<_> = logs.network.after(0).map(|it| it.request.error_text.as_str()).collect();
    assert_eq!(errors, ["", "net::ERR_ABORTED", "net::ERR_FAILED"]);
    assert_eq!(logs.console.entries.len(), 1);
}

#[test]
fn a_mock_is_pending_and_then_an_entry_with_its_mark() {
    let (mut logs, terms) = (PageLogs::default(), Terms { mocks: true, ..BODIES });
    tell(&mut logs, report("1", json!({ "by": "mock" })), terms);
    assert_eq!(network(&logs, json!({})).to_string(), format!("#p1 PENDING POST {API} 10ms [mock]\n"));
    for _ in 0..2 {
        tell(&mut logs, report("1", json!({ "by": "mock", "status": 500, "settled": 15 })), terms);
    }
    assert_eq!(network(&logs, json!({})).to_string(), format!("#1 500 POST {API} 5ms [mock]\n"));
    assert_eq!(logs.console.entries[0].record.message.text, "Failed to load: status 500 [mock]");
}

#[test]
fn the_oldest_bodies_make_room() {
    let mut logs = PageLogs::default();
    for id in (0..70).map(|id| id.to_string()) {
        see(&mut logs, &id, &[Stage::Begun, Stage::Answered]);
        tell(&mut logs, report(&id, json!({ "request_body": "x ".repeat(20_000) })), BODIES);
    }
    let kept = Vec::from_iter(logs.network.after(0).map(Record::body_bytes));
    assert!(kept[0] == 0 && kept[69] > 32_768 && kept.iter().sum::<usize>() <= 2_000_000);
}

#[test]
fn a_line_stands_between_pages_whatever_is_filtered_out() {
    let mut logs = PageLogs::default();
    for (page, level) in [("a", "error"), ("b", "log"), ("c", "error"), ("d", "log")] {
        logs.mark_page(page, false, 0);
        tell(&mut logs, json!({ "messages": [{ "level": level, "text": page }] }), BODIES);
    }
    let read =
        |asked| logs.read_console(1, &serde_json::from_value::<ReadConsole>(asked).unwrap()).0.to_string();
    assert_eq!(
        read(json!({ "level": "warning" })),
        "#1 error console a\npage load: c\n#3 error console c\npage load: d\n"
    );
    assert_eq!(read(json!({ "excerpt": { "since": 3 } })), "page load: d\n#4 log console d\n");
}

#[test]
fn a_socket_is_said_to_be_open_only_if_its_end_would_be_heard() {
    let mut logs = PageLogs::default();
    for stage in [Stage::Begun, Stage::Answered, Stage::Ended] {
        let (resource_type, status) = (record::WEBSOCKET, Some(101));
        let seen = Sighting {
            stage,
            id: "1",
            method: "POST",
            url: API,
            resource_type,
            status,
            ..Default::default()
        };
        logs.take_sighting(&seen, BODIES, 10);
    }
    let is_open = |logs: &PageLogs| network(logs, json!({})).log.entries[0].record.facts.open;
    assert!(!is_open(&logs));
    tell(&mut logs, report("1", json!({ "is_socket": true })), BODIES);
    assert!(is_open(&logs));
}

#[test]
fn a_bad_filter_is_refused() {
    for asked in ["40", "xxx", "4x4", "600", "404,", "é4"]
        .map(|it| json!({ "status": it }))
        .into_iter()
        .chain([json!({ "request": "/api" })])
    {
        assert!(Query::new(&serde_json::from_value(asked.clone()).unwrap()).is_err(), "{asked}");
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    /// Three like requests, with the page's reports coming at any point among the browser's events.
    #[test]
    fn each_request_is_read_once_with_its_own_body(
        order in Just(vec![0, 1, 2]).prop_shuffle(),
        told_at in 0..=6usize,
        controlled in any::<bool>(),
    ) {
        let (mut logs, mut since, mut read) = (PageLogs::default(), 0, 0);
        let steps = (0..3).map(|id| (id, Stage::Begun)).chain(order.iter().map(|&id| (id, Stage::Answered)));
        for (step, (id, stage)) in steps.enumerate() {
            for id in (0..3).filter(|_| step == told_at) {
                tell(&mut logs, report(&id.to_string(), json!({ "controlled": controlled })), BODIES);
            }
            see(&mut logs, &id.to_string(), &[stage]);
            let log = network(&logs, json!({ "excerpt": { "since": since } })).log;
            (since, read) = (log.next_since, read + log.entries.len());
        }
        for id in (0..3).map(|id: u8| id.to_string()) {
            let end = json!({ "controlled": controlled, "status": 200, "settled": 11, "response_body": id });
            tell(&mut logs, report(&id, end), BODIES);
        }
        let found = logs.network.after(0).map(|it| (it.request.response_body.clone(), it.answered_by));
        let expected = order.iter().map(|id| (Some(id.to_string()), None::<Answerer>));
        prop_assert_eq!((Vec::from_iter(found), read, logs.pending.len()), (Vec::from_iter(expected), 3, 0));
    }

    #[test]
    fn a_request_that_has_ended_is_not_open(
        stages in prop::collection::vec(select(vec![Stage::Begun, Stage::Sent, Stage::Heard, Stage::Redirected]), 0..8),
        end in select(vec![&[Stage::Failed][..], &[Stage::Answered, Stage::Ended], &[Stage::Answered, Stage::Failed], &[Stage::Void]]),
    ) {
        let mut logs = PageLogs::default();
        see(&mut logs, "1", &stages);
        see(&mut logs, "1", end);
        prop_assert!(logs.pending.is_empty() && logs.network.after(0).all(|it| !it.is_open));
    }
}
