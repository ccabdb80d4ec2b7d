//! A model of the browser in which everything that can go wrong does, in any order.

use std::collections::BTreeMap;

use proptest::prelude::*;

use super::*;
use crate::session::stored_leases::{Place, StoredLeases};

const SESSIONS: [&str; 2] = ["aaaa", "bbbb"];
const PERSONS_WINDOW: WindowId = 1;

/// Whose a tab really is.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Truth {
    Persons,
    Lent(&'static str),
    Own(&'static str),
}

#[derive(Default)]
struct World {
    registry: Registry,
    tabs: BTreeMap<TabId, (Truth, Place)>,
    /// Group ids never repeat. Tab and window ids do, after a restart.
    groups_made: i64,
}

impl World {
    /// Where the session's tabs go, starting it if need be.
    fn place(&mut self, session: &'static str, tab: TabId) -> Place {
        if self.registry.session(session).is_err() {
            self.groups_made += 1;
            let window = Some(if session == SESSIONS[0] { 2 } else { 3 });
            let fresh = Session::new(session.into(), None, 0);
            self.registry.add_session(Session { window, group: Some(self.groups_made), ..fresh });
        }
        let session = self.registry.session(session).unwrap();
        Place { tab, window: session.window.unwrap(), group: session.group.unwrap() }
    }

    fn becomes_the_persons(&mut self, tab: TabId) {
        self.tabs.insert(tab, (Truth::Persons, Place { tab, window: PERSONS_WINDOW, group: 0 }));
    }

    fn lose(&mut self, tab: TabId) {
        self.registry.note_loss(tab, "is gone");
        self.registry.release(tab);
    }

    fn send_home(&mut self, tab: TabId) {
        if self.registry.begin_return(tab).is_some() {
            assert!(matches!(self.tabs[&tab].0, Truth::Lent(_)), "moved a tab that was not lent");
            self.registry.release(tab);
            self.becomes_the_persons(tab);
        }
    }

    fn close(&mut self, session: &'static str, tab: TabId) {
        if self.registry.authorize_close(session, tab).is_ok() {
            assert_eq!(self.tabs.remove(&tab).unwrap().0, Truth::Own(session), "closed the person's tab");
            self.registry.release(tab);
        }
    }

    fn held_by(&self, session: &str) -> Vec<TabId> {
        self.registry.leases_of(session).map(|lease| lease.tab).collect()
    }

    fn stop(&mut self, session: &'static str) {
        for tab in self.held_by(session) {
            self.send_home(tab);
            self.close(session, tab);
        }
        self.registry.remove_session(session);
        assert!(
            self.tabs.values().all(|(truth, _)| *truth != Truth::Lent(session)),
            "a lent tab was never given back"
        );
    }

    fn recover_from(&mut self, leases: &StoredLeases) {
        let stored: StoredLeases = serde_json::from_str(&serde_json::to_string(leases).unwrap()).unwrap();
        self.registry = stored.into_registry(&self.tabs.values().map(|tab| tab.1).collect::<Vec<_>>());
        SESSIONS.iter().for_each(|session| self.stop(session));
    }

    fn happen(&mut self, event: u8, session: &'static str, tab: TabId) {
        let truth = self.tabs.get(&tab).map(|tab| tab.0);
        match (event, truth) {
            (0, None) => self.becomes_the_persons(tab),
            (1, None) => {
                let place = self.place(session, tab);
                self.registry.adopt(session, tab).unwrap();
                self.registry.make_current(session, tab).unwrap();
                self.tabs.insert(tab, (Truth::Own(session), place));
            }
            // A loan, which may be cut short before it arrives.
            (2 | 3, Some(Truth::Persons)) => {
                let place = self.place(session, tab);
                self.registry.begin_loan(session, tab, ReturnPlace::default()).unwrap();
                self.tabs.insert(tab, (Truth::Lent(session), place));
                if event == 2 {
                    self.registry.arrive(tab);
                    self.registry.make_current(session, tab).unwrap();
                }
            }
            (4, _) => self.close(session, tab),
            (5, _) => self.stop(session),
            // The agent goes quiet.
            (6, _) => self.held_by(session).into_iter().for_each(|tab| self.send_home(tab)),
            // The person closes a tab, drags it out, or drags their own into the agent's group.
            (7, Some(_)) => {
                self.tabs.remove(&tab);
                self.lose(tab);
            }
            (8, Some(_)) => {
                self.becomes_the_persons(tab);
                self.lose(tab);
            }
            (9, Some(Truth::Persons)) => {
                let place = self.place(session, tab);
                self.tabs.insert(tab, (Truth::Persons, place));
            }
            // The worker restarts, the extension is reloaded, or the browser restarts and hands out the same ids.
            (10, _) => {
                self.registry =
                    serde_json::from_str(&serde_json::to_string(&self.registry).unwrap()).unwrap();
                let halfway: Vec<_> =
                    self.registry.leases().filter(|it| it.in_transit).map(|it| it.tab).collect();
                halfway.into_iter().for_each(|tab| self.send_home(tab));
            }
            (11, _) => self.recover_from(&StoredLeases::of(&self.registry, &[], |_| None)),
            (12, _) => {
                for (truth, place) in self.tabs.values_mut() {
                    (*truth, place.group) = (Truth::Persons, -1);
                }
                self.recover_from(&StoredLeases::of(&self.registry, &[], |_| None));
            }
            _ => {}
        }
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn the_persons_tabs_are_never_closed_or_reached(
        events in prop::collection::vec((0..13u8, 0..2usize, 0..4i32), 0..120),
    ) {
        let mut world = World::default();
        for (event, who, tab) in events {
            world.happen(event, SESSIONS[who], tab);
            for session in SESSIONS {
                for asked in (0..4).map(Some).chain([None]) {
                    if let Ok(lease) = world.registry.authorize(session, asked) {
                        let truth = world.tabs.get(&lease.tab).map(|tab| tab.0);
                        prop_assert!(truth == Some(Truth::Own(session)) || truth == Some(Truth::Lent(session)));
                    }
                }
            }
        }
    }
}
