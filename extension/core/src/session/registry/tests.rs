use std::collections::BTreeMap;

use proptest::prelude::*;

use super::*;

const SESSIONS: [&str; 2] = ["aaaa", "bbbb"];

fn registry() -> Registry {
    let mut registry = Registry::default();
    SESSIONS.iter().for_each(|id| registry.add_session(Session::new(id.to_string(), None, 0)));
    registry
}

fn home(index: usize) -> ReturnPlace {
    ReturnPlace { window: 1, index: index as u32, ..Default::default() }
}

#[test]
fn closing_the_current_tab_goes_back_to_the_one_before() {
    let mut registry = registry();
    for tab in [1, 2, 3] {
        registry.adopt("aaaa", tab).unwrap();
    }
    registry.make_current("aaaa", 2).unwrap();
    registry.make_current("aaaa", 3).unwrap();
    for (closed, current) in [(3, Some(2)), (2, Some(1)), (1, None)] {
        registry.release(closed);
        assert_eq!(registry.session("aaaa").unwrap().current_tab(), current);
    }
    assert_eq!(registry.authorize("aaaa", None).unwrap_err().reason, Reason::NoCurrentTab);
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn only_the_holder_reaches_a_tab_and_only_own_tabs_close(
        events in prop::collection::vec((0..7u8, 0..2usize, 0..4i32), 0..60),
    ) {
        let mut registry = registry();
        // tab -> (holder, borrowed, reachable)
        let mut model = BTreeMap::new();
        for (event, who, tab) in events {
            let (session, free) = (SESSIONS[who], !model.contains_key(&tab));
            match event {
                0 => {
                    prop_assert_eq!(registry.adopt(session, tab).is_ok(), free);
                    model.entry(tab).or_insert((session, false, true));
                }
                1 => {
                    prop_assert_eq!(registry.begin_loan(session, tab, home(0)).is_ok(), free);
                    model.entry(tab).or_insert((session, true, false));
                }
                2 => {
                    registry.arrive(tab);
                    model.entry(tab).and_modify(|held| held.2 = true);
                }
                3 => {
                    registry.begin_return(tab);
                    model.entry(tab).and_modify(|held| held.2 = !held.1);
                }
                4 => {
                    registry.release(tab);
                    model.remove(&tab);
                }
                5 => _ = registry.make_current(session, tab),
                _ => registry = serde_json::from_str(&serde_json::to_string(&registry).unwrap()).unwrap(),
            }
            for session in SESSIONS {
                let reachable = |tab| model.get(&tab).filter(|held| held.0 == session && held.2);
                for tab in 0..4 {
                    prop_assert_eq!(registry.authorize(session, Some(tab)).is_ok(), reachable(tab).is_some());
                    let own = reachable(tab).is_some_and(|held| !held.1);
                    prop_assert_eq!(registry.authorize_close(session, tab).is_ok(), own);
                }
                if let Ok(lease) = registry.authorize(session, None) {
                    prop_assert!(reachable(lease.tab).is_some());
                }
            }
        }
    }

    #[test]
    fn tabs_lent_and_returned_in_any_order_end_as_they_began(toggles in prop::collection::vec(0..6i32, 0..30)) {
        let mut registry = registry();
        let mut strip: Vec<TabId> = (0..6).collect();
        for tab in toggles {
            if let Some(index) = strip.iter().position(|&other| other == tab) {
                registry.begin_loan("aaaa", tab, home(index)).unwrap();
                strip.remove(index);
            } else {
                strip.insert(registry.begin_return(tab).unwrap().index as usize, tab);
                registry.release(tab);
            }
            prop_assert!(strip.is_sorted());
        }
    }
}
