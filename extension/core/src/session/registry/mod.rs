//! Sessions and their leases: the one authority on which tab a command may reach.

use std::collections::{BTreeMap, BTreeSet};

use lendtab_protocol::text::{one_line, quote, shorten};
use lendtab_protocol::{Error, Liveness, Millis, Reason, RefId, Result, TabId, WindowId};
use serde::{Deserialize, Serialize};

use crate::access::Terms;
use crate::access::sites::Site;
use crate::secrets::{KnownSecrets, Ordinary};
use crate::session::idle;
use crate::session::placement::Shape;
use crate::session::receipt::{Kind, ReceiptLog};
use crate::session::recording::Recording;
use crate::session::return_place::{GroupId, ReturnPlace};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Registry {
    sessions: BTreeMap<String, Session>,
    /// Oldest first.
    leases: Vec<Lease>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Session {
    pub id: String,
    /// What the agent calls itself. Nothing vouches for it.
    pub agent: Option<String>,
    pub owner: Option<String>,
    pub tenant: Option<String>,
    /// Its changes do not flash the window.
    pub silent: bool,
    pub created_at_ms: u64,
    pub window: Option<WindowId>,
    /// The tab group that marks the window as this session's.
    pub group: Option<GroupId>,
    /// Set while `window` is one of the person's, with what the session has asked of its own.
    #[serde(default)]
    pub guest: Option<Shape>,
    pub next_ref: RefId,
    pub stopping: bool,
    pub idle_limit: Millis,
    /// What became of the current tab, if it went without the session asking. No other takes its place.
    lost_current: Option<String>,
    /// Why its window last came forward.
    pub foreground_reason: Option<String>,
    /// The ask-first sites that the person has allowed it.
    pub allowed_sites: BTreeSet<Site>,
    /// The sites on which the person has denied it something. Its own tabs must ask there.
    pub refused_sites: BTreeSet<Site>,
    /// The controls that the person has denied it, by origin and caption. Each press must ask again.
    pub refused_controls: BTreeSet<(String, String)>,
    /// The origins that it has arrived at.
    pub sites: Vec<String>,
    /// What it has entered in secret fields.
    pub filled_secrets: KnownSecrets,
    /// Where those values stood as ordinary text before that.
    pub ordinary_text: Ordinary,
    /// Set if what the person does in its tabs is journalled.
    pub recording: Option<Recording>,
    /// How many entries it has sent to its journal.
    #[serde(default)]
    pub journal_entries: u64,
    /// The person has agreed to keep its tabs live, later ones too.
    #[serde(default)]
    pub keeps_live: bool,
    /// How its page ran when it was last told. Until then, it takes the page to be in sight.
    #[serde(default)]
    pub told_liveness: Option<Liveness>,
    pub receipt_log: ReceiptLog,
    /// Tabs in the order in which they were last current.
    history: Vec<TabId>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Lease {
    pub tab: TabId,
    pub session: String,
    /// Where a borrowed tab belongs. The session's own tabs have none.
    pub home: Option<ReturnPlace>,
    /// Set while a borrowed tab is on its way in or out, when no command may reach it.
    pub in_transit: bool,
    /// The limits of a borrowed tab, or of one that came from it.
    pub terms: Option<Terms>,
    /// The window that the tab has to itself, for a viewport that the Agent Window cannot give it.
    #[serde(default)]
    pub device_window: Option<WindowId>,
}

impl Lease {
    fn new(tab: TabId, session: &str, home: Option<ReturnPlace>) -> Self {
        Self { tab, session: session.into(), home, in_transit: false, terms: None, device_window: None }
    }

    pub fn is_borrowed(&self) -> bool {
        self.home.is_some()
    }
}

impl Session {
    pub fn new(id: String, agent: Option<&str>, now_ms: u64) -> Self {
        let agent = agent.map(|name| shorten(one_line(name).trim(), 40)).filter(|name| !name.is_empty());
        let history = Vec::new();
        Self {
            id,
            agent,
            owner: None,
            tenant: None,
            silent: false,
            created_at_ms: now_ms,
            window: None,
            group: None,
            guest: None,
            next_ref: 1,
            stopping: false,
            idle_limit: idle::SESSION_LIMIT,
            lost_current: None,
            foreground_reason: None,
            allowed_sites: BTreeSet::new(),
            refused_sites: BTreeSet::new(),
            refused_controls: BTreeSet::new(),
            sites: Vec::new(),
            filled_secrets: KnownSecrets::default(),
            ordinary_text: Ordinary::default(),
            recording: None,
            journal_entries: 0,
            keeps_live: false,
            told_liveness: None,
            receipt_log: ReceiptLog::default(),
            history,
        }
    }

    /// What is left of a session that is only to be wound up.
    pub(crate) fn stopping(id: String, window: Option<WindowId>, group: Option<GroupId>) -> Self {
        Self { window, group, stopping: true, ..Self::new(id, None, 0) }
    }

    pub fn current_tab(&self) -> Option<TabId> {
        self.history.last().copied().filter(|_| self.lost_current.is_none())
    }

    /// What the person is told about who works here.
    pub fn who(&self) -> Option<String> {
        self.owner.as_deref().map(|owner| shorten(&one_line(owner), 40)).or(self.agent.clone())
    }

    /// The title of the tab group that tells the person whose window this is.
    pub fn mark(&self) -> String {
        if self.recording.is_some() {
            return "● Recording".into();
        }
        format!("{} · {}", self.who().as_deref().unwrap_or("Agent"), self.id)
    }
}

impl Registry {
    /// Four letters that name no session. `random` gives numbers in `0.0..1.0`.
    pub fn unused_id(&self, mut random: impl FnMut() -> f64) -> String {
        loop {
            let id: String = (0..4).map(|_| char::from(b'a' + (random() * 26.0) as u8)).collect();
            if !self.sessions.contains_key(&id) {
                return id;
            }
        }
    }

    pub fn add_session(&mut self, session: Session) {
        self.sessions.insert(session.id.clone(), session);
    }

    pub fn remove_session(&mut self, id: &str) {
        self.sessions.remove(id);
        self.leases.retain(|lease| lease.session != id);
    }

    pub fn sessions(&self) -> impl Iterator<Item = &Session> {
        self.sessions.values()
    }

    /// What a request calls a session's agent. The id is added only to tell it from a namesake.
    pub fn name_in_requests(&self, id: &str) -> Result<Option<String>> {
        let session = self.session(id)?;
        let has_namesake = self.sessions().any(|other| other.id != id && other.who() == session.who());
        Ok(if has_namesake { Some(session.mark()) } else { session.who() })
    }

    pub fn receipt_logs(&mut self) -> impl Iterator<Item = &mut ReceiptLog> {
        self.sessions.values_mut().map(|session| &mut session.receipt_log)
    }

    pub fn session(&self, id: &str) -> Result<&Session> {
        self.sessions.get(id).ok_or_else(|| no_session(id))
    }

    pub fn session_mut(&mut self, id: &str) -> Result<&mut Session> {
        self.sessions.get_mut(id).ok_or_else(|| no_session(id))
    }

    /// A session that still takes commands.
    pub fn live_session(&self, id: &str) -> Result<&Session> {
        match self.session(id)? {
            Session { stopping: true, .. } => Err(stopped(id)),
            session => Ok(session),
        }
    }

    pub fn leases(&self) -> impl DoubleEndedIterator<Item = &Lease> {
        self.leases.iter()
    }

    pub fn leases_of(&self, session: &str) -> impl DoubleEndedIterator<Item = &Lease> {
        self.leases.iter().filter(move |lease| lease.session == session)
    }

    pub fn lease(&self, tab: TabId) -> Option<&Lease> {
        self.leases.iter().find(|lease| lease.tab == tab)
    }

    pub(crate) fn lease_mut(&mut self, tab: TabId) -> Option<&mut Lease> {
        self.leases.iter_mut().find(|lease| lease.tab == tab)
    }

    /// The lease through which `session` may work on `tab`, or on its current tab.
    pub fn authorize(&self, session: &str, tab: Option<TabId>) -> Result<&Lease> {
        let holder = self.session(session)?;
        let tab = tab.or(holder.current_tab()).ok_or_else(|| match &holder.lost_current {
            Some(loss) => Error::new(Reason::NoCurrentTab, loss)
                .with_hint("Choose another with `bsk tab list` and `bsk tab select ID`, or borrow it again."),
            None => Error::new(Reason::NoCurrentTab, "the session has no tab"),
        })?;
        self.lease(tab).filter(|lease| lease.session == session && !lease.in_transit).ok_or_else(|| {
            Error::new(Reason::AgentWindowScope, format!("session {session} does not hold tab {tab}"))
        })
    }

    /// Refuses a tab that is not the session's own: a person's tab is never closed.
    pub fn authorize_close(&self, session: &str, tab: TabId) -> Result<()> {
        match self.authorize(session, Some(tab))?.home {
            Some(_) => Err(Error::new(Reason::TabIsBorrowed, format!("tab {tab} is borrowed"))),
            None => Ok(()),
        }
    }

    /// Refuses a tab that any session holds.
    pub fn check_free(&self, tab: TabId) -> Result<()> {
        match self.lease(tab) {
            Some(Lease { session, .. }) => {
                Err(Error::new(Reason::BorrowConflict, format!("session {session} holds tab {tab}")))
            }
            None => Ok(()),
        }
    }

    /// Leases a tab that the session, or one of its tabs, opened.
    pub fn adopt(&mut self, session: &str, tab: TabId) -> Result<()> {
        self.grant(Lease::new(tab, session, None))?;
        self.session_mut(session).map(|session| session.receipt_log.create((Kind::Tab, tab.into())))
    }

    /// Leases a tab that the person lent, from the place where it is now. It is in transit until [`Self::arrive`].
    pub fn begin_loan(&mut self, session: &str, tab: TabId, mut home: ReturnPlace) -> Result<()> {
        home.count_in(self.homes());
        // Lending its other half has undone the split already.
        let is_partner = |lease: &&Lease| lease.home.as_ref().is_some_and(|it| it.split_with == Some(tab));
        home.split_with = home.split_with.or(self.leases.iter().find(is_partner).map(|lease| lease.tab));
        self.grant(Lease { in_transit: true, ..Lease::new(tab, session, Some(home)) })
    }

    fn grant(&mut self, lease: Lease) -> Result<()> {
        self.live_session(&lease.session)?;
        self.check_free(lease.tab)?;
        self.leases.push(lease);
        Ok(())
    }

    pub fn arrive(&mut self, tab: TabId) {
        self.leases.iter_mut().filter(|lease| lease.tab == tab).for_each(|lease| lease.in_transit = false);
    }

    /// Closes a borrowed tab to commands, and says where it goes.
    pub fn begin_return(&mut self, tab: TabId) -> Option<ReturnPlace> {
        let lease = self.lease_mut(tab)?;
        let mut home = lease.home.clone()?;
        lease.in_transit = true;
        home.count_out(self.homes());
        Some(home)
    }

    /// Points loans at a group that had to be made again.
    pub fn regroup(&mut self, old: GroupId, new: GroupId) {
        let groups = self.leases.iter_mut().filter_map(|lease| lease.home.as_mut()?.group.as_mut());
        groups.filter(|group| group.id == old).for_each(|group| group.id = new);
    }

    fn homes(&self) -> impl Iterator<Item = &ReturnPlace> {
        self.leases.iter().filter_map(|lease| lease.home.as_ref())
    }

    pub fn make_current(&mut self, session: &str, tab: TabId) -> Result<()> {
        self.authorize(session, Some(tab))?;
        let Session { history, lost_current, .. } = self.session_mut(session)?;
        *lost_current = None;
        history.retain(|&other| other != tab);
        history.push(tab);
        Ok(())
    }

    /// Notes that `tab` is about to go without its session asking, and gives the sentence that says so.
    /// If it is current, commands fail until the session picks another: they were not meant for that one.
    pub fn note_loss(&mut self, tab: TabId, how: &str) -> Option<(String, String)> {
        let session = self.sessions.get_mut(&self.lease(tab)?.session.clone())?;
        let loss = format!("tab {tab} {how}");
        session.receipt_log.loan_ended(tab, how);
        if session.current_tab() == Some(tab) {
            session.lost_current = Some(loss.clone());
        }
        Some((session.id.clone(), loss))
    }

    pub(crate) fn reinstate(&mut self, session: Session, tab: TabId, home: Option<ReturnPlace>) {
        self.leases.push(Lease::new(tab, &session.id, home));
        self.add_session(session);
    }

    /// Ends the lease on `tab`. If it was current, the tab that was current before takes its place.
    pub fn release(&mut self, tab: TabId) -> Option<Lease> {
        let lease = self.leases.remove(self.leases.iter().position(|lease| lease.tab == tab)?);
        let spare = self.leases_of(&lease.session).find(|other| !other.in_transit).map(|other| other.tab);
        let history = &mut self.sessions.get_mut(&lease.session)?.history;
        history.retain(|&other| other != tab);
        if history.is_empty() {
            history.extend(spare);
        }
        Some(lease)
    }

    /// Follows a tab to which Chrome has given a new id, as it may when it discards one.
    pub fn rename_tab(&mut self, old: TabId, new: TabId) {
        let leased = self.leases.iter_mut().map(|lease| &mut lease.tab);
        let remembered = self.sessions.values_mut().flat_map(|session| &mut session.history);
        leased.chain(remembered).filter(|tab| **tab == old).for_each(|tab| *tab = new);
        self.receipt_logs().for_each(|account| account.rename_tab(old, new));
    }

    pub fn window_closed(&mut self, window: WindowId) {
        for session in self.sessions.values_mut().filter(|session| session.window == Some(window)) {
            (session.window, session.group) = (None, None);
        }
    }

    pub fn is_agent_window(&self, window: WindowId) -> bool {
        self.sessions().any(|session| session.window == Some(window) && session.guest.is_none())
            || self.leases().any(|lease| lease.device_window == Some(window))
    }

    /// Whether a tab's session has no window of its own yet, and so must never bring it to the front.
    pub fn is_guest_tab(&self, tab: TabId) -> bool {
        self.lease(tab)
            .and_then(|lease| self.session(&lease.session).ok())
            .is_some_and(|it| it.guest.is_some())
    }

    pub fn set_device_window(&mut self, tab: TabId, window: Option<WindowId>) {
        self.lease_mut(tab).into_iter().for_each(|lease| lease.device_window = window);
    }
}

pub(crate) fn no_session(id: &str) -> Error {
    Error::new(Reason::SessionNotFound, format!("there is no session {}", quote(&shorten(id, 80))))
}

pub fn stopped(id: &str) -> Error {
    Error::new(Reason::SessionStopped, format!("session {id} was stopped"))
}

#[cfg(test)]
mod mishaps;
#[cfg(test)]
mod tests;
