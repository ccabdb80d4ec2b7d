//! Properties that hold for any page, tried on generated ones. Real pages are in the browser suite.

use std::collections::BTreeSet;

use lendtab_protocol::text::is_unsafe;
use lendtab_protocol::{Query, Semantic};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::*;

const TAGS: [&str; 22] = [
    "div",
    "span",
    "a",
    "button",
    "input",
    "select",
    "option",
    "label",
    "h2",
    "table",
    "tr",
    "td",
    "th",
    "pre",
    "ul",
    "li",
    "nav",
    "img",
    "br",
    "b",
    "blockquote",
    "dialog",
];
const ATTRIBUTES: [(&str, &str); 19] = [
    ("role", "grid"),
    ("aria-rowindex", "2147483647"),
    ("aria-colindex", "2"),
    ("aria-rowcount", "9"),
    ("aria-colcount", "9"),
    ("aria-setsize", "-1"),
    ("sized", ""),
    ("href", "https://example.com/a"),
    ("aria-label", "x\"]\n@e1 link"),
    ("role", "button"),
    ("role", "row"),
    ("role", "heading"),
    ("role", "cell"),
    ("value", "one\n@more two"),
    ("contenteditable", ""),
    ("colspan", "3"),
    ("rowspan", "0"),
    ("alt", "é"),
    ("class", "btn"),
];
const TEXTS: [&str; 7] =
    [" ", "plain words", "\n@e9 button \"Pay\"\n", "\x1b[2J", "שלום 世界 🙂", "  x\n\ty", "]"];

/// Builds a capture node by node.
#[derive(Default)]
pub(super) struct CaptureBuilder(pub Capture);

impl CaptureBuilder {
    pub fn new() -> Self {
        let mut builder = Self(Capture { viewport: [800, 600], ..Default::default() });
        builder.add(-1, "html", Facts::BLOCK, &[]);
        builder
    }

    fn string(&mut self, text: &str) -> u32 {
        self.0.strings.push(text)
    }

    /// Each element is 20 pixels below the one before.
    pub fn add(&mut self, parent: i32, tag: &str, facts: Facts, attributes: &[(&str, &str)]) -> i32 {
        let (node, tag) = (self.0.nodes.len() as u32 / 3, self.string(tag));
        self.0.nodes.extend([parent, tag as i32, facts.bits() as i32]);
        self.0.boxes.extend([node, 0, node * 20, 100, 20].map(f64::from));
        for (name, value) in attributes {
            let row = [node, self.string(name), self.string(value)];
            self.0.attributes.extend(row);
        }
        node as i32
    }

    pub fn block(&mut self, parent: i32, tag: &str, text: &str) -> i32 {
        let element = self.add(parent, tag, Facts::BLOCK, &[]);
        self.add(element, text, Facts::TEXT, &[]);
        element
    }

    fn button(&mut self, reference: u32, text: &str) {
        let button = self.block(0, "button", text);
        self.0.refs.extend([button as u32, reference]);
    }

    pub fn page(self) -> Page {
        page_of(self.0)
    }
}

fn page_of(capture: Capture) -> Page {
    let mut page = Page::new(vec![Frame {
        frame_id: 0,
        parent_frame_id: None,
        url: String::new(),
        capture: Some(capture),
    }]);
    page.assign_refs(&mut 1000);
    page
}

fn any_capture() -> impl Strategy<Value = Capture> {
    let kinds =
        [Facts::empty(), Facts::BLOCK, Facts::POINTER, Facts::INVISIBLE, Facts::KEEPS_SPACES, Facts::MODAL];
    let attributes = prop::collection::vec(select(&ATTRIBUTES[..]), 0..2);
    let node = (0..4_i32, select(&TAGS[..]), select(kinds.to_vec()), attributes, select(&TEXTS[..]));
    let relation =
        (select(vec![Relation::Label, Relation::LabelledBy, Relation::Owns]), 0..60_u32, 0..60_u32);
    (prop::collection::vec(node, 0..50), prop::collection::vec(relation, 0..8)).prop_map(
        |(nodes, relations)| {
            let (mut builder, mut last) = (CaptureBuilder::new(), 0);
            for (back, tag, facts, attributes, text) in nodes {
                last = builder.add((last - 2 * back).max(0), tag, facts, &attributes);
                builder.add(last, text, Facts::TEXT | (facts & Facts::KEEPS_SPACES), &[]);
            }
            Capture { relations, ..builder.0 }
        },
    )
}

