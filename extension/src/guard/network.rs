//! Keeping the browser's network rules in step with the site rules and the leases.

use std::cell::Cell;
use std::collections::BTreeSet;

use futures_util::future::OptionFuture;
use lendtab_core::access::sites::Site;
use lendtab_core::access::{MAX_NETWORK_RULES, network_rules};
use lendtab_core::address::is_web_page;
use lendtab_protocol::TabId;
use serde_json::json;
use wasm_bindgen_futures::spawn_local;

use crate::{chrome, host_link, state};

/// For each tab.
const MAX_HOSTS: usize = 500;

thread_local! {
    /// A worker before this one may have left some.
    static MAY_HAVE_RULES: Cell<bool> = const { Cell::new(true) };
}

/// Replaces the rules. Chrome applies changes in order, so they hold once any later change does.
pub fn update() -> impl Future<Output = ()> + use<> {
    let rules = state::read(|state| {
        let own = Site::parse(&chrome::extension_url("")).map(|site| site.host().to_owned());
        let initiators: BTreeSet<_> =
            state.tabs.values().flat_map(|tab| tab.hosts.clone()).chain(own).collect();
        network_rules(&state.settings, &state.registry, &Vec::from_iter(initiators))
    });
    let updated = (MAY_HAVE_RULES.replace(!rules.is_empty()) || !rules.is_empty()).then(|| {
        let change = json!([{ "removeRuleIds": Vec::from_iter(1..=MAX_NETWORK_RULES), "addRules": rules }]);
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

/// Puts the workers of a document that a leased tab is loading under the blocks. They belong to no tab.
pub fn bind_workers_of(tab: TabId, url: &str) -> impl Future<Output = ()> + use<> {
    let host = Site::parse(url).filter(|_| is_web_page(url)).map(|site| site.host().to_owned());
    let is_new = state::read(|state| {
        let known = &state.tabs.get(&tab)?.hosts;
        Some(known.len() < MAX_HOSTS && !known.contains(host.as_ref()?))
    });
    let updated = (is_new == Some(true)).then(|| {
        state::update_tab(tab, |tab| tab.hosts.extend(host));
        update()
    });
    async { _ = OptionFuture::from(updated).await }
}
