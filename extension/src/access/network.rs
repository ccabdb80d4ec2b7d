//! Keeping the browser's network rules in step with the site rules and the leases.

use std::cell::Cell;
use std::collections::BTreeSet;

use futures_util::future::OptionFuture;
use lendtab_core::access::network_rules;
use lendtab_core::access::sites::Site;
use lendtab_core::address::is_web_page;
use lendtab_protocol::TabId;
use wasm_bindgen_futures::spawn_local;

use crate::browser::{extension, rules};
use crate::runtime::watch;
use crate::state::{outbox, registry, tab_state};
use crate::user::settings;

/// For each tab.
const MAX_HOSTS: usize = 500;

thread_local! {
    /// A worker before this one may have left some.
    static MAY_HAVE_RULES: Cell<bool> = const { Cell::new(true) };
}

/// Replaces the rules. Chrome applies changes in order, so they hold once any later change does.
pub fn update() -> impl Future<Output = ()> + use<> {
    let own = Site::parse(&extension::url("")).map(|site| site.host().to_owned());
    let initiators: BTreeSet<_> =
        tab_state::read_all(|tabs| tabs.values().flat_map(|tab| tab.hosts.clone()).chain(own).collect());
    let initiators = Vec::from_iter(initiators);
    let wanted =
        settings::read(|settings| registry::read(|registry| network_rules(settings, registry, &initiators)));
    let updated = (MAY_HAVE_RULES.replace(!wanted.is_empty()) || !wanted.is_empty())
        .then(|| rules::set_site_rules(wanted));
    async {
        if let Some(updated) = updated
            && let Err(error) = updated.await
        {
            outbox::log(format!("applying the site rules: {error}"));
        }
    }
}

pub fn update_soon() {
    spawn_local(update());
}

pub async fn follow_settings() {
    loop {
        let applied = settings::revision();
        watch::until(|| (settings::revision() != applied).then_some(())).await;
        update_soon();
    }
}

/// Puts the workers of a document that a leased tab is loading under the blocks. They belong to no tab.
pub fn bind_workers_of(tab: TabId, url: &str) -> impl Future<Output = ()> + use<> {
    let host = Site::parse(url).filter(|_| is_web_page(url)).map(|site| site.host().to_owned());
    let has_room = |known: &BTreeSet<_>, host| known.len() < MAX_HOSTS && !known.contains(host);
    let is_new = host.as_ref().and_then(|host| tab_state::read(tab, |tab| has_room(&tab.hosts, host)));
    let updated = (is_new == Some(true)).then(|| {
        tab_state::update(tab, |tab| tab.hosts.extend(host));
        update()
    });
    async { _ = OptionFuture::from(updated).await }
}
