//! Keeping the browser's rules in step with the tabs that are offline.

use std::cell::Cell;

use lendtab_core::mocks::offline::{self, OpenTab};
use lendtab_protocol::{Result, TabId};
use wasm_bindgen_futures::spawn_local;

use crate::browser::rules::{self, RuleGroup};
use crate::browser::tabs::{self, TabFilter};
use crate::page::overrides;
use crate::state::{registry, tab_state};

thread_local! {
    /// A worker before this one may have left some.
    static MAY_HAVE_RULES: Cell<bool> = const { Cell::new(true) };
}

pub fn is_offline(tab: TabId) -> bool {
    registry::is_leased(tab) && overrides::of(tab).offline
}

/// Cuts one tab off or lets it go, ahead of any later word to its page, which may answer that with a request.
/// Workers are left online until the next [`update`].
pub fn switch(tab: TabId, wanted: bool) -> impl Future<Output = Result<()>> + use<> {
    let leased = registry::read(|registry| Vec::from_iter(registry.leases().map(|lease| lease.tab)));
    let open = |id| OpenTab { id, url: "", is_offline: if id == tab { wanted } else { is_offline(id) } };
    MAY_HAVE_RULES.set(true);
    let set =
        rules::set_group(RuleGroup::Offline, offline::rules(&Vec::from_iter(leased.into_iter().map(open))));
    async { Ok(set.await?) }
}

/// For a tab whose lease has ended.
pub fn release(tab: TabId) {
    if overrides::of(tab).offline {
        drop(switch(tab, false));
    }
    follow(tab);
}

/// Replaces the rules, and says whether the workers of `tab` stay online for the sake of another tab.
pub async fn update(tab: TabId) -> Result<bool> {
    MAY_HAVE_RULES.set(true);
    let listed = tabs::query(TabFilter::All).await?;
    let places = listed.iter().flat_map(|it| [(it.id, it.url.as_str()), (it.id, it.destination())]);
    let open: Vec<_> = places.map(|(id, url)| OpenTab { id, url, is_offline: is_offline(id) }).collect();
    let wanted = offline::rules(&open);
    MAY_HAVE_RULES.set(!wanted.is_empty());
    rules::set_group(RuleGroup::Offline, wanted).await?;
    Ok(is_offline(tab) && offline::shares_workers(&tab_state::url(tab).unwrap_or_default(), &open))
}

/// For when any tab moves or closes.
pub fn follow(tab: TabId) {
    if MAY_HAVE_RULES.get() {
        spawn_local(async move { _ = update(tab).await });
    }
}
