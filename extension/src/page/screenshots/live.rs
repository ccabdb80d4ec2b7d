//! Keep live: a captured tab runs and draws however well it is hidden.

use lendtab_protocol::{Result, TabId};

use crate::browser::pictures;
use crate::runtime::clock::within;
use crate::state::{registry, tab_state};

/// How long a tab that the person has just lent may take to arrive.
const ARRIVAL_TIMEOUT_MS: u64 = 15_000;

/// Captures a leased tab, at the person's wish.
pub async fn start(tab: TabId) -> Result<()> {
    let arrived = registry::until(|registry| registry.lease(tab).filter(|it| !it.in_transit).map(drop));
    if within(ARRIVAL_TIMEOUT_MS, arrived).await.is_some() && tab_state::read(tab, |it| it.live) != Some(true)
    {
        pictures::start_stream(tab).await?;
        note_stream(tab);
    }
    Ok(())
}

pub fn stop(tab: TabId) {
    on_stream_ended(tab);
    pictures::stop_stream(tab);
}

pub fn on_stream_ended(tab: TabId) {
    tab_state::update(tab, |tab| tab.live = false);
}

/// Takes up the streams that an earlier worker began.
pub async fn resume() {
    pictures::streamed_tabs().await.unwrap_or_default().into_iter().for_each(note_stream);
}

/// A stream never outlives its lease.
fn note_stream(tab: TabId) {
    if tab_state::update(tab, |tab| tab.live = true).is_none() {
        stop(tab);
    }
}
