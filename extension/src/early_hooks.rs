//! Getting the hooks into a leased tab's documents before their first script.
//!
//! Chrome registers scripts by URL, not by tab. So the script is registered for all while any lease lasts,
//! and leaves at once unless the response carries a header that a rule adds in leased tabs only.

use futures_util::future::join;
use lendtab_core::access::HEADER_PRIORITY;
use lendtab_protocol::TabId;
use serde_json::json;

use crate::{chrome, state};

const SCRIPT_ID: &str = "hooks";

/// Marks the tab's documents. `message` reaches their hooks, and must be a header token.
pub fn mark(tab: TabId, message: Option<&str>) -> impl Future<Output = ()> + use<> {
    let value = message.map_or("lendtab".into(), |message| format!("lendtab;desc={message}"));
    let rule = json!({
        "id": tab,
        "priority": HEADER_PRIORITY,
        "condition": { "tabIds": [tab], "resourceTypes": ["main_frame", "sub_frame"] },
        "action": {
            "type": "modifyHeaders",
            "responseHeaders": [{ "header": "Server-Timing", "operation": "append", "value": value }],
        },
    });
    let script = json!({
        "id": SCRIPT_ID,
        "js": ["hooks.js"],
        "matches": ["http://*/*", "https://*/*"],
        "allFrames": true,
        "runAt": "document_start",
        "world": "MAIN",
        "persistAcrossSessions": false,
    });
    let rules = json!([{ "removeRuleIds": [tab], "addRules": [rule] }]);
    // Registering fails when another lease has done it already. Late hooks make up for any other failure.
    let done = join(
        chrome::run("declarativeNetRequest.updateSessionRules", rules),
        chrome::run("scripting.registerContentScripts", json!([[script]])),
    );
    async { _ = done.await }
}

pub fn unmark(tab: TabId) {
    chrome::send("declarativeNetRequest.updateSessionRules", json!([{ "removeRuleIds": [tab] }]));
    if state::read(|state| state.registry.leases().next().is_none()) {
        chrome::send("scripting.unregisterContentScripts", json!([{ "ids": [SCRIPT_ID] }]));
    }
}
