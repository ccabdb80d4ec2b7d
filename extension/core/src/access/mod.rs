//! Within a lease: which sites a session may reach, and what it may do there.

mod network;

use std::collections::{BTreeMap, BTreeSet};

use lendtab_protocol::{Error, Reason, Result, TabId};
use serde::{Deserialize, Serialize};

pub use self::network::{MOST_NETWORK_RULES, network_rules};
use crate::registry::Registry;
use crate::settings::{Grant, Rule, Settings};
use crate::sites::{Site, web_origin};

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
    AskFirst(Site),
    /// The loan does not cover this origin.
    Unlent(String),
}

impl Barrier {
    pub fn error(&self) -> Error {
        let (reason, site) = match self {
            Self::Blocked(site) => (Reason::SiteBlocked, site.to_string()),
            Self::AskFirst(site) => (Reason::SiteNeedsConsent, site.to_string()),
            Self::Unlent(origin) => (Reason::LoanLeftSite, origin.clone()),
        };
        let message = match self {
            Self::Blocked(_) => format!("the person has blocked {site} for agents"),
            Self::AskFirst(_) => format!("the person wants to be asked before an agent uses {site}"),
            Self::Unlent(_) => format!("the tab is now on {site}, which the loan does not cover"),
        };
        Error::new(reason, message).with_data("site", site)
    }
}

/// What a command would do in a page.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Deed {
    Read,
    Write,
    Script,
}

/// All that limits one session, or one of its tabs.
#[derive(Debug, Clone, Copy)]
pub struct Gate<'a> {
    settings: &'a Settings,
    allowed: Option<&'a BTreeSet<Site>>,
    terms: Option<&'a Terms>,
}

impl<'a> Gate<'a> {
    pub fn of_session(settings: &'a Settings, registry: &'a Registry, session: &str) -> Self {
        Self { settings, allowed: registry.session(session).ok().map(|it| &it.allowed_sites), terms: None }
    }

    pub fn of_tab(settings: &'a Settings, registry: &'a Registry, tab: TabId) -> Self {
        let lease = registry.lease(tab);
        let gate = Self::of_session(settings, registry, lease.map_or("", |lease| &lease.session));
        Self { terms: lease.and_then(|lease| lease.terms.as_ref()), ..gate }
    }

    /// Whether no URL at all could meet a barrier.
    pub fn is_wide_open(&self) -> bool {
        self.terms.is_none() && self.settings.site_rules.is_empty() && !self.settings.unreadable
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
        // Unreadable settings may hold a rule for any site.
        let is_unknown = self.settings.unreadable && !self.allowed_sites().any(|site| site.covers(&reached));
        let unasked = matching(Rule::AskFirst).find(|site| !self.allowed_sites().any(|it| it == site));
        unasked.or(is_unknown.then(|| reached.on_any_port())).map(Barrier::AskFirst)
    }

    fn allowed_sites(&self) -> impl Iterator<Item = &'a Site> + use<'a> {
        self.allowed.into_iter().flatten()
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

    pub fn permit(&self, deed: Deed, url: &str) -> Result<()> {
        let (reason, message) = match self.grant(url) {
            Some(Grant { read_only: true, .. }) if deed != Deed::Read => {
                (Reason::LoanReadOnly, "this tab is lent for reading only")
            }
            _ if deed != Deed::Script => return Ok(()),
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
    /// Records that the person has lent `tab` on the site of `url`. That answers "ask first" as well.
    pub fn lend(&mut self, settings: &Settings, tab: TabId, url: &str, grant: Grant) {
        let Some(lease) = self.lease_mut(tab) else { return };
        let terms = lease.terms.get_or_insert_default();
        terms.read_only |= grant.read_only;
        terms.origins.extend(web_origin(url).map(|origin| (origin, grant.scripts)));
        let session = lease.session.clone();
        self.allow_site(settings, &session, url);
    }

    /// Records that the session may use the site of `url`, whichever rules said to ask.
    pub fn allow_site(&mut self, settings: &Settings, session: &str, url: &str) {
        while let Some(Barrier::AskFirst(site)) = Gate::of_session(settings, self, session).site_barrier(url)
            && let Ok(session) = self.session_mut(session)
        {
            session.allowed_sites.insert(site);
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

#[cfg(test)]
mod tests;