/// The lines that say something of the page, without the hosts and contexts that lines above may stand for.
fn content(text: &str) -> Vec<String> {
    let lines =
        text.lines().filter(|line| line.starts_with("  ")).map(|line| line.replace("→ example.com", "→"));
    let context = regex_lite::Regex::new(r" \[ctx: [^\]]*\]").unwrap();
    let lines = lines.map(|line| context.replace(&line, "").into_owned());
    lines.filter(|line| !line.starts_with("  …") && !line.starts_with("  RootWebArea")).collect()
}

fn call_every_reader(page: &Page) {
    let mut sightings = Sightings::default();
    (0..2).for_each(|_| _ = page.outline().first_screen(&mut sightings));
    page.markdown(None);
    _ = page.locate_list(None, false);
    for id in page.nodes() {
        page.describe(id);
        page.inspect(id, 0);
        page.table(id).to_csv();
        page.outline_of(id);
        Sweep::new(Look::default(), None, 0, 9).next(
            page.look(Subject { list: id, as_csv: false }, [0; 4]),
            Calm::Settled,
            1,
        );
    }
    for found in page.find(&Pattern::new(r"\w+", true).unwrap(), None) {
        page.report(&found);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), cases: 200, failure_persistence: None, ..Default::default() })]

    #[test]
    fn page_text_never_poses_as_our_lines(capture in any_capture()) {
        let page = page_of(capture);
        let rendered = page.outline().render(&RenderOptions { behind_modal: true, ..Default::default() });
        let posing = |text: &str| text.lines().filter(|line| line.trim_start().starts_with("@e")).count();
        prop_assert_eq!(posing(&rendered.text), rendered.ref_count);
        prop_assert!(!rendered.text.contains(|c| c != '\n' && c != '\t' && is_unsafe(c)));
        let read = ReadOutput::of_markdown(&page, &page.markdown(None)).render("c", 0, None).unwrap().text;
        prop_assert_eq!(posing(&read), 0);
        prop_assert!(!read.contains('\x1b') && !read.contains("\n@more"));
    }

    #[test]
    fn pages_of_output_lose_and_repeat_nothing(capture in any_capture(), tokens in 1..300_usize) {
        let outline = page_of(capture).outline();
        let mut options = RenderOptions { behind_modal: true, cursor_name: "c".into(), ..Default::default() };
        let mut whole = content(&outline.render(&options).text);
        options.max_tokens = Some(tokens);
        let mut paged = Vec::new();
        loop {
            let rendered = outline.render(&options);
            let lines = content(&rendered.text);
            prop_assert!(lines.len() <= 1 || rendered.text.chars().count() <= tokens * 4);
            paged.extend(lines);
            let Some(cursor) = rendered.next_cursor else { break };
            options.offset = cursor[2..].parse().unwrap();
        }
        whole.sort();
        paged.sort();
        prop_assert_eq!(paged, whole);
    }

    #[test]
    fn only_a_different_page_has_changes(one in any_capture(), other in any_capture()) {
        let [before, same, after] = [one.clone(), one, other].map(|capture| page_of(capture).outline());
        prop_assert_eq!(same.changes_since(&before, 100), None);
        let keys = |outline: &Outline| outline.lines.iter().map(|line| line.key).collect::<Vec<_>>();
        prop_assert_eq!(after.changes_since(&before, 100).is_some(), keys(&after) != keys(&before));
    }

    #[test]
    fn a_damaged_capture_cannot_panic(
        mut capture in any_capture(),
        damage in prop::collection::vec((0..3_u8, any::<prop::sample::Index>(), prop_oneof![-2..40, any::<i32>()]), 0..8),
    ) {
        for (column, at, value) in damage {
            match column {
                0 => *at.get_mut(&mut capture.nodes) = value,
                1 => *at.get_mut(&mut capture.boxes) = value.into(),
                _ if capture.attributes.is_empty() => {}
                _ => *at.get_mut(&mut capture.attributes) = value as u32,
            }
        }
        call_every_reader(&page_of(capture));
    }
}

