//! Telling a leased tab's documents whether to behave as if they were in front.

use std::collections::BTreeMap;

use lendtab_core::tab::operations::SEEM_IN_FRONT;
use lendtab_protocol::TabId;
use wasm_bindgen_futures::spawn_local;

use super::probe;
use crate::access::gate;
use crate::browser::scripts;
use crate::browser::tabs::frames;
use crate::runtime::watch;
use crate::state::{registry, tab_state};

fn seems_in_front(tab: TabId) -> Option<bool> {
    tab_state::read(tab, |known| gate::of_tab(tab, |gate| gate.seems_in_front(&known.loading.url)))
}

/// Tells one document, and again if the terms have changed meanwhile.
pub async fn tell_frame(tab: TabId, frame: i32) {
    let mut told = None;
    while let Some(wanted) = seems_in_front(tab).filter(|&wanted| told != Some(wanted))
        && let Some(session) = registry::holder(tab)
    {
        let message = SEEM_IN_FRONT.message(&wanted);
        if wanted {
            probe::tell(tab, frame, &session, &message).await;
        } else {
            // This only undoes, so it must reach a page that has just been closed to the session too.
            _ = scripts::run_probe(tab, frame, None, &session, &message).await;
        }
        told = Some(wanted);
    }
}

/// Tells all the frames of a tab when its lease begins, and whenever its terms change.
pub async fn follow_terms() {
    let mut told = BTreeMap::new();
    loop {
        let changed = || {
            let tabs = tab_state::read_all(|tabs| Vec::from_iter(tabs.keys().copied()));
            let wanted = BTreeMap::from_iter(tabs.into_iter().map(|tab| (tab, seems_in_front(tab))));
            (wanted != told).then_some(wanted)
        };
        let wanted = watch::until(changed).await;
        for (&tab, _) in wanted.iter().filter(|(tab, now)| told.get(*tab) != Some(*now)) {
            spawn_local(async move {
                for frame in frames::list(tab).await.unwrap_or_default() {
                    spawn_local(tell_frame(tab, frame.frame_id));
                }
            });
        }
        told = wanted;
    }
}
