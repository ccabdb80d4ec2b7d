//! Keeping track of which refs a session's results have shown, and as what.

use lendtab_core::secrets::rewrite;
use lendtab_protocol::RefId;
use lendtab_protocol::wire::Outcome;

use crate::state::call::CallContext;
use crate::state::{registry, tab_state};

/// The agent has read all of a session's results.
pub fn catch_up(session: &str) {
    for tab in registry::tabs_of(session) {
        tab_state::update(tab, |tab| {
            tab.shown.seen.catch_up();
            tab.shown.sightings.catch_up();
        });
    }
}

/// A batch goes on to its next step, and may never print the views so far.
pub fn run_ahead(session: &str) {
    for tab in registry::tabs_of(session) {
        tab_state::update(tab, |tab| tab.shown.sightings.forget_unread());
    }
}

/// Whichever command wrote it, what goes to the agent is what it has been shown. The outcome is left as it is.
pub fn note_outcome(call: &CallContext, outcome: &mut Outcome) {
    let named =
        |key| -> Option<RefId> { outcome.as_ref().ok()?.result.get(key)?.as_str()?.get(1..)?.parse().ok() };
    // `inspect` and a replay's search give one element's ref in a field.
    let (found, used) = (named("ref").or(named("reference")), named("used_ref"));
    let tabs = registry::tabs_of(call.named_session());
    rewrite(outcome, &|text| {
        for &tab in tabs.iter().filter(|_| text.contains("@e")) {
            tab_state::update(tab, |tab| tab.shown.note_output(text));
        }
    });
    for &tab in tabs.iter().filter(|_| found.or(used).is_some()) {
        tab_state::update(tab, |tab| {
            found.inspect(|&reference| tab.shown.seen.choose(reference));
            used.inspect(|&reference| tab.shown.seen.trust(reference));
        });
    }
}
