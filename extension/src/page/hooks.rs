//! Getting the hooks into a leased tab's documents before their first script.
//!
//! Chrome registers scripts by URL, not by tab. So the script is registered for all while any lease lasts,
//! and leaves at once unless the response carries a header that a rule adds in leased tabs only.

use futures_util::future::join3;
use lendtab_core::access::NetworkRule;
use lendtab_protocol::TabId;

use crate::access::gate;
use crate::browser::rules::{self, RuleSlot};
use crate::browser::scripts;
use crate::state::registry;

/// Marks the tab's documents. `message` reaches their hooks, and must be a header token.
pub fn mark(tab: TabId, message: Option<&str>) -> impl Future<Output = ()> + use<> {
    // The entry's duration says whether the page is to seem in front from its first script on.
    let in_front = u8::from(gate::of_tab(tab, |gate| gate.always_seems_in_front()));
    let message = message.map(|message| format!(";desc={message}")).unwrap_or_default();
    let timing = format!("lendtab;dur={in_front}{message}");
    let marked = rules::set(RuleSlot::Hooks(tab), Some(NetworkRule::telling_hooks(vec![tab], timing)));
    let no_csp = rules::set(RuleSlot::NoCsp(tab), Some(NetworkRule::telling_of_no_csp(tab)));
    // Registering fails when another lease has done it already. Late hooks make up for any other failure.
    let done = join3(marked, no_csp, scripts::register_hooks());
    async { _ = done.await }
}

/// Once the future is done, no new request is marked. One that is under way stays so.
pub fn unmark(tab: TabId) -> impl Future<Output = ()> + use<> {
    let unmarked = rules::set(RuleSlot::Hooks(tab), None);
    rules::remove(RuleSlot::NoCsp(tab));
    if registry::read(|registry| registry.leases().next().is_none()) {
        scripts::unregister_hooks();
    }
    async { _ = unmarked.await }
}
