//! Picking up after a stopped worker, a reloaded extension or a closed Agent Window.

use lendtab_core::home::Home;
use lendtab_core::ledger::{Ledger, Place};
use lendtab_protocol::commands::SessionsStopped;
use lendtab_protocol::{Result, TabId};
use serde::Deserialize;
use serde_json::{Value, json};
use wasm_bindgen_futures::spawn_local;

use crate::chrome::{self, tabs};
use crate::{clock, feed, leases, loans, sessions, state};

/// Chrome lists a closed window a moment after its tabs have gone.
const LISTING_ATTEMPTS: u32 = 20;

/// Brings the stored leases in line with the browser, and finishes what an earlier worker left halfway.
pub async fn resume() -> Result<()> {
    let open = tabs::query(json!({})).await?;
    if state::read(|state| state.registry.sessions().next().is_none()) {
        _ = drop_network_rules().await;
        #[derive(Default, Deserialize)]
        struct Stored {
            ledger: Ledger,
        }
        let Stored { ledger } =
            chrome::call("storage.local.get", json!(["ledger"])).await.unwrap_or_default();
        let places = open
            .iter()
            .filter_map(|tab| Some(Place { tab: tab.id, window: tab.window_id, group: tab.group()? }));
        state::update_registry(|registry| *registry = ledger.into_registry(&places.collect::<Vec<_>>()));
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
            Some(Ledger::of(&state.registry)).filter(|now| written.as_ref() != Some(now))
        };
        let ledger = state::until(changed).await;
        chrome::send("storage.local.set", json!([{ "ledger": ledger }]));
        written = Some(ledger);
    }
}

/// Brings back a borrowed tab that went down with the Agent Window, and says so.
pub async fn rescue(url: String, home: Home) {
    let reopened = match reopen(&url).await {
        Some(tab) => Ok(tab),
        // Without its history, the page is still better than nothing.
        None => chrome::call::<tabs::Tab>("tabs.create", json!([{ "url": url, "active": false }]))
            .await
            .map(|tab| tab.id),
    };
    let message = match async { loans::restore(reopened?, &home).await }.await {
        Ok(_) => "You closed a window that held a tab you had lent. The tab is back in its place.",
        Err(_) => "You closed a window that held a tab you had lent. Find it under History, Recently closed.",
    };
    feed::tell("", message);
    let notification =
        json!({ "type": "basic", "iconUrl": "icon-128.png", "title": "Lendtab", "message": message });
    chrome::send("notifications.create", json!(["rescue", notification]));
}

/// Reopens the latest closed tab at `url` with its history and form text.
async fn reopen(url: &str) -> Option<TabId> {
    #[derive(Deserialize)]
    struct Closed {
        tab: Option<ClosedTab>,
        window: Option<ClosedWindow>,
    }
    #[derive(Deserialize)]
    struct ClosedWindow {
        tabs: Vec<ClosedTab>,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct ClosedTab {
        id: Option<TabId>,
        session_id: Option<String>,
        url: Option<String>,
    }
    let find = |closed: Closed| {
        let mut tabs = closed.tab.into_iter().chain(closed.window.into_iter().flat_map(|window| window.tabs));
        tabs.find(|tab| tab.url.as_deref() == Some(url))
    };
    for _ in 0..LISTING_ATTEMPTS {
        clock::sleep(100).await;
        let recent: Vec<Closed> =
            chrome::call("sessions.getRecentlyClosed", json!([{ "maxResults": 5 }])).await.ok()?;
        if let Some(tab) = recent.into_iter().find_map(find) {
            let restored: Closed = chrome::call("sessions.restore", json!([tab.session_id?])).await.ok()?;
            return restored.tab.or_else(|| restored.window?.tabs.into_iter().next())?.id;
        }
    }
    None
}
