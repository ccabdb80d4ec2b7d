//! The site rules and the terms of a loan, applied to an address.

use std::collections::BTreeMap;

use lendtab_protocol::policy::{Input, Policy};
use lendtab_protocol::{Effect, Error, Reason, Result, TabId};
use serde::{Deserialize, Serialize};

use crate::access::sites::{Site, web_origin};
use crate::address::is_web_page;
use crate::session::registry::{Registry, Session};
use crate::user::settings::{Grant, Rule, Settings};

/// The limits of a borrowed tab, and of every tab that it opens.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Terms {
    /// Once set, it holds on every site until the loan ends.
    pub read_only: bool,
    /// Each origin that the person was shown, and whether scripts may run there.
    origins: BTreeMap<String, bool>,
}

/// Why a page is closed to a session.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Barrier {
    Blocked(Site),
    AskFirst(Site, Cause),
    /// The loan does not cover this origin.
    Unlent(String),
}

/// Why the person is asked about a site.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Cause {
    Rule,
    /// It is not on their allowed list.
    Unlisted,
    /// They have denied the session something there.
    Refused,
}

impl Barrier {
    pub fn error(&self) -> Error {
        let (reason, site) = match self {
            Self::Blocked(site) => (Reason::SiteBlocked, site.to_string()),
            Self::AskFirst(site, _) => (Reason::SiteNeedsConsent, site.to_string()),
            Self::Unlent(origin) => (Reason::LoanLeftSite, origin.clone()),
        };
        let message = match self {
            Self::Blocked(_) => format!("the person has blocked {site} for agents"),
            Self::AskFirst(_, Cause::Refused) => {
                format!(
                    "the person denied a request on {site}, so they are asked before this session uses it"
                )
            }
            Self::AskFirst(..) => format!("the person wants to be asked before an agent uses {site}"),
            Self::Unlent(_) => format!("the tab is now on {site}, which the loan does not cover"),
        };
        Error::new(reason, message).with_data("site", site)
    }
}

/// What a command would do in a page.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
    Script,
}

impl Access {
    pub fn of_call(effect: Effect, policy: &Policy, input: &Input) -> Self {
        match (effect, input) {
            _ if policy.runs_script => Self::Script,
            (Effect::Read | Effect::Person, Input::None) => Self::Read,
            _ => Self::Write,
        }
    }
}

/// All that limits one session, or one of its tabs.
#[derive(Debug, Clone, Copy)]
pub struct Gate<'a> {
    settings: &'a Settings,
    session: Option<&'a Session>,
    terms: Option<&'a Terms>,
}

impl<'a> Gate<'a> {
    pub fn of_session(settings: &'a Settings, registry: &'a Registry, session: &str) -> Self {
        Self { settings, session: registry.session(session).ok(), terms: None }
    }

    pub fn of_tab(settings: &'a Settings, registry: &'a Registry, tab: TabId) -> Self {
        let lease = registry.lease(tab);
        let gate = Self::of_session(settings, registry, lease.map_or("", |lease| &lease.session));
        Self { terms: lease.and_then(|lease| lease.terms.as_ref()), ..gate }
    }

    /// Whether no URL at all could meet a barrier.
    pub fn is_wide_open(&self) -> bool {
        self.terms.is_none() && !self.closes_sites()
    }

    /// Whether [`Self::site_barrier`] could find anything.
    pub fn closes_sites(&self) -> bool {
        let Settings { site_rules, unreadable, ask_unlisted, .. } = self.settings;
        !site_rules.is_empty() || *unreadable || *ask_unlisted || self.refused_sites().next().is_some()
    }

    /// What the site rules say of a frame, request or download. A block outweighs any other rule.
    pub fn site_barrier(&self, url: &str) -> Option<Barrier> {
        let reached = Site::of(url)?;
        let matching = |wanted: Rule| {
            let rules = self.settings.site_rules.iter();
            let reached = &reached;
            rules
                .filter(move |(site, rule)| **rule == wanted && site.covers(reached))
                .map(|(site, _)| site.clone())
        };
        if let Some(site) = matching(Rule::Blocked).next() {
            return Some(Barrier::Blocked(site));
        }
        let covers = |site: &Site| site.covers(&reached);
        let is_new = || !self.allowed_sites().any(covers);
        let is_listed = || reached.is_loopback() || self.settings.allowed_sites.iter().any(covers);
        let (site, cause) =
            match matching(Rule::AskFirst).find(|site| !self.allowed_sites().any(|it| it == site)) {
                Some(site) => (site, Cause::Rule),
                // Unreadable settings may hold a rule for any site.
                None if self.settings.unreadable && is_new() => (reached.on_any_port(), Cause::Rule),
                None if self.settings.ask_unlisted && is_new() && !is_listed() => {
                    (reached.on_any_port(), Cause::Unlisted)
                }
                None => (self.refused_sites().find(|site| covers(site))?.clone(), Cause::Refused),
            };
        Some(Barrier::AskFirst(site, cause))
    }

    fn allowed_sites(&self) -> impl Iterator<Item = &'a Site> + use<'a> {
        self.session.into_iter().flat_map(|session| &session.allowed_sites)
    }

    /// A refusal binds the session's own tabs. A lent one is held to its loan instead.
    fn refused_sites(&self) -> impl Iterator<Item = &'a Site> + use<'a> {
        self.session.filter(|_| self.terms.is_none()).into_iter().flat_map(|session| &session.refused_sites)
    }

    /// Whether a rule says to ask about this site in every session, so that "always" cannot be offered.
    pub fn always_asks(&self, url: &str) -> bool {
        self.settings.unreadable
            || matches!(self.site_barrier(url), Some(Barrier::Blocked(_) | Barrier::AskFirst(_, Cause::Rule)))
    }

