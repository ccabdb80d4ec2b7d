//! Documents that are asked for during a lease and arrive after it. They carry its mark, so the hooks start in them.

use std::cell::RefCell;
use std::collections::BTreeSet;

use lendtab_core::tab::load_failures::LoadError;
use lendtab_core::tab::loading::LoadEvent;
use lendtab_core::tab::operations::TOP_FRAME;
use lendtab_protocol::TabId;
use wasm_bindgen_futures::spawn_local;

use crate::browser::scripts;
use crate::state::registry;

thread_local! {
    /// By tab and frame.
    static AWAITED: RefCell<BTreeSet<(TabId, i32)>> = RefCell::default();
    /// The tabs whose lease has ended, and whose requests the browser may still mark.
    static STILL_MARKED: RefCell<BTreeSet<TabId>> = RefCell::default();
}

/// Awaits the documents of `frames`, and any that the tab asks for until `unmarked` is done.
pub fn expect(tab: TabId, frames: Vec<i32>, unmarked: impl Future<Output = ()> + 'static) {
    AWAITED.with_borrow_mut(|awaited| awaited.extend(frames.into_iter().map(|frame| (tab, frame))));
    STILL_MARKED.with_borrow_mut(|tabs| tabs.insert(tab));
    spawn_local(async move {
        unmarked.await;
        STILL_MARKED.with_borrow_mut(|tabs| tabs.remove(&tab));
    });
}

/// Withdraws the hooks from an awaited document. No other page of the person's is touched.
pub fn on_load(tab: TabId, frame: i32, event: &LoadEvent) {
    let stop_awaiting = || AWAITED.with_borrow_mut(|awaited| awaited.remove(&(tab, frame)));
    match event {
        LoadEvent::Started { .. } if STILL_MARKED.with_borrow(|tabs| tabs.contains(&tab)) => {
            AWAITED.with_borrow_mut(|awaited| awaited.insert((tab, frame)));
        }
        LoadEvent::Committed { .. } => {
            if stop_awaiting() && !registry::is_leased(tab) {
                spawn_local(scripts::withdraw_probe(tab, frame));
            }
            if frame == TOP_FRAME {
                forget(tab);
            }
        }
        // An aborted navigation may have been replaced by the one that is awaited.
        LoadEvent::Failed { error, .. } if *error != LoadError::Aborted => _ = stop_awaiting(),
        LoadEvent::Stopped => _ = stop_awaiting(),
        _ => {}
    }
}

pub fn forget(tab: TabId) {
    AWAITED.with_borrow_mut(|awaited| awaited.retain(|(other, _)| *other != tab));
}
