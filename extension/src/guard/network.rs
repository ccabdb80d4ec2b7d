//! Keeping the browser's network rules in step with the site rules and the leases.

use std::cell::Cell;

use lendtab_core::access::{MOST_NETWORK_RULES, network_rules};
use serde_json::json;
use wasm_bindgen_futures::spawn_local;

use crate::{chrome, host_link, state};

thread_local! {
    /// A worker before this one may have left some.
    static MAY_HAVE_RULES: Cell<bool> = const { Cell::new(true) };
}

/// Replaces the rules. Chrome applies changes in order, so they hold once any later change does.
pub fn update() -> impl Future<Output = ()> + use<> {
    let rules = state::read(|state| network_rules(&state.settings, &state.registry));
    let updated = (MAY_HAVE_RULES.replace(!rules.is_empty()) || !rules.is_empty()).then(|| {
        let change = json!([{ "removeRuleIds": Vec::from_iter(1..=MOST_NETWORK_RULES), "addRules": rules }]);
        chrome::run("declarativeNetRequest.updateSessionRules", change)
    });
    async {
        if let Some(updated) = updated
            && let Err(error) = updated.await
        {
            host_link::log(format!("applying the site rules: {}", error.message));
        }
    }
}

pub fn update_soon() {
    spawn_local(update());
}