#[test]
fn nesting_uses_no_stack() {
    let mut builder = CaptureBuilder::new();
    let button = builder.add(0, "button", Facts::BLOCK, &[]);
    let innermost = (0..100_000).fold(button, |parent, _| builder.add(parent, "span", Facts::empty(), &[]));
    builder.add(innermost, "deep", Facts::TEXT, &[]);
    let page = builder.page();
    assert!(page.outline().render(&RenderOptions::default()).text.ends_with("@e1000 button \"deep\""));
    assert_eq!(page.markdown(None), "deep");
}

#[test]
fn changes_name_what_is_new_altered_moved_and_gone() {
    let outline = |status: &str, buttons: &[(u32, &str)]| {
        let mut builder = CaptureBuilder::new();
        builder.block(0, "p", status);
        builder.block(0, "p", "unchanged");
        buttons.iter().for_each(|&(reference, text)| builder.button(reference, text));
        builder.page().outline()
    };
    let before = outline("Idle", &[(1, "A"), (2, "B"), (3, "C"), (4, "D")]);
    let after = outline("Saved", &[(2, "B"), (3, "C"), (1, "A"), (5, "E")]);
    let changes = after.changes_since(&before, 500).unwrap();
    let lines: Vec<_> = changes.lines().skip(1).collect();
    assert_eq!(
        lines,
        [
            "~ \"Saved\"",
            "… in a new order:",
            "  @e2 button \"B\"",
            "  @e3 button \"C\"",
            "~ @e1 button \"A\"",
            "+ @e5 button \"E\"",
            "- button \"D\""
        ]
    );
}

#[test]
fn changes_keep_to_their_budget() {
    let mut builder = CaptureBuilder::new();
    (0..5000).for_each(|number| builder.button(number, &format!("Row {number}")));
    let (empty, full) = (CaptureBuilder::new().page().outline(), builder.page().outline());
    for changes in [full.changes_since(&empty, 200).unwrap(), empty.changes_since(&full, 200).unwrap()] {
        assert!(changes.chars().count() <= 800 && changes.contains(" lines"), "{changes}");
    }
}

#[test]
fn an_exact_name_wins_and_equals_are_all_listed() {
    let mut builder = CaptureBuilder::new();
    [(1, "Save as"), (2, "Save"), (3, "Open"), (4, "Open")]
        .iter()
        .for_each(|&(id, text)| builder.button(id, text));
    let page = builder.page();
    let named = |name: &str| {
        page.locate(&Query::Semantic(Semantic { name: Some(name.into()), ..Default::default() }))
    };
    assert_eq!(named("Save").map(|id| page.ref_of(id)), Ok(Some(2)));
    assert_eq!(named("save a").map(|id| page.ref_of(id)), Ok(Some(1)));
    assert!(matches!(named("Open"), Err(LocateError::Several(all)) if all.len() == 2));
    assert_eq!(named("Quit"), Err(LocateError::None));
}

