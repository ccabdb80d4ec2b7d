//! Which redrawn controls keep their refs, tried on a generated application that knows what each one does.

use std::collections::BTreeMap;

use lendtab_protocol::RefId;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::view::tests::CaptureBuilder;
use crate::view::{Facts, Frame, Page};

const TREES: [&str; 5] = ["Ash", "Birch", "Cedar", "Damson", "Elm"];
const FOLDERS: [&str; 4] = ["Inbox", "Sent", "Drafts", "Bin"];

#[derive(Debug, Clone, Copy)]
struct Markup {
    sidebar: &'static str,
    row: &'static str,
    /// What shows the open record's name.
    title: &'static str,
}

#[derive(Debug, Clone)]
struct State {
    rows: Vec<&'static str>,
    open: &'static str,
    linked: &'static str,
    asked_about: &'static str,
}

/// A page, with what each control does by its number in the capture.
struct Drawing {
    page: Page,
    meanings: BTreeMap<u32, String>,
}

impl Drawing {
    /// Draws everything anew, so that no element has a ref.
    fn new(markup: Markup, state: &State) -> Self {
        let (mut builder, mut meanings) = (CaptureBuilder::new(), BTreeMap::new());
        let mut button = |builder: &mut CaptureBuilder, parent, name: &str, meaning: String| {
            meanings.insert(builder.block(parent, "button", name) as u32, meaning);
        };
        let sidebar = builder.add(0, markup.sidebar, Facts::BLOCK, &[]);
        FOLDERS.iter().for_each(|name| button(&mut builder, sidebar, name, format!("go to {name}")));
        let main = builder.add(0, "main", Facts::BLOCK, &[]);
        let list = builder.add(main, if markup.row == "li" { "ul" } else { "div" }, Facts::BLOCK, &[]);
        for name in &state.rows {
            let row = builder.add(list, markup.row, Facts::BLOCK, &[]);
            builder.block(row, "p", name);
            button(&mut builder, row, "Delete", format!("delete {name}"));
        }
        let pane = builder.add(main, "section", Facts::BLOCK, &[]);
        builder.block(pane, markup.title, state.open);
        let bar = builder.add(pane, "div", Facts::BLOCK, &[]);
        for name in ["Edit", "Share", "Print", "Archive"] {
            button(&mut builder, bar, name, format!("{name} {}", state.open));
        }
        let dialog = builder.add(0, "div", Facts::BLOCK, &[("role", "dialog")]);
        builder.block(dialog, "p", &format!("Fell {}?", state.asked_about));
        let bar = builder.add(dialog, "div", Facts::BLOCK, &[]);
        button(&mut builder, bar, "Yes", format!("fell {}", state.asked_about));
        let link = builder.add(0, "a", Facts::BLOCK, &[("href", &format!("http://a/{}", state.linked))]);
        builder.add(link, "Latest", Facts::TEXT, &[]);
        meanings.insert(link as u32, format!("visit {}", state.linked));
        let frame =
            Frame { frame_id: 0, parent_frame_id: None, url: String::new(), capture: Some(builder.0) };
        Self { page: Page::new(vec![frame]), meanings }
    }

    fn numbered(mut self, next_ref: &mut RefId) -> Self {
        self.page.assign_refs(next_ref);
        self
    }

    /// Takes refs from `before` as a probe would grant them after all of the page was redrawn.
    fn after(mut self, before: &Self) -> Self {
        for frame in self.page.redrawn_since(&before.page, None) {
            let sure = frame.twins.iter().filter(|twin| twin.within.is_none());
            self.page.inherit_refs(&frame, &sure.map(|twin| twin.reference).collect::<Vec<_>>());
        }
        self
    }

    fn refs(&self) -> Vec<(RefId, &str)> {
        let meaning = |id| self.meanings[&self.page.node(id).source].as_str();
        self.page.nodes().filter_map(|id| Some((self.page.ref_of(id)?, meaning(id)))).collect()
    }
}

fn any_markup() -> impl Strategy<Value = Markup> {
    let tags = |tags: &'static [&'static str]| select(tags);
    (tags(&["nav", "aside", "div"]), tags(&["li", "div", "article"]), tags(&["h2", "p", "div"]))
        .prop_map(|(sidebar, row, title)| Markup { sidebar, row, title })
}

fn any_state() -> impl Strategy<Value = State> {
    let tree = || select(&TREES[..]);
    (prop::collection::vec(tree(), 0..6), tree(), tree(), tree())
        .prop_map(|(rows, open, linked, asked_about)| State { rows, open, linked, asked_about })
}

fn times(state: &State, tree: &str) -> usize {
    state.rows.iter().filter(|&&it| it == tree).count()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(19), cases: 300, failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_ref_passes_only_to_the_one_control_that_does_the_same(
        markup in any_markup(),
        states in prop::collection::vec(any_state(), 2..5),
    ) {
        let mut next_ref = 1;
        let mut before = Drawing::new(markup, &states[0]).numbered(&mut next_ref);
        for step in states.windows(2) {
            let now = Drawing::new(markup, &step[1]).after(&before);
            let (had, kept) = (before.refs(), now.refs());
            prop_assert!(kept.iter().all(|it| had.contains(it)), "{had:?} became {kept:?}");
            let keeps = |meaning: &str| kept.iter().any(|it| it.1 == meaning);
            for folder in FOLDERS {
                prop_assert!(keeps(&format!("go to {folder}")), "{}", folder);
            }
            prop_assert_eq!(keeps(&format!("visit {}", step[1].linked)), step[0].linked == step[1].linked);
            for tree in TREES {
                let is_single = step.iter().all(|state| times(state, tree) == 1);
                // A row's button has a context only while there are other rows.
                if !is_single || step.iter().all(|state| state.rows.len() > 1) {
                    prop_assert_eq!(keeps(&format!("delete {tree}")), is_single, "{}", tree);
                }
            }
            before = now.numbered(&mut next_ref);
        }
    }

    #[test]
    fn a_redraw_that_changes_nothing_is_no_change(markup in any_markup(), mut state in any_state()) {
        state.rows.sort_unstable();
        state.rows.dedup();
        let before = Drawing::new(markup, &state).numbered(&mut 1);
        let mut now = Drawing::new(markup, &state);
        for frame in now.page.redrawn_since(&before.page, None) {
            now.page.inherit_refs(&frame, &frame.twins.iter().map(|twin| twin.reference).collect::<Vec<_>>());
        }
        prop_assert_eq!(now.refs(), before.refs());
        prop_assert_eq!(now.page.outline().changes_since(&before.page.outline(), 100), None);
        prop_assert!(now.page.redrawn_since(&before.page, None).is_empty());
    }
}
