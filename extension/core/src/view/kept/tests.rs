//! A kept page must read as a fresh one does. The browser suite tests the probe's half of that.

use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::*;
use crate::tab::shown::Shown;
use crate::view::capture::messages::{Copied, Facts, Relation};

const TAGS: [&str; 14] =
    ["div", "div", "p", "p", "span", "a", "button", "input", "label", "h2", "tr", "td", "li", "nav"];
const ROLES: [&str; 8] = ["", "", "", "", "status", "checkbox", "row", "cell"];
const TEXTS: [&str; 9] =
    ["Save", "Open", " kale  and ", " leek or ", "12", "482913", "×", " ", "Your login code"];

/// An element with a text of its own.
#[derive(Debug, Clone, PartialEq)]
struct Part {
    depth: usize,
    tag: &'static str,
    role: &'static str,
    text: &'static str,
    value: &'static str,
    facts: Facts,
}

#[derive(Debug, Clone)]
enum Edit {
    Text(&'static str),
    Value(&'static str),
    Toggle(Facts),
}

fn any_parts() -> impl Strategy<Value = Vec<Part>> {
    let part = (0..4_usize, select(&TAGS[..]), select(&ROLES[..]), select(&TEXTS[..]));
    prop::collection::vec(part, 1..30).prop_map(|parts| {
        let mut depth = 0_usize;
        let place = |(up, tag, role, text)| {
            depth = (depth + 1).saturating_sub(up).max(1);
            let facts = if matches!(tag, "span" | "a" | "label") { Facts::empty() } else { Facts::BLOCK };
            Part { depth, tag, role, text, value: "", facts }
        };
        parts.into_iter().map(place).collect()
    })
}

fn any_edit() -> impl Strategy<Value = Edit> {
    let facts = select(vec![Facts::FOCUSED, Facts::FOCUSED, Facts::CHECKED, Facts::INVALID, Facts::POINTER]);
    prop_oneof![
        2 => select(&TEXTS[..]).prop_map(Edit::Text),
        1 => select(&TEXTS[..]).prop_map(Edit::Value),
        1 => facts.prop_map(Edit::Toggle),
    ]
}

/// What a probe would send. With `edited`, each subtree that does not hold that part is left to be copied.
fn capture_of(parts: &[Part], refs: &[u32], id: u32, edited: Option<usize>) -> Capture {
    let mut capture = Capture { id, is_kept: true, since: edited.map(|_| id - 1), ..Default::default() };
    capture.nodes.extend([-1, capture.strings.push("html") as i32, Facts::BLOCK.bits() as i32]);
    let node_of = |index: usize| 1 + 2 * index as u32;
    let first = |tag| parts.iter().position(|part| part.tag == tag).map(node_of);
    capture
        .relations
        .extend(first("input").zip(first("label")).map(|(from, to)| (Relation::Label, from, to)));
    capture.relations.extend(first("nav").zip(first("p")).map(|(from, to)| (Relation::LabelledBy, from, to)));
    let mut index = 0;
    while let Some(part) = parts.get(index) {
        let node = node_of(index);
        let parent = parts[..index].iter().rposition(|it| it.depth < part.depth).map_or(0, node_of) as i32;
        let end = index + 1 + parts[index + 1..].iter().take_while(|it| it.depth > part.depth).count();
        if edited.is_some_and(|edited| !(index..end).contains(&edited)) {
            capture.copies.push(Copied {
                from: node,
                to: node,
                count: node_of(end) - node,
                parent,
                shift: [0.0; 2],
            });
            index = end;
            continue;
        }
        capture.nodes.extend([parent, capture.strings.push(part.tag) as i32, part.facts.bits() as i32]);
        capture.nodes.extend([
            node as i32,
            capture.strings.push(part.text) as i32,
            Facts::TEXT.bits() as i32,
        ]);
        capture.boxes.extend([node, 0, 20 * node, 100, 20].map(f64::from));
        for (name, value) in [("role", part.role), ("href", "https://example.com/"), ("value", part.value)] {
            capture.attributes.extend([node, capture.strings.push(name), capture.strings.push(value)]);
        }
        capture.refs.extend(refs.chunks(2).filter(|row| row[0] == node).flatten());
        index += 1;
    }
    capture
}

fn frames_of(capture: Capture) -> Vec<Frame> {
    vec![Frame { frame_id: 0, parent_frame_id: None, url: String::new(), capture: Some(capture) }]
}

fn build(mut capture: Capture, next_ref: &mut u32) -> Page {
    capture.mask_numbers();
    let mut page = Page::new(frames_of(capture));
    page.assign_refs(next_ref);
    page
}

/// Does what the worker does with each capture.
#[derive(Default)]
struct Worker {
    kept: Kept,
    shown: Shown,
    next_ref: u32,
    builds: usize,
}

impl Worker {
    fn read(&mut self, answer: Capture) -> Page {
        let capture = self.kept.receive(0, answer).unwrap();
        let sources = Sources::of(&frames_of(capture.clone()));
        self.kept.page(&sources).unwrap_or_else(|| {
            self.builds += 1;
            let page = build(capture, &mut self.next_ref);
            self.shown.note(&page);
            self.kept.keep(&page, sources);
            page
        })
    }

    fn refs(&self) -> Vec<u32> {
        self.kept.captures[&0].refs.clone()
    }
}

fn all_of(page: &Page, shown: &Shown) -> String {
    let texts: Vec<_> = page.nodes().map(|id| (page.text(id), page.describe(id))).collect();
    format!("{:#?}", (&page.outline().lines, texts, shown.seen.latest()))
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_kept_page_reads_as_a_fresh_one(
        mut parts in any_parts(),
        edits in prop::collection::vec((any::<Index>(), any_edit(), any::<bool>()), 1..12),
    ) {
        let mut worker = Worker::default();
        worker.read(capture_of(&parts, &[], 0, None)).outline();
        for (id, (place, edit, is_read)) in (1..).zip(edits) {
            let index = place.index(parts.len());
            match edit {
                Edit::Text(text) => parts[index].text = text,
                Edit::Value(value) => parts[index].value = value,
                Edit::Toggle(facts) => parts[index].facts.toggle(facts),
            }
            let kept = worker.read(capture_of(&parts, &worker.refs(), id, Some(index)));
            if is_read {
                let (fresh, mut shown) = (build(capture_of(&parts, &worker.refs(), id, None), &mut 0), Shown::default());
                shown.note(&fresh);
                prop_assert_eq!(all_of(&kept, &worker.shown), all_of(&fresh, &shown));
            }
        }
    }

    #[test]
    fn copies_that_do_not_fit_cannot_panic(
        parts in any_parts(),
        copies in prop::collection::vec((0..70_u32, 0..70_u32, prop_oneof![0..9_u32, any::<u32>()], -2..70), 0..4),
    ) {
        let (mut kept, mut answer) = (Kept::default(), capture_of(&parts, &[], 1, Some(0)));
        kept.receive(0, capture_of(&parts, &[], 0, None));
        answer.copies = copies.into_iter().map(|(from, to, count, parent)| Copied { from, to, count, parent, shift: [1.0; 2] }).collect();
        if let Some(capture) = kept.receive(0, answer) {
            prop_assert!(capture.nodes.len() / 3 <= 2 * (1 + 2 * parts.len()));
            build(capture, &mut 0).outline();
        }
    }
}

#[test]
fn a_page_is_worked_out_again_only_for_words_that_went_into_it() {
    let part = |tag, text| Part { depth: 1, tag, role: "", text, value: "", facts: Facts::BLOCK };
    let mut parts = [part("h2", "Cart"), part("label", "Note"), part("input", " "), part("button", "Add")];
    let mut worker = Worker::default();
    worker.read(capture_of(&parts, &[], 0, None)).outline();
    let mut builds_after = |id, index, edit: fn(&mut Part)| {
        edit(&mut parts[index]);
        worker.read(capture_of(&parts, &worker.refs(), id, Some(index))).outline();
        worker.builds
    };
    assert_eq!(builds_after(1, 0, |_| {}), 1);
    assert_eq!(builds_after(2, 0, |heading| heading.text = "Basket"), 1);
    assert_eq!(
        builds_after(3, 2, |field| (field.value, field.facts) = ("x", field.facts | Facts::FOCUSED)),
        1
    );
    assert_eq!(builds_after(4, 3, |button| button.text = "Added"), 2);
}

#[test]
fn an_answer_that_goes_on_from_another_capture_is_refused() {
    let parts = [Part { depth: 1, tag: "p", role: "", text: "One", value: "", facts: Facts::BLOCK }];
    let mut kept = Kept::default();
    kept.receive(0, capture_of(&parts, &[], 0, None));
    assert!(kept.receive(0, capture_of(&parts, &[], 7, Some(0))).is_none());
    assert_eq!(kept.id(0), None);
}