    /// The terms on which a tab at `url` is lent with no question, if it is.
    pub fn standing_grant(&self, url: &str) -> Option<Grant> {
        let origin = web_origin(url)?;
        match self.site_barrier(url) {
            None | Some(Barrier::AskFirst(_, Cause::Refused)) => self.settings.standing_grant(&origin),
            Some(Barrier::AskFirst(_, Cause::Unlisted)) => self.settings.always_lent.get(&origin).copied(),
            Some(_) => None,
        }
    }

    /// The same for the tab's top page, which a loan must cover too. Its frames come with it.
    pub fn page_barrier(&self, url: &str) -> Option<Barrier> {
        let unlent = web_origin(url).filter(|origin| self.terms.is_some() && self.grant_on(origin).is_none());
        match self.site_barrier(url) {
            blocked @ Some(Barrier::Blocked(_)) => blocked,
            other => unlent.map(Barrier::Unlent).or(other),
        }
    }

    fn grant_on(&self, origin: &str) -> Option<Grant> {
        let shown = self.terms?.origins.get(origin).map(|&scripts| Grant { read_only: false, scripts });
        shown.or_else(|| self.settings.standing_grant(origin))
    }

    /// What the loan allows at `url`. None for a tab that is under no loan.
    pub fn grant(&self, url: &str) -> Option<Grant> {
        let here = web_origin(url).and_then(|origin| self.grant_on(&origin)).unwrap_or_default();
        let read_only = self.terms?.read_only || here.read_only;
        Some(Grant { read_only, scripts: here.scripts && !read_only && self.settings.scripts })
    }

    /// Whether the page at `url` is to believe that it is seen, upon which it may mark things as read.
    pub fn seems_in_front(&self, url: &str) -> bool {
        self.always_seems_in_front()
            || self.page_barrier(url).is_none() && self.permit(Access::Write, url).is_ok()
    }

    /// Whether that holds wherever the tab goes, so that a page can be told before its address is known.
    pub fn always_seems_in_front(&self) -> bool {
        self.terms.is_none()
    }

    /// Refuses a tab of the person's that may never be lent.
    pub fn check_lendable(&self, tab: TabId, url: &str, is_private: bool) -> Result<()> {
        if is_private || !is_web_page(url) {
            let message = format!("tab {tab} does not show an ordinary web page");
            let hint = "Only http and https pages can be borrowed. Open one with `bsk tab create --url URL`.";
            return Err(Error::new(Reason::RestrictedTabUrl, message).with_hint(hint));
        }
        match self.site_barrier(url) {
            Some(blocked @ Barrier::Blocked(_)) => Err(blocked.error()),
            _ => Ok(()),
        }
    }

    pub fn permit(&self, access: Access, url: &str) -> Result<()> {
        let (reason, message) = match self.grant(url) {
            Some(Grant { read_only: true, .. }) if access != Access::Read => {
                (Reason::LoanReadOnly, "this tab is lent for reading only")
            }
            _ if access != Access::Script => return Ok(()),
            _ if !self.settings.scripts => (Reason::ScriptsDisabled, "the person has switched scripts off"),
            Some(Grant { scripts: false, .. }) => {
                (Reason::ScriptsNotLent, "the loan does not include scripts")
            }
            _ => return Ok(()),
        };
        Err(Error::new(reason, message))
    }
}

impl Registry {
    /// PageLogs that the person has lent `tab` on the site of `url`. That answers "ask first" as well.
    pub fn lend(&mut self, settings: &Settings, tab: TabId, url: &str, grant: Grant) {
        let Some(lease) = self.lease_mut(tab) else { return };
        let terms = lease.terms.get_or_insert_default();
        terms.read_only |= grant.read_only;
        terms.origins.extend(web_origin(url).map(|origin| (origin, grant.scripts)));
        let session = lease.session.clone();
        self.answer_rules(settings, &session, url);
    }

    /// PageLogs that the session may use the site of `url`, whatever said to ask.
    pub fn allow_site(&mut self, settings: &Settings, session: &str, url: &str) {
        self.answer_rules(settings, session, url);
        if let (Ok(session), Some(reached)) = (self.session_mut(session), Site::of(url)) {
            session.refused_sites.retain(|site| !site.covers(&reached));
        }
    }

    /// A refusal stays: lending one tab, perhaps to read, does not open the site to the session's own.
    fn answer_rules(&mut self, settings: &Settings, session: &str, url: &str) {
        while let Some(Barrier::AskFirst(site, Cause::Rule | Cause::Unlisted)) =
            Gate::of_session(settings, self, session).site_barrier(url)
            && let Ok(session) = self.session_mut(session)
        {
            session.allowed_sites.insert(site);
        }
    }

    /// PageLogs that the person has denied the session something on the site of `url`.
    pub fn refuse_site(&mut self, session: &str, url: &str) {
        if let Ok(session) = self.session_mut(session) {
            session.refused_sites.extend(Site::of(url).map(Site::as_people_mean_it));
        }
    }

    pub fn make_read_only(&mut self, tab: TabId) {
        self.lease_mut(tab).into_iter().flat_map(|lease| &mut lease.terms).for_each(|it| it.read_only = true);
    }

    /// Puts a tab under the limits of the one that opened it.
    pub fn inherit_terms(&mut self, opener: TabId, tab: TabId) {
        let terms = self.lease(opener).and_then(|lease| lease.terms.clone());
        if let Some(lease) = self.lease_mut(tab) {
            lease.terms = terms;
        }
    }
}
