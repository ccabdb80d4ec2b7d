//! Picking up after a stopped worker, a reloaded extension or a restarted browser.

use lendtab_core::session::stored_leases::{Place, StoredLeases};
use lendtab_protocol::Result;
use lendtab_protocol::commands::SessionsStopped;
use serde::Deserialize;
use serde_json::{Value, json};
use wasm_bindgen_futures::spawn_local;

use crate::chrome::{self, tabs, tabs::Tab};
use crate::{leases, loans, rescue, sessions, state};

/// Brings the stored leases in line with the browser, and finishes what an earlier worker left halfway.
pub async fn resume() -> Result<()> {
    let open = tabs::query(json!({})).await?;
    #[derive(Default, Deserialize)]
    struct Stored {
        ledger: StoredLeases,
    }
    let Stored { ledger } = chrome::call("storage.local.get", json!(["ledger"])).await.unwrap_or_default();
    let place = |tab: &Tab| Place { tab: tab.id, window: tab.window_id, group: tab.group().unwrap_or(-1) };
    let lost =
        ledger.lost_with_browser(&Vec::from_iter(open.iter().map(|tab| (place(tab), tab.url.as_str()))));
    state::update(|state| state.lost_tabs = lost);
    spawn_local(rescue::keep_rescuing());
    if state::read(|state| state.registry.sessions().next().is_none()) {
        _ = drop_network_rules().await;
        let places = Vec::from_iter(open.iter().map(place));
        state::update_registry(|registry| *registry = ledger.into_registry(&places));
    }
    for lease in state::read(|state| state.registry.leases().cloned().collect::<Vec<_>>()) {
        match open.iter().find(|tab| tab.id == lease.tab) {
            None => leases::lose(lease.tab, "was closed"),
            Some(_) if lease.in_transit => _ = loans::send_home(lease.tab).await,
            Some(tab) => leases::watch(tab).await,
        }
    }
    let stopping = state::read(|state| {
        Vec::from_iter(state.registry.sessions().filter(|it| it.stopping).map(|it| it.id.clone()))
    });
    for id in stopping {
        sessions::stop(&id, &mut SessionsStopped::default()).await;
    }
    spawn_local(keep_ledger());
    Ok(())
}

/// Each rule belongs to a lease. Chrome keeps them while the extension is switched off, though the leases end.
async fn drop_network_rules() -> Result<()> {
    let rules: Vec<Value> = chrome::call("declarativeNetRequest.getSessionRules", json!([])).await?;
    let ids = Vec::from_iter(rules.iter().map(|rule| &rule["id"]));
    chrome::run("declarativeNetRequest.updateSessionRules", json!([{ "removeRuleIds": ids }])).await
}

async fn keep_ledger() {
    let mut written = None;
    loop {
        let changed = |state: &state::State| {
            let url_of = |tab| Some(state.tabs.get(&tab)?.loading.url.clone());
            Some(StoredLeases::of(&state.registry, &state.lost_tabs, url_of))
                .filter(|now| written.as_ref() != Some(now))
        };
        let ledger = state::until(changed).await;
        chrome::send("storage.local.set", json!([{ "ledger": ledger }]));
        written = Some(ledger);
    }
}
