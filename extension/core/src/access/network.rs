//! Site rules as the browser's network layer enforces them, in leased tabs and for their pages' workers.

use lendtab_protocol::TabId;
use serde_json::{Value, json};

use crate::access::sites::Site;
use crate::session::registry::{Registry, Session};
use crate::user::settings::{MAX_RULES, Rule, Settings};

/// The rules are numbered from 1, far below the tab ids by which other rules go.
pub const MAX_NETWORK_RULES: usize = MAX_RULES + 400;

const UNKNOWN_PRIORITY: u8 = 1;
const LOOPBACK_PRIORITY: u8 = 2;
const SITE_PRIORITY: u8 = 3;
/// A rule that allows a request also switches off every header rule below it.
pub const HEADER_PRIORITY: u8 = 4;

/// A list of domains cannot name a range of addresses.
const LOOPBACK: &str = r"^https?://([^/]*@)?(127(\.\d+){3}|\[::1\]|([^/]*\.)?localhost)(:\d+)?/";

const NO_TAB: TabId = -1;

const DOCUMENTS: [&str; 2] = ["main_frame", "sub_frame"];
const OTHER_REQUESTS: [&str; 13] = [
    "stylesheet",
    "script",
    "image",
    "font",
    "object",
    "xmlhttprequest",
    "ping",
    "csp_report",
    "media",
    "websocket",
    "webtransport",
    "webbundle",
    "other",
];

/// Session rules for `declarativeNetRequest`. `initiators` are the hosts whose requests from outside any tab
/// are bound too: the extension's own, and those of leased pages, for their shared and service workers.
pub fn network_rules(settings: &Settings, registry: &Registry, initiators: &[String]) -> Vec<Value> {
    let tabs_of = |session: &Session| Vec::from_iter(registry.leases_of(&session.id).map(|lease| lease.tab));
    let mut rules = Vec::new();
    let mut add = |action: &str, priority: u8, mut condition: Value, tabs: Vec<TabId>| {
        if !tabs.is_empty() {
            condition["tabIds"] = tabs.into();
            let id = rules.len() + 1;
            rules.push(json!({ "id": id, "priority": priority, "condition": condition, "action": { "type": action } }));
        }
    };
    for session in registry.sessions().filter(|_| settings.unreadable || settings.ask_unlisted) {
        let allowed: Vec<_> =
            session.allowed_sites.iter().chain(&settings.allowed_sites).map(Site::host).collect();
        let condition =
            json!({ "urlFilter": "|http", "excludedRequestDomains": allowed, "resourceTypes": DOCUMENTS });
        add("block", UNKNOWN_PRIORITY, condition, tabs_of(session));
    }
    if settings.ask_unlisted && !settings.unreadable {
        let condition = json!({ "regexFilter": LOOPBACK, "resourceTypes": DOCUMENTS });
        add("allow", LOOPBACK_PRIORITY, condition, registry.sessions().flat_map(tabs_of).collect());
    }
    for (site, &rule) in &settings.site_rules {
        let bound =
            registry.sessions().filter(|it| rule == Rule::Blocked || !it.allowed_sites.contains(site));
        add("block", SITE_PRIORITY, every_request_to(site), bound.flat_map(tabs_of).collect());
    }
    for session in registry.sessions() {
        let own = registry.leases_of(&session.id).filter(|lease| lease.terms.is_none());
        let own: Vec<_> = own.map(|lease| lease.tab).collect();
        for site in &session.refused_sites {
            add("block", SITE_PRIORITY, every_request_to(site), own.clone());
        }
    }
    // Requests from outside any tab cannot be told apart by session, so only blocks apply.
    let blocked =
        settings.site_rules.iter().filter(|(_, rule)| **rule == Rule::Blocked).map(|(site, _)| site);
    if registry.leases().next().is_some() && !initiators.is_empty() {
        let (on_ports, whole): (Vec<_>, Vec<_>) = blocked.partition(|site| site.has_port());
        let hosts = Vec::from_iter(whole.into_iter().map(Site::host));
        let together = (!hosts.is_empty()).then(|| json!({ "requestDomains": hosts }));
        for mut condition in together.into_iter().chain(on_ports.into_iter().map(Site::network_condition)) {
            condition["initiatorDomains"] = json!(initiators);
            // The blocked site's own workers serve the person's tabs.
            condition["excludedInitiatorDomains"] = json!(hosts);
            add("block", SITE_PRIORITY, condition, vec![NO_TAB]);
        }
    }
    rules.truncate(MAX_NETWORK_RULES);
    rules
}

fn every_request_to(site: &Site) -> Value {
    let mut condition = site.network_condition();
    condition["resourceTypes"] = json!([&DOCUMENTS[..], &OTHER_REQUESTS].concat());
    condition
}
