use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;

use super::*;

const KINDS: [Kind; 4] = [Kind::Tab, Kind::Window, Kind::Group, Kind::Download];
const STATES: [ResourceState; 3] = [ResourceState::Closed, ResourceState::Retained, ResourceState::Unknown];

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn each_thing_is_counted_once_under_its_first_fate(
        events in prop::collection::vec((0..9u8, 0..4usize, 0..4i64, 0..3usize), 0..80),
    ) {
        let mut recorder = ReceiptLog::default();
        // Everything ever made, with its fate once it has one.
        let mut made: Vec<(Resource, Option<ResourceState>)> = Vec::new();
        let mut files = BTreeSet::new();
        for (event, kind, id, fate) in events {
            let (thing, fate) = ((KINDS[kind], id), STATES[fate]);
            let open = made.iter().position(|it| *it == (thing, None));
            match event {
                0..3 => {
                    recorder.create(thing);
                    made.extend(open.is_none().then_some((thing, None)));
                }
                3..6 => {
                    recorder.settle(thing, fate, "");
                    open.into_iter().for_each(|index| made[index].1 = Some(fate));
                }
                6 => {
                    recorder.wrote(&id.to_string());
                    files.insert(id);
                }
                7 => recorder = serde_json::from_str(&serde_json::to_string(&recorder).unwrap()).unwrap(),
                _ => {
                    recorder.close();
                    made.iter_mut().for_each(|it| _ = it.1.get_or_insert(ResourceState::Unknown));
                }
            }
            let mut receipt = recorder.receipt("aaaa");
            for kind in KINDS {
                let having = |fate| made.iter().filter(|it| it.0.0 == kind && it.1 == fate).count() as u32;
                let written = if kind == Kind::Download { files.len() as u32 } else { 0 };
                let ResourceCounts { created, closed, retained, unknown, in_use } = *tally(&mut receipt, kind).0;
                prop_assert_eq!(created, closed + retained + unknown);
                prop_assert_eq!([closed, unknown, in_use], [Some(ResourceState::Closed), Some(ResourceState::Unknown), None].map(having));
                prop_assert_eq!(retained, having(Some(ResourceState::Retained)) + in_use + written);
            }
        }
    }

    #[test]
    fn an_action_is_in_doubt_unless_it_was_seen_to_end(events in prop::collection::vec((0..4u8, 1..8u32), 0..40)) {
        let (mut recorder, mut doubted) = (ReceiptLog::default(), BTreeMap::new());
        for (event, number) in events {
            match event {
                0 => _ = doubted.insert(recorder.begin(UnknownAction::default()), None),
                1 | 2 => {
                    recorder.end(number, (event == 2).then(Default::default));
                    doubted.entry(number).and_modify(|it| _ = it.get_or_insert(event == 2));
                }
                _ => {
                    recorder.interrupt("");
                    doubted.values_mut().for_each(|it| _ = it.get_or_insert(true));
                }
            }
        }
        recorder.close();
        let expected = doubted.values().filter(|it| it.unwrap_or(true)).count();
        prop_assert_eq!(recorder.receipt("aaaa").unknown_actions.len(), expected);
    }
}

#[test]
fn a_long_session_keeps_its_counts_and_says_what_it_dropped() {
    let mut recorder = ReceiptLog::default();
    (0..LIST_LENGTH + 5).for_each(|number| recorder.wrote(&number.to_string()));
    let receipt = recorder.receipt("aaaa");
    assert_eq!((receipt.files.created, receipt.left.len(), receipt.omitted), (205, LIST_LENGTH, 5));
    assert_eq!(receipt.lines().len(), 11);
}
