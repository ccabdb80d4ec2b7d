//! Putting a tab's [`Overrides`] in force, and undoing them when its lease or the extension ends.

use std::collections::BTreeMap;

use futures_util::future::join_all;
use lendtab_core::tab::emulation::{Overrides, Resized, rule_id};
use lendtab_protocol::{Result, TabId, WindowId};
use serde::Deserialize;
use serde_json::json;
use wasm_bindgen_futures::spawn_local;

use crate::chrome::{self, tabs, windows};
use crate::clock::within;
use crate::{probe, state};

const FORMAT_VERSION: u32 = 1;
/// A frame that is slower still gets the word, but is not waited for.
const FRAME_TIMEOUT_MS: u64 = 2000;

pub fn of(tab: TabId) -> Overrides {
    state::read(|state| state.overrides.get(&tab).cloned().unwrap_or_default())
}

/// Changes a tab's overrides, for the documents that it has now and for those to come.
pub async fn change(tab: TabId, edit: impl FnOnce(&mut Overrides)) -> Result<()> {
    let (before, mut overrides) = (of(tab), of(tab));
    edit(&mut overrides);
    let rules = json!([{ "removeRuleIds": [rule_id(tab)], "addRules": Vec::from_iter(overrides.rule(tab)) }]);
    let left_behind = before.resized.filter(|_| overrides.resized.is_none());
    state::update(|state| match overrides == Overrides::default() {
        true => state.overrides.remove(&tab),
        false => state.overrides.insert(tab, overrides),
    });
    // Not `storage.session`: a window keeps its size when the extension is reloaded.
    let stored = state::read(|state| json!({ "version": FORMAT_VERSION, "tabs": state.overrides }));
    chrome::send("storage.local.set", json!([{ "overrides": stored }]));
    chrome::run("declarativeNetRequest.updateSessionRules", rules).await?;
    if let Some(resized) = left_behind {
        restore_window(resized).await;
    }
    let frames = tabs::frames(tab).await.unwrap_or_default();
    within(FRAME_TIMEOUT_MS, join_all(frames.iter().map(|frame| tell_frame(tab, frame.frame_id)))).await;
    Ok(())
}

/// Tells a document's hooks, which also starts the flow of its console messages.
pub async fn tell_frame(tab: TabId, frame: i32) {
    if let Some(session) = state::read(|state| Some(state.registry.lease(tab)?.session.clone())) {
        _ = probe::run(tab, frame, &session, "override", &of(tab).for_hooks().to_string()).await;
    }
}

/// How the window was before any of its tabs had a viewport set.
pub fn size_before(window: WindowId) -> Option<Resized> {
    state::read(|state| state.overrides.values().filter_map(|it| it.resized).find(|it| it.window == window))
}

async fn restore_window(Resized { window, width, height, maximized }: Resized) {
    if size_before(window).is_none() {
        let place = if maximized {
            json!({ "state": "maximized" })
        } else {
            json!({ "width": width, "height": height })
        };
        _ = windows::update(window, place).await;
    }
}

/// For a tab whose lease has ended.
pub fn undo(tab: TabId) {
    if state::read(|state| state.overrides.contains_key(&tab)) {
        spawn_local(async move { _ = change(tab, |overrides| *overrides = Overrides::default()).await });
    }
}

/// Takes up the overrides of an earlier worker, and undoes those whose leases are gone.
pub async fn resume() -> Result<()> {
    #[derive(Deserialize)]
    struct Stored {
        version: u32,
        tabs: BTreeMap<TabId, Overrides>,
    }
    let mut storage: BTreeMap<String, Stored> =
        chrome::call("storage.local.get", json!(["overrides"])).await?;
    let Some(stored) = storage.remove("overrides").filter(|it| it.version == FORMAT_VERSION) else {
        return Ok(());
    };
    let tabs: Vec<_> = stored.tabs.keys().copied().collect();
    state::update(|state| state.overrides = stored.tabs);
    tabs.into_iter().filter(|&tab| state::read(|state| state.registry.lease(tab).is_none())).for_each(undo);
    Ok(())
}
