use lendtab_protocol::Reason;

use super::LoadEvent::*;
use super::*;

fn outcome(events: Vec<LoadEvent>, phase: Phase) -> Option<Result<(), Reason>> {
    let mut loading = Loading::at("old".into(), true);
    let mark = loading.mark();
    events.into_iter().for_each(|event| loading.apply(event, 0));
    loading.outcome(mark, phase).map(|outcome| outcome.map_err(|error| error.reason))
}

fn started() -> LoadEvent {
    Started { url: "new".into() }
}

fn committed() -> LoadEvent {
    Committed { url: "new".into() }
}

fn failed(error: LoadError) -> LoadEvent {
    Failed { url: "new".into(), error }
}

#[test]
fn the_old_page_being_loaded_does_not_count() {
    assert_eq!(outcome(vec![Stopped], Phase::Load), None);
    assert_eq!(outcome(vec![started(), Reached(Phase::Load), committed()], Phase::Load), None);
    assert_eq!(outcome(vec![started(), committed()], Phase::Commit), Some(Ok(())));
}

#[test]
fn a_replaced_navigation_is_followed_to_its_successor() {
    let events = vec![started(), started(), failed(LoadError::Aborted), committed(), Stopped];
    assert_eq!(outcome(events, Phase::Load), Some(Ok(())));
}

#[test]
fn a_frame_awaits_its_document_from_the_start_to_the_commit() {
    let mut loading = Loading::at("old".into(), true);
    loading.apply(started(), 0);
    for (frame, end) in [(1, None), (2, Some(committed())), (3, Some(failed(LoadError::Aborted)))] {
        [started()].into_iter().chain(end).for_each(|event| loading.apply_in_frame(frame, &event, 0));
    }
    assert_eq!(loading.frames_awaiting_documents(), [TOP_FRAME, 1]);
    loading.apply(committed(), 0);
    assert!(loading.frames_awaiting_documents().is_empty());
}

#[test]
fn a_link_that_gives_no_page_leaves_nothing_to_wait_for() {
    let mut loading = Loading::at("old".into(), true);
    for (event, pending) in [
        (started(), true),
        (started(), true),
        (failed(LoadError::Aborted), true),
        (failed(LoadError::Aborted), false),
    ] {
        loading.apply(event, 0);
        assert_eq!(loading.is_pending(), pending);
    }
}

#[test]
fn a_stopped_load_is_retried_from_before_the_browsers_upgrade() {
    for (stopped_at, retried) in [("https://a/", "http://a/"), ("https://b/", "https://b/")] {
        let loading = Loading { asked_for: Some("http://a/".into()), ..Loading::at(stopped_at.into(), true) };
        assert_eq!(loading.url_to_retry(), retried);
    }
}

#[test]
fn failures_have_their_reasons() {
    let refused = vec![started(), failed(LoadError::Refused), Stopped];
    assert_eq!(outcome(refused, Phase::Load), Some(Err(Reason::ConnectionRefused)));
    let download = vec![started(), failed(LoadError::Aborted), Stopped];
    assert_eq!(outcome(download, Phase::Load), Some(Err(Reason::NavigationFailed)));
}

#[test]
fn a_frame_is_awaited_from_its_start_until_its_document_is_parsed() {
    let parsed = || Reached(Phase::DomContentLoaded);
    let blank = Started { url: BLANK.into() };
    for (events, awaited) in [
        (vec![started()], true),
        (vec![started(), parsed()], true),
        (vec![started(), committed()], true),
        (vec![started(), started(), failed(LoadError::Aborted)], true),
        (vec![started(), committed(), parsed()], false),
        (vec![started(), started(), committed(), parsed()], false),
        (vec![started(), failed(LoadError::Aborted)], false),
        (vec![blank, committed()], false),
    ] {
        let mut loading = Loading::default();
        events.iter().for_each(|event| loading.apply_in_frame(7, event, 5));
        assert_eq!(loading.is_fetching_content(5, false), awaited, "{events:?}");
        assert!(!loading.is_fetching_content(6, false));
    }
}

#[test]
fn the_network_is_idle_a_while_after_its_last_request() {
    let mut loading = Loading::default();
    loading.request_started("1".into(), OpenRequest { kind: "image".into(), started_at_ms: 0 });
    assert!(!loading.is_network_idle(9000));
    loading.request_ended("1", 9000);
    assert!(!loading.is_network_idle(9499) && loading.is_network_idle(9500));
}

#[test]
fn a_document_is_awaited_only_while_it_is_young_and_arriving() {
    let mut loading = Loading::default();
    loading.apply(committed(), 10_000);
    assert_eq!(loading.awaited_until_ms(), 11_000);
    for (received_at, awaited_until) in [(10_500, 11_500), (20_000, 13_000)] {
        loading.request_started("1".into(), OpenRequest { kind: "script".into(), started_at_ms: 10_000 });
        loading.request_ended("1", received_at);
        assert_eq!((loading.awaited_until_ms(), loading.unfinished().is_some()), (awaited_until, true));
    }
    loading.apply(Reached(Phase::DomContentLoaded), 20_000);
    assert_eq!((loading.awaited_until_ms(), loading.unfinished()), (0, None));
}
