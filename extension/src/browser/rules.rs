//! Rules that the browser enforces for us. It applies changes in order, whether or not they are awaited.

use futures_util::TryFutureExt;
use futures_util::future::join_all;
use lendtab_core::access::{MAX_NETWORK_RULES, NetworkRule, RequestFilter, RequestKinds, RuleAction};
use lendtab_protocol::TabId;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::call::{call_or_own, run, send};
use super::capabilities::is_firefox;
use super::error::BrowserResult;

const RULES: [&str; 2] = ["declarativeNetRequest", "ownRules"];
const DOCUMENTS: &[&str] = &["main_frame", "sub_frame"];
const CONTENT: &[&str] = &[
    "stylesheet",
    "script",
    "image",
    "font",
    "object",
    "xmlhttprequest",
    "ping",
    "media",
    "websocket",
    "other",
];
const RARE: &[&str] = &["csp_report", "webtransport", "webbundle"];
/// Firefox's own names for what Chrome counts as a ping, an image or other content.
const FIREFOX_CONTENT: &[&str] =
    &["beacon", "imageset", "json", "object_subrequest", "speculative", "web_manifest", "xml_dtd", "xslt"];
const POPUP_SETTINGS: [&str; 2] = ["popups", "automaticDownloads"];

/// A place for one network rule.
#[derive(Debug, Clone, Copy)]
pub enum RuleSlot {
    KeyShield,
    Hooks(TabId),
    Overrides(TabId),
    NoCsp(TabId),
}

/// The site rules are numbered from 1, far below any id that Chrome gives a tab. Firefox counts its tabs from 1.
fn id_of(slot: RuleSlot) -> i32 {
    let base = if is_firefox() { 1 << 24 } else { 0 };
    match slot {
        RuleSlot::KeyShield => MAX_NETWORK_RULES as i32 + 1,
        RuleSlot::Hooks(tab) => base + tab,
        RuleSlot::Overrides(tab) => i32::MAX - tab,
        RuleSlot::NoCsp(tab) => tab ^ (1 << 28),
    }
}

pub fn set(slot: RuleSlot, rule: Option<NetworkRule>) -> impl Future<Output = BrowserResult<()>> {
    replace(vec![id_of(slot)], rule)
}

pub fn remove(slot: RuleSlot) {
    drop(set(slot, None));
}

pub fn set_site_rules(rules: Vec<NetworkRule>) -> impl Future<Output = BrowserResult<()>> {
    replace((1..=MAX_NETWORK_RULES as i32).collect(), rules)
}

/// Rules that are replaced together.
#[derive(Debug, Clone, Copy)]
pub enum RuleGroup {
    /// One for each session that has mocks.
    Mocks,
    Offline,
}

pub fn set_group(group: RuleGroup, rules: Vec<NetworkRule>) -> impl Future<Output = BrowserResult<()>> {
    let (first, count) = match group {
        RuleGroup::Offline => (100, 2),
        RuleGroup::Mocks => (200, 200),
    };
    replace((MAX_NETWORK_RULES as i32 + first..).take(count).collect(), rules)
}

pub async fn remove_all() -> BrowserResult<()> {
    #[derive(Deserialize)]
    struct InForce {
        id: i32,
    }
    let rules: Vec<InForce> = call_or_own(RULES, "getSessionRules", json!([])).await?;
    replace(rules.iter().map(|rule| rule.id).collect(), None).await
}

fn replace(
    ids: Vec<i32>,
    rules: impl IntoIterator<Item = NetworkRule>,
) -> impl Future<Output = BrowserResult<()>> {
    let rules = Vec::from_iter(ids.iter().zip(rules).map(|(&id, rule)| declarative(id, rule)));
    let change = json!([{ "removeRuleIds": ids, "addRules": rules }]);
    call_or_own::<IgnoredAny>(RULES, "updateSessionRules", change).map_ok(drop)
}

fn declarative(id: i32, NetworkRule { priority, action, tabs, filter }: NetworkRule) -> Value {
    let RequestFilter {
        kinds,
        web_only,
        pattern,
        hosts,
        except_hosts,
        initiators,
        except_initiators,
        except_under_csp,
    } = filter;
    let policies = ["content-security-policy", "content-security-policy-report-only"]
        .map(|header| json!({ "header": header, "values": ["*-src*", "*trusted-types*", "*sandbox*"] }));
    let (own, rare) = if is_firefox() { (FIREFOX_CONTENT, &RARE[..1]) } else { (&[][..], RARE) };
    let kinds = match kinds {
        RequestKinds::Documents => DOCUMENTS.into(),
        RequestKinds::Content => [DOCUMENTS, CONTENT, own].concat(),
        RequestKinds::All => [DOCUMENTS, CONTENT, own, rare].concat(),
        // What a rule means that names no types.
        RequestKinds::AllButPages => Vec::new(),
    };
    let condition = without_empty([
        ("tabIds", tabs.into()),
        ("resourceTypes", kinds.into()),
        ("urlFilter", web_only.then_some("|http").into()),
        ("regexFilter", pattern.into()),
        ("requestDomains", hosts.into()),
        ("excludedRequestDomains", except_hosts.into()),
        ("initiatorDomains", initiators.into()),
        ("excludedInitiatorDomains", except_initiators.into()),
        ("excludedResponseHeaders", except_under_csp.then(|| json!(policies)).into()),
    ]);
    let action = match action {
        RuleAction::Block => json!({ "type": "block" }),
        RuleAction::Allow => json!({ "type": "allow" }),
        RuleAction::Headers { request, timing } => {
            let change = |(name, value)| match value {
                Some::<String>(value) => json!({ "header": name, "operation": "set", "value": value }),
                None => json!({ "header": name, "operation": "remove" }),
            };
            without_empty([
                ("type", "modifyHeaders".into()),
                ("requestHeaders", request.into_iter().map(change).collect()),
                (
                    "responseHeaders",
                    json!([
                        { "header": "server-timing", "operation": "append", "value": timing },
                        // Chrome makes a link wait for a prerender that it will not start in a hidden tab.
                        { "header": "speculation-rules", "operation": "remove" },
                    ]),
                ),
            ])
        }
    };
    json!({ "id": id, "priority": priority, "condition": condition, "action": action })
}

/// Chrome refuses an empty list.
fn without_empty<const N: usize>(fields: [(&str, Value); N]) -> Value {
    fields
        .into_iter()
        .filter(|(_, it)| !it.is_null() && it.as_array().is_none_or(|it| !it.is_empty()))
        .collect()
}

/// Lets a site open popups and start downloads with no gesture, in the person's tabs too.
pub fn allow_popups(origin: &str) -> impl Future + use<> {
    let rule = json!([{ "primaryPattern": format!("{origin}/*"), "setting": "allow" }]);
    join_all(POPUP_SETTINGS.map(|setting| run(&format!("contentSettings.{setting}.set"), rule.clone())))
}

/// Chrome can only clear all of an extension's at once.
pub fn revoke_popups() {
    POPUP_SETTINGS.iter().for_each(|setting| send(&format!("contentSettings.{setting}.clear"), json!([{}])));
}