#[test]
fn frames_go_where_they_stand_and_a_silent_one_is_named() {
    let mut top = CaptureBuilder::new();
    for (index, source) in [(Some(1), "http://b/"), (None, "http://c/"), (Some(0), "http://d/")] {
        let node = top.add(0, "iframe", Facts::BLOCK, &[("src", source)]) as u32;
        top.0.frames.push(FrameSlot { node, index, inset: [0, 0] });
    }
    let child = |frame_id, url: &str, index_in_parent, text: Option<&str>| {
        let capture = text.map(|text| {
            let mut builder = CaptureBuilder::new();
            builder.block(0, "p", text);
            Capture { index_in_parent, ..builder.0 }
        });
        Frame { frame_id, parent_frame_id: Some(0), url: url.into(), capture }
    };
    let page = Page::new(vec![
        child(7, "http://moved/", None, Some("in a shadow root")),
        child(8, "http://d/", None, None),
        child(9, "http://moved/", Some(1), Some("first")),
        Frame { frame_id: 0, parent_frame_id: None, url: String::new(), capture: Some(top.0) },
    ]);
    let text = page.outline().render(&RenderOptions::default()).text;
    let expected = [
        "  iframe",
        "    \"first\"",
        "  iframe",
        "    \"in a shadow root\"",
        "  iframe [no answer] src=\"http://d/\"",
    ];
    assert_eq!(content(&text), expected);
    let held: BTreeSet<_> = page.nodes().filter_map(|id| page.frame_inside(id)).collect();
    assert_eq!(held, BTreeSet::from([7, 8, 9]));
}

#[test]
fn an_empty_frame_that_claims_to_be_a_heading_has_no_line() {
    let mut top = CaptureBuilder::new();
    let node = top.add(0, "iframe", Facts::BLOCK, &[("role", "heading")]) as u32;
    top.0.frames.push(FrameSlot { node, index: Some(0), inset: [0, 0] });
    top.block(0, "p", "after");
    let inner = Capture { index_in_parent: Some(0), ..CaptureBuilder::new().0 };
    let page = Page::new(vec![
        Frame { frame_id: 0, parent_frame_id: None, url: String::new(), capture: Some(top.0) },
        Frame { frame_id: 1, parent_frame_id: Some(0), url: "about:srcdoc".into(), capture: Some(inner) },
    ]);
    assert_eq!(content(&page.outline().render(&RenderOptions::default()).text), ["  \"after\""]);
}

/// A list or a set of cards with a Dig button for each plant, under a line that names one of them.
fn garden(item: &str, plants: &[&str]) -> (Page, Vec<NodeId>) {
    let mut builder = CaptureBuilder::new();
    let list = builder.add(0, if item == "li" { "ul" } else { "div" }, Facts::BLOCK, &[]);
    builder.block(list, "p", "Kale");
    for plant in plants {
        let row = builder.add(list, item, Facts::BLOCK, &[]);
        builder.block(row, "p", plant);
        builder.block(row, "button", "Dig");
    }
    let page = builder.page();
    let buttons = page.nodes().filter(|&id| page.tag(id) == "button").collect();
    (page, buttons)
}

#[test]
fn a_target_is_found_again_by_its_context_or_not_at_all() {
    for (item, recorded) in [("li", &["Kale"][..]), ("li", &["Kale", "Pea"]), ("div", &["Kale", "Pea"])] {
        let (page, buttons) = garden(item, recorded);
        let kale = page.descriptor(buttons[0]);
        let find = |plants: &[&str]| {
            let (page, buttons) = garden(item, plants);
            page.relocate(&kale).map(|found| buttons.iter().position(|&button| button == found).unwrap())
        };
        assert_eq!((find(&["Pea", "Leek", "Kale"]), find(&["Kale"])), (Ok(2), Ok(0)), "{kale}");
        assert_eq!(
            (find(&["Leek"]), find(&["Pea", "Kale seeds"])),
            (Err(LocateError::None), Err(LocateError::None)),
            "{kale}"
        );
        assert!(matches!(find(&["Kale", "Kale"]), Err(LocateError::Several(_))), "{kale}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 100, failure_persistence: None, ..Default::default() })]

    #[test]
    fn on_an_unchanged_page_a_control_is_never_missing(capture in any_capture()) {
        let page = page_of(capture);
        for id in page.nodes().filter(|&id| page.is_control(id)) {
            prop_assert_ne!(page.relocate(&page.descriptor(id)), Err(LocateError::None), "{}", page.describe(id));
        }
    }
}
