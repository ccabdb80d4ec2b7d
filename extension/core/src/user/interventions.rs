//! What the person has said and done that agents have yet to learn.

use std::collections::{BTreeMap, VecDeque};

use lendtab_protocol::wire::Scope;
use lendtab_protocol::{Error, FromPerson, Reason, Result, TabId};
use serde::{Deserialize, Serialize};

use crate::session::registry::Registry;

/// The longest message, or note on a request for help, in characters.
pub const MAX_MESSAGE_CHARS: usize = 2000;
/// How long the person must leave mouse and keyboard alone before actions go on.
pub const QUIET_MS: u64 = 2000;
const MAX_WAITING: usize = 50;
const ENDINGS_KEPT: usize = 50;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Interventions {
    waiting: BTreeMap<String, Vec<FromPerson>>,
    /// Each stopped session's id and tenant.
    stopped: VecDeque<(String, Option<String>)>,
    taken_back: VecDeque<TakenBack>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct TakenBack {
    session: String,
    tab: TabId,
    /// The agent still believes that commands go to this tab by default.
    thought_current: bool,
}

impl Interventions {
    /// Leaves something for the session's next result. False if it is there already, or there is no room.
    pub fn post(&mut self, session: &str, item: FromPerson) -> bool {
        let waiting = self.waiting.entry(session.into()).or_default();
        let fits = match item {
            FromPerson::Message { .. } | FromPerson::Pick { .. } => waiting.len() < MAX_WAITING,
            _ => !waiting.contains(&item),
        };
        waiting.extend(fits.then_some(item));
        fits
    }

    pub fn waiting(&self, session: &str) -> &[FromPerson] {
        self.waiting.get(session).map_or(&[], Vec::as_slice)
    }

    /// Whether the person has addressed the session, rather than only used one of its tabs.
    pub fn has_news(&self, session: &str) -> bool {
        self.waiting(session).iter().any(|item| !matches!(item, FromPerson::TookOver { .. }))
    }

    pub fn collect(&mut self, session: &str) -> Vec<FromPerson> {
        self.waiting.remove(session).unwrap_or_default()
    }

    /// Drops what is no longer true.
    pub fn withdraw(&mut self, session: &str, item: &FromPerson) {
        self.waiting.get_mut(session).into_iter().for_each(|waiting| waiting.retain(|it| it != item));
    }

    /// Drops what no call can collect any more.
    pub fn sweep(&mut self, registry: &Registry) {
        self.waiting.retain(|id, _| {
            registry.session(id).is_ok() || self.stopped.iter().any(|(other, _)| other == id)
        });
    }

    /// Whether what the person did to `session` is any of this caller's business.
    pub fn concern(&self, registry: &Registry, session: &str, caller: &Scope) -> bool {
        match registry.session(session) {
            Ok(_) => registry.admit(session, caller, 0).is_ok(),
            Err(_) => self.stopped.iter().all(|(id, tenant)| id != session || *tenant == caller.tenant),
        }
    }

    /// A new session has taken this name, and inherits nothing.
    pub fn forget(&mut self, session: &str) {
        self.waiting.remove(session);
        self.stopped.retain(|(id, _)| id != session);
        self.taken_back.retain(|it| it.session != session);
    }

    pub fn stop(&mut self, registry: &Registry, session: &str) {
        let tenant = registry.session(session).ok().and_then(|it| it.tenant.clone());
        self.stopped.push_front((session.into(), tenant));
        self.stopped.truncate(ENDINGS_KEPT);
    }

    pub fn take_back(&mut self, registry: &Registry, session: &str, tab: TabId) {
        let thought_current = registry.session(session).is_ok_and(|it| it.current_tab() == Some(tab));
        self.taken_back.push_front(TakenBack { session: session.into(), tab, thought_current });
        self.taken_back.truncate(ENDINGS_KEPT);
        let offers_it =
            |item: &FromPerson| matches!(item, FromPerson::Offer { tab_id, .. } if *tab_id == tab);
        self.waiting.get_mut(session).into_iter().for_each(|waiting| waiting.retain(|it| !offers_it(it)));
        self.post(session, FromPerson::TookBack { tab_id: tab });
    }

    /// The tab that a command without `--tab-id` is meant for. It must not land on whichever took its place.
    pub fn meant_tab(&self, registry: &Registry, session: &str) -> Option<TabId> {
        let lost = self.taken_back.iter().rev().find(|it| it.session == session && it.thought_current);
        lost.map(|it| it.tab).or_else(|| registry.session(session).ok()?.current_tab())
    }

    /// The agent has been refused a tab that was taken back, or has chosen another.
    pub fn reorient(&mut self, session: &str) {
        self.taken_back
            .iter_mut()
            .filter(|it| it.session == session)
            .for_each(|it| it.thought_current = false);
    }

    /// The tab is on loan again.
    pub fn lend(&mut self, session: &str, tab: TabId) {
        self.taken_back.retain(|it| it.session != session || it.tab != tab);
        self.withdraw(session, &FromPerson::TookBack { tab_id: tab });
    }

    /// Refuses a session that the person stopped, and a tab that they took back.
    pub fn check(&self, registry: &Registry, session: &str, tab: Option<TabId>) -> Result<()> {
        if self.stopped.iter().any(|(id, _)| id == session) && registry.live_session(session).is_err() {
            let message = format!("the person stopped session {session}, and has their tabs back");
            return Err(Error::new(Reason::StoppedByPerson, message));
        }
        match self.taken_back.iter().find(|it| it.session == session && Some(it.tab) == tab) {
            Some(TakenBack { tab, .. }) if registry.authorize(session, Some(*tab)).is_err() => {
                Err(Error::new(Reason::TabTakenBack, format!("the person took back tab {tab}")))
            }
            _ => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::session::registry::Session;

    fn two_tabs() -> Registry {
        let mut registry = Registry::default();
        registry.add_session(Session::new("aaaa".into(), None, 0));
        for tab in [1, 2] {
            registry.adopt("aaaa", tab).unwrap();
            registry.make_current("aaaa", tab).unwrap();
        }
        registry
    }

    #[test]
    fn a_command_for_a_tab_taken_back_never_lands_on_its_successor() {
        let (mut registry, mut done) = (two_tabs(), Interventions::default());
        done.take_back(&registry, "aaaa", 2);
        registry.release(2);
        assert_eq!(done.meant_tab(&registry, "aaaa"), Some(2));
        assert_eq!(done.check(&registry, "aaaa", Some(2)).unwrap_err().reason, Reason::TabTakenBack);
        assert!(done.check(&registry, "aaaa", Some(1)).is_ok());
        done.reorient("aaaa");
        assert_eq!(done.meant_tab(&registry, "aaaa"), Some(1));
        done.lend("aaaa", 2);
        assert!(done.check(&registry, "aaaa", Some(2)).is_ok() && !done.has_news("aaaa"));
    }

    #[test]
    fn a_stopped_session_still_gets_its_messages() {
        let (mut registry, mut done) = (two_tabs(), Interventions::default());
        let message = FromPerson::Message { text: "enough".into() };
        done.post("aaaa", message.clone());
        done.post("gone", message.clone());
        done.stop(&registry, "aaaa");
        registry.remove_session("aaaa");
        done.sweep(&registry);
        assert_eq!(done.check(&registry, "aaaa", None).unwrap_err().reason, Reason::StoppedByPerson);
        assert_eq!((done.collect("aaaa"), done.collect("gone")), (vec![message], vec![]));
    }

    #[test]
    fn only_the_owner_hears_and_a_namesake_inherits_nothing() {
        let (mut registry, mut done) = (two_tabs(), Interventions::default());
        registry.session_mut("aaaa").unwrap().owner = Some("one".into());
        let caller = |owner: &str| Scope { owner: Some(owner.into()), ..Default::default() };
        assert!(
            done.concern(&registry, "aaaa", &caller("one"))
                && !done.concern(&registry, "aaaa", &caller("two"))
        );
        done.stop(&registry, "aaaa");
        registry.remove_session("aaaa");
        assert!(!done.concern(&registry, "aaaa", &Scope { tenant: Some("far".into()), ..caller("one") }));
        done.forget("aaaa");
        assert!(done.check(&registry, "aaaa", None).is_ok());
    }

    #[test]
    fn input_is_told_once_and_messages_are_bounded() {
        let mut done = Interventions::default();
        let mut post = |item: FromPerson| (0..99).filter(|_| done.post("aaaa", item.clone())).count();
        assert_eq!(post(FromPerson::TookOver { tab_id: 1 }), 1);
        assert_eq!(post(FromPerson::Message { text: "again".into() }), MAX_WAITING - 1);
    }
}
