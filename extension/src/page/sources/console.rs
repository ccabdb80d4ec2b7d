//! Keeping the positions in a tab's console true to the sources.

use lendtab_core::inspection::stacks::scripts_in;
use lendtab_protocol::TabId;
use lendtab_protocol::commands::ConsoleMessage;
use wasm_bindgen_futures::spawn_local;

use super::maps;
use crate::state::tab_state;

/// How long a result that only mentions an error waits for its place.
pub const TIMEOUT_MS: u64 = 3000;

/// Maps the entries that have come since the last time.
pub async fn catch_up(tab: TabId) {
    let Some((last, urls)) = tab_state::read(tab, |tab| {
        let fresh = tab.logs.console.after(tab.scripts.mapped_through);
        let urls: Vec<_> = fresh.flat_map(|it| scripts_in(&it.message, &tab.loading.url)).collect();
        (tab.logs.position().console, urls)
    }) else {
        return;
    };
    let maps = maps::remembered(tab, urls.iter().map(String::as_str)).await;
    tab_state::update(tab, |tab| {
        // Another call may have mapped some of them meanwhile.
        let first = tab.scripts.mapped_through + 1;
        tab.logs.console.amend(first..=last).for_each(|it| maps.apply(&mut it.message));
        tab.scripts.mapped_through = tab.scripts.mapped_through.max(last);
    });
}

/// Does so at once, in the background. By the time that anyone asks, the files may have been edited.
pub fn follow(tab: TabId) {
    if tab_state::update(tab, |tab| std::mem::replace(&mut tab.scripts.is_following, true)) != Some(false) {
        return;
    }
    spawn_local(async move {
        let is_behind = |tab: &mut tab_state::TabState| {
            tab.scripts.is_following = tab.scripts.mapped_through < tab.logs.position().console;
            tab.scripts.is_following
        };
        while tab_state::update(tab, is_behind) == Some(true) {
            catch_up(tab).await;
        }
    });
}

/// Maps messages that are not in the log.
pub async fn map(tab: TabId, messages: &mut [ConsoleMessage]) {
    let page_url = tab_state::url(tab).unwrap_or_default();
    let urls: Vec<_> = messages.iter().flat_map(|it| scripts_in(it, &page_url)).collect();
    let maps = maps::remembered(tab, urls.iter().map(String::as_str)).await;
    messages.iter_mut().for_each(|it| maps.apply(it));
}
