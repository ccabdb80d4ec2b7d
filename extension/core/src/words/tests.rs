use lendtab_protocol::Reason;
use proptest::prelude::*;

use super::changes::{Edit, Replacement};
use super::cursor::next_keys;
use super::passage::{Passage, PassageKind, to_bytes, to_units};
use super::pasting::has_gained;
use super::place::{Caret, place};
use super::search::{choose, find};
use crate::secrets::Masker;

fn editor(text: &str, runs: &[(u32, &str)]) -> Passage {
    let runs = runs.iter().map(|&(at, format)| (at, format.into())).collect();
    Passage { kind: PassageKind::Editor, text: text.into(), runs, ..Default::default() }
}

fn found<'a>(text: &'a str, words: &str) -> Vec<(usize, &'a str)> {
    find(&[editor(text, &[])], words).into_iter().map(|it| (it.bytes.start, &text[it.bytes])).collect()
}

fn applied(text: &str, edits: &[Edit]) -> String {
    let mut text = text.to_owned();
    for edit in edits {
        text.replace_range(to_bytes(&text, (edit.start, edit.end)), &edit.text);
    }
    text
}

#[test]
fn whole_words_and_the_same_case_come_first() {
    assert_eq!(found("442 and 42", "42"), [(8, "42")]);
    assert_eq!(found("442", "42"), [(1, "42")]);
    assert_eq!(found("Kale, kale", "kale"), [(6, "kale")]);
    assert_eq!(found("KALE, Kale", "kale").len(), 2);
    assert_eq!(found("at\u{a0} nine\non", "at nine on"), [(0, "at\u{a0} nine\non")]);
    assert_eq!(found("Cafe\u{301}", "Café").len(), 1);
    assert_eq!(found("東京都の東京", "東京").len(), 2);
}

#[test]
fn several_matches_are_listed_in_the_order_of_the_page() {
    let page = Passage { text: "one beet\nthree beet".into(), ..Default::default() };
    let passages = [page, Passage { at: 9, ..editor("two beet", &[]) }];
    let matches = find(&passages, "beet");
    let error = choose(&passages, &matches, "beet", None, "the page").unwrap_err();
    assert_eq!(error.reason, Reason::AmbiguousText);
    let listed: Vec<_> = error.message.lines().skip(1).collect();
    assert_eq!(
        listed,
        [r#"1. "one " ["beet"] "\nthree beet""#, r#"2. "two " ["beet"]"#, r#"3. "…three " ["beet"]"#]
    );
    assert_eq!(choose(&passages, &matches, "beet", Some(2), "the page").unwrap().passage, 1);
    assert!(choose(&passages, &matches, "beet", Some(4), "the page").is_err());
}

#[test]
fn a_secret_is_neither_found_nor_shown_in_part() {
    let text = "Card 4111 1111 1111 1111 ends";
    let mut passage = editor(text, &[]);
    passage.blank_secrets(&Masker::default());
    assert_eq!(find(std::slice::from_ref(&passage), "4111"), []);
    assert_eq!(to_units(&passage.text, &find(std::slice::from_ref(&passage), "ends")[0].bytes), (25, 29));
    let caret = Caret { text: text.into(), selection: (12, 12), skipped: 0 };
    assert_eq!(caret.place(&Masker::default()).to_string(), r#""Card •••" | "•••1111 ends""#);
}

#[test]
fn a_long_selection_is_given_by_its_ends() {
    let text = format!("start {} end", "x".repeat(200));
    let said = place(&text, &(0..text.len())).to_string();
    assert!(
        said.starts_with("[\"start x") && said.ends_with("x end\" (210 characters)]") && said.len() < 100
    );
}

#[test]
fn a_word_at_the_edge_of_a_format_is_written_from_inside() {
    let passage = editor("at nine on Saturday", &[(0, ""), (11, "bold")]);
    let replacement = Replacement::new(&passage, 3..19, "ten on Sunday");
    let edits: Vec<_> = replacement.edits().into_iter().map(|it| (it.start, it.end, it.text)).collect();
    assert_eq!(
        edits,
        [(12, 12, "Sunday".into()), (18, 25, "".into()), (11, 12, "".into()), (3, 7, "ten".into())]
    );
    assert!(replacement.keeps_formatting(&editor("at ten on Sunday", &[(0, ""), (10, "bold")])));
    assert!(!replacement.keeps_formatting(&editor("at ten on Sunday", &[(0, "")])));
}

#[test]
fn a_paste_is_known_by_its_letters() {
    assert!(has_gained("Notes", "- kale\n- leek", "Notes\nkale\nleek"));
    assert!(!has_gained("Notes kale", "kale", "Notes kale"));
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn the_edits_give_the_expected_text(
        parts in ["[ab é🌱.\n]{0,6}", "[ab é🌱.\n]{0,14}", "[ab é🌱.\n]{0,6}", "[ab é🌱.\n]{0,14}"],
        bold_from in 0..12u32,
    ) {
        let [before, old, after, new] = parts;
        let passage = editor(&format!("{before}{old}{after}"), &[(0, ""), (bold_from, "bold")]);
        let replacement = Replacement::new(&passage, before.len()..before.len() + old.len(), &new);
        prop_assert_eq!(applied(&passage.text, &replacement.edits()), format!("{before}{new}{after}"));
    }

    #[test]
    fn arrow_keys_reach_any_place(text in "[ab\n]{1,60}", goal in 0..60usize) {
        let (goal, mut at) = (goal.min(text.len()), 0);
        let line_start = |at: usize| text[..at].rfind('\n').map_or(0, |it| it + 1);
        let line_end = |at: usize| text[at..].find('\n').map_or(text.len(), |it| at + it);
        for _ in 0..2 {
            let Some((key, times)) = next_keys(&text, at, goal) else { break };
            for _ in 0..times {
                at = match key {
                    "ArrowLeft" => at - 1,
                    "ArrowRight" => at + 1,
                    _ => (line_end(at) + 1 + at - line_start(at)).min(line_end(line_end(at) + 1)),
                };
            }
        }
        prop_assert_eq!(at, goal);
    }
}
