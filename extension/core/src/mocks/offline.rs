//! Cutting tabs off from the network.

use lendtab_protocol::TabId;

use crate::access::sites::Site;
use crate::access::{HEADER_PRIORITY, NO_TAB, NetworkRule, RequestFilter, RequestKinds, RuleAction};

/// Above every rule that allows.
const PRIORITY: u8 = HEADER_PRIORITY + 1;

/// An open tab of anyone's.
pub struct OpenTab<'a> {
    pub id: TabId,
    pub url: &'a str,
    pub is_offline: bool,
}

/// Whether a tab that is online may use the service or shared worker of the page at `url`. The browser's rules
/// know a worker only by its host, with any port or subdomain.
pub fn shares_workers(url: &str, tabs: &[OpenTab]) -> bool {
    let Some(site) = Site::of(url).map(Site::on_any_port) else { return false };
    tabs.iter().filter(|tab| !tab.is_offline).filter_map(|tab| Site::of(tab.url)).any(|it| site.covers(&it))
}

/// One rule for the tabs, and one for their workers, whose requests belong to no tab.
pub fn rules(tabs: &[OpenTab]) -> Vec<NetworkRule> {
    let block = |tabs, filter| NetworkRule { priority: PRIORITY, action: RuleAction::Block, tabs, filter };
    let offline = || tabs.iter().filter(|tab| tab.is_offline);
    let ids: Vec<_> = offline().map(|tab| tab.id).collect();
    let alone = offline().filter(|tab| !shares_workers(tab.url, tabs)).filter_map(|tab| Site::of(tab.url));
    let initiators: Vec<_> = alone.map(|site| site.host().to_owned()).collect();
    let for_tabs = (!ids.is_empty())
        .then(|| block(ids, RequestFilter { kinds: RequestKinds::All, ..Default::default() }));
    let for_workers = (!initiators.is_empty()).then(|| {
        block(
            vec![NO_TAB],
            RequestFilter { kinds: RequestKinds::AllButPages, initiators, ..Default::default() },
        )
    });
    for_tabs.into_iter().chain(for_workers).collect()
}
