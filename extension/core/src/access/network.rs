//! Site rules as the browser's network layer enforces them, in leased tabs and no others.

use lendtab_protocol::TabId;
use serde_json::{Value, json};

use crate::registry::{Registry, Session};
use crate::settings::{MOST_RULES, Rule, Settings};
use crate::sites::Site;

/// The rules are numbered from 1, far below the tab ids by which other rules go.
pub const MOST_NETWORK_RULES: usize = MOST_RULES + 100;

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

/// Session rules for `declarativeNetRequest`.
pub fn network_rules(settings: &Settings, registry: &Registry) -> Vec<Value> {
    let tabs_of =
        |session: &Session| registry.leases_of(&session.id).map(|lease| lease.tab).collect::<Vec<_>>();
    let by_site = settings.site_rules.iter().map(|(site, &rule)| {
        let bound =
            registry.sessions().filter(|it| rule == Rule::Blocked || !it.allowed_sites.contains(site));
        let mut condition = site.network_condition();
        condition["resourceTypes"] = json!([&DOCUMENTS[..], &OTHER_REQUESTS].concat());
        (condition, bound.flat_map(tabs_of).collect::<Vec<TabId>>())
    });
    let unknown_sites = registry.sessions().filter(|_| settings.unreadable).map(|session| {
        let allowed: Vec<_> = session.allowed_sites.iter().map(Site::host).collect();
        let condition =
            json!({ "urlFilter": "|http", "excludedRequestDomains": allowed, "resourceTypes": DOCUMENTS });
        (condition, tabs_of(session))
    });
    let wanted = by_site.chain(unknown_sites).filter(|(_, tabs)| !tabs.is_empty());
    let rule = |(id, (mut condition, tabs)): (usize, (Value, Vec<TabId>))| {
        condition["tabIds"] = tabs.into();
        json!({ "id": id, "condition": condition, "action": { "type": "block" } })
    };
    (1..=MOST_NETWORK_RULES).zip(wanted).map(rule).collect()
}
