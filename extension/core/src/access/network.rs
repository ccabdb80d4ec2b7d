//! What the browser's network layer is to do in leased tabs and for their pages' workers, in no browser's terms.

use lendtab_protocol::TabId;

use crate::access::sites::Site;
use crate::session::registry::{Registry, Session};
use crate::user::settings::{MAX_RULES, Rule, Settings};

pub const MAX_NETWORK_RULES: usize = MAX_RULES + 400;

const UNKNOWN_PRIORITY: u8 = 1;
const LOOPBACK_PRIORITY: u8 = 2;
const SITE_PRIORITY: u8 = 3;
/// A rule that allows a request also switches off every header rule below it.
pub const HEADER_PRIORITY: u8 = 4;

/// A list of domains cannot name a range of addresses.
const LOOPBACK: &str = r"^https?://([^/]*@)?(127(\.\d+){3}|\[::1\]|([^/]*\.)?localhost)(:\d+)?/";

/// Stands for the requests of shared and service workers.
pub const NO_TAB: TabId = -1;

#[derive(Debug, Clone, PartialEq)]
pub struct NetworkRule {
    pub priority: u8,
    pub action: RuleAction,
    pub tabs: Vec<TabId>,
    pub filter: RequestFilter,
}

#[derive(Debug, Clone, PartialEq)]
pub enum RuleAction {
    Block,
    Allow,
    Headers {
        /// Each request header to set, or with no value to remove.
        request: Vec<(&'static str, Option<String>)>,
        /// An entry for the response's `Server-Timing`, which a page's hooks can read before any script runs.
        timing: String,
    },
}

/// The requests that meet all of it. A list of hosts includes their subdomains, and an empty one says nothing.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct RequestFilter {
    pub kinds: RequestKinds,
    /// Only `http` and `https`.
    pub web_only: bool,
    /// A regular expression for the URL.
    pub pattern: Option<String>,
    pub hosts: Vec<String>,
    pub except_hosts: Vec<String>,
    pub initiators: Vec<String>,
    pub except_initiators: Vec<String>,
    /// Leaves out a response with a Content Security Policy that could bear on a worker.
    pub except_under_csp: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum RequestKinds {
    /// Of pages and frames.
    #[default]
    Documents,
    /// Documents, and what they load or fetch.
    Content,
    /// Reports and rare transports too.
    All,
    AllButPages,
}

impl NetworkRule {
    /// Leaves word for the hooks of the documents that these tabs load.
    pub fn telling_hooks(tabs: Vec<TabId>, timing: String) -> Self {
        let action = RuleAction::Headers { request: Vec::new(), timing };
        Self { priority: HEADER_PRIORITY, action, tabs, filter: RequestFilter::default() }
    }

    /// Tells the hooks of a tab's loopback documents that no policy keeps them from listening in a worker.
    pub fn telling_of_no_csp(tab: TabId) -> Self {
        let filter =
            RequestFilter { pattern: Some(LOOPBACK.into()), except_under_csp: true, ..Default::default() };
        Self { filter, ..Self::telling_hooks(vec![tab], "lendtab-no-csp".into()) }
    }
}

/// The site rules. `initiators` are the hosts whose requests from outside any tab are bound too: the extension's
/// own, and those of leased pages, for their shared and service workers.
pub fn network_rules(settings: &Settings, registry: &Registry, initiators: &[String]) -> Vec<NetworkRule> {
    let tabs_of = |session: &Session| Vec::from_iter(registry.leases_of(&session.id).map(|lease| lease.tab));
    let mut rules = Vec::new();
    let mut add = |action, priority, filter, tabs: Vec<TabId>| {
        if !tabs.is_empty() {
            rules.push(NetworkRule { priority, action, tabs, filter });
        }
    };
    for session in registry.sessions().filter(|_| settings.unreadable || settings.ask_unlisted) {
        let except_hosts = hosts(session.allowed_sites.iter().chain(&settings.allowed_sites));
        let filter = RequestFilter { web_only: true, except_hosts, ..Default::default() };
        add(RuleAction::Block, UNKNOWN_PRIORITY, filter, tabs_of(session));
    }
    if settings.ask_unlisted && !settings.unreadable {
        let filter = RequestFilter { pattern: Some(LOOPBACK.into()), ..Default::default() };
        add(RuleAction::Allow, LOOPBACK_PRIORITY, filter, registry.sessions().flat_map(tabs_of).collect());
    }
    for (site, &rule) in &settings.site_rules {
        let bound =
            registry.sessions().filter(|it| rule == Rule::Blocked || !it.allowed_sites.contains(site));
        add(RuleAction::Block, SITE_PRIORITY, every_request_to(site), bound.flat_map(tabs_of).collect());
    }
    for session in registry.sessions() {
        let own = registry.leases_of(&session.id).filter(|lease| lease.terms.is_none());
        let own: Vec<_> = own.map(|lease| lease.tab).collect();
        for site in &session.refused_sites {
            add(RuleAction::Block, SITE_PRIORITY, every_request_to(site), own.clone());
        }
    }
    // Requests from outside any tab cannot be told apart by session, so only blocks apply.
    let blocked =
        settings.site_rules.iter().filter(|(_, rule)| **rule == Rule::Blocked).map(|(site, _)| site);
    if registry.leases().next().is_some() && !initiators.is_empty() {
        let (on_ports, whole): (Vec<_>, Vec<_>) = blocked.partition(|site| site.port_pattern().is_some());
        let whole = hosts(whole);
        let together =
            (!whole.is_empty()).then(|| RequestFilter { hosts: whole.clone(), ..Default::default() });
        for filter in together.into_iter().chain(on_ports.into_iter().map(every_request_to)) {
            let filter = RequestFilter {
                kinds: RequestKinds::AllButPages,
                initiators: initiators.into(),
                // The blocked site's own workers serve the person's tabs.
                except_initiators: whole.clone(),
                ..filter
            };
            add(RuleAction::Block, SITE_PRIORITY, filter, vec![NO_TAB]);
        }
    }
    rules.truncate(MAX_NETWORK_RULES);
    rules
}

fn hosts<'a>(sites: impl IntoIterator<Item = &'a Site>) -> Vec<String> {
    sites.into_iter().map(|site| site.host().into()).collect()
}

fn every_request_to(site: &Site) -> RequestFilter {
    RequestFilter {
        kinds: RequestKinds::All,
        pattern: site.port_pattern(),
        hosts: hosts([site]),
        ..Default::default()
    }
}
