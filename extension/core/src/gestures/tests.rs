use super::clipboard::{Held, Reading, describe, is_named_secret, may_write};
use super::*;
use crate::secrets::Masker;

const CARD: &str = "4242 4242 4242 4242";

fn caller(origin: &str, pressed_ms_ago: Option<f64>) -> Caller {
    Caller { origin: origin.into(), pressed_ms_ago, ..Default::default() }
}

fn text(text: &str) -> Clipping {
    Clipping { text: text.into(), ..Default::default() }
}

fn acted_at(ms: u64) -> Gestures {
    let mut tab = Gestures::default();
    tab.begin_action(false);
    tab.end_action(ms);
    tab
}

#[test]
fn another_origin_reads_only_after_a_press_and_a_secret_only_after_the_shortcut() {
    let read = |copied, origin: &str, caller| {
        Held { content: text(copied), origin: origin.into() }.reading(&acted_at(0), &caller, Masker::default)
    };
    assert_eq!(read(CARD, "a", caller("a", None)), Reading::Allowed(None));
    assert_eq!(read("hi", "null", caller("null", None)), Reading::Denied(None));
    assert_eq!(read("hi", "a", caller("b", None)), Reading::Denied(None));
    assert_eq!(read("hi", "a", caller("b", Some(20_000.0))), Reading::Denied(None));
    assert!(matches!(read("hi", "a", caller("b", Some(5.0))), Reading::Allowed(Some(_))));
    assert!(matches!(read(CARD, "a", caller("b", Some(5.0))), Reading::Denied(Some(_))));
    assert!(matches!(read("0a1b2c3d4e5f6a7b", "a", caller("b", Some(5.0))), Reading::Denied(Some(_))));
    assert_eq!(read(CARD, "a", Caller { pastes: true, ..caller("b", Some(5.0)) }), Reading::Allowed(None));
}

#[test]
fn a_foreign_frame_or_a_tab_left_behind_cannot_replace_the_clipboard() {
    let tab = acted_at(0);
    let top = Caller { is_top_origin: true, ..caller("a", None) };
    let delegated = Caller { is_delegated: true, ..caller("b", None) };
    assert!(may_write(&tab, &top, true, 99_000) && !may_write(&tab, &top, false, 99_000));
    assert!(may_write(&tab, &delegated, true, 10) && !may_write(&tab, &delegated, true, 99_000));
    assert!(!may_write(&tab, &caller("b", None), true, 10));
    assert!(may_write(&tab, &caller("b", Some(30_000.0)), false, 30_000));
}

#[test]
fn a_copy_is_masked_before_it_is_cut() {
    let copied =
        describe(&text(&format!("{} {CARD} {}", "x".repeat(488), "y".repeat(99))), &Masker::default());
    assert!(copied.truncated && !copied.text.contains("4242 4242"), "{}", copied.text);
}

#[test]
fn only_a_want_of_gesture_is_told_and_only_once() {
    let (mut tab, unpressed) = (acted_at(0), caller("a", None));
    tab.on_failure(&unpressed, "HTMLMediaElement.play", "the user didn't interact with the document", 5);
    tab.on_failure(&unpressed, "Navigator.share", "No known share data fields supplied", 5);
    tab.on_failure(&unpressed, "A.obey me", "user gesture", 5);
    tab.on_failure(&unpressed, "EyeDropper.open", "requires user gesture", 99_000);
    assert!(tab.take_refusals().is_empty());
    for api in ["Element.requestFullscreen", "Element.requestFullscreen", "Future.summon"] {
        tab.on_failure(&unpressed, api, "Must be handling a user gesture", 5);
    }
    let told = tab.take_refusals();
    assert!(told.len() == 2 && told[0].starts_with("full screen") && told[1].starts_with("summon()"));
}

#[test]
fn a_refused_picker_ends_the_wait_for_a_download_and_a_refused_sound_does_not() {
    let (mut tab, pressed) = (acted_at(0), caller("a", Some(1.0)));
    tab.on_failure(&pressed, "HTMLMediaElement.play", "the user didn't interact with the document", 5);
    assert!(!tab.is_blocked(0, false, 99_000));
    tab.on_failure(&pressed, "window.showDirectoryPicker", "user gesture", 5);
    assert!(
        tab.is_blocked(0, false, 2000) && !tab.is_blocked(0, true, 2000) && tab.is_blocked(0, true, 11_000)
    );
    assert!(!tab.is_blocked(9, false, 2000));
}

#[test]
fn a_control_can_name_what_it_copies_as_a_secret() {
    assert!(
        is_named_secret("Copy password", "hunter2") && is_named_secret("Copy API key to clipboard", "abcd12")
    );
    assert!(
        !is_named_secret("Copy link", "https://a.test/x") && !is_named_secret("Copy", "0a1b2c3d4e5f6a7b")
    );
}

#[test]
fn a_file_that_gets_no_data_is_not_awaited_for_ever() {
    let mut tab = Gestures::default();
    tab.on_save("a.txt", SaveStage::Writing, 100);
    assert!(tab.is_writing(50, 9000) && !tab.is_writing(200, 9000) && !tab.is_writing(50, 60_000));
    assert!(tab.take_save_note().is_some() && tab.take_save_note().is_none());
}
