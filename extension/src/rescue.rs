//! Bringing back borrowed tabs that went down with the Agent Window, or with the whole browser.

use lendtab_core::address::BLANK;
use lendtab_core::session::return_place::{Group, ReturnPlace};
use lendtab_core::session::stored_leases::LostTab;
use lendtab_protocol::{Result, TabId};
use serde::Deserialize;
use serde_json::json;

use crate::chrome::tabs::{self, Tab};
use crate::chrome::{self, windows};
use crate::{clock, feed, foreground, host_link, loans, state};

/// Chrome lists a closed window a moment after its tabs have gone, and restores a session window by window.
const ATTEMPTS: u32 = 20;
const POLL_MS: u64 = 100;

pub async fn keep_rescuing() {
    loop {
        state::until(|state| (!state.lost_tabs.is_empty()).then_some(())).await;
        // With no window left the browser is quitting, and opening one would stop that.
        loop {
            clock::sleep(POLL_MS).await;
            if !tabs::query(json!({ "windowType": "normal" })).await.unwrap_or_default().is_empty() {
                break;
            }
        }
        let mut lost = state::read(|state| state.lost_tabs.clone());
        lost.sort_by_key(|tab| tab.home.index);
        for tab in &lost {
            host_link::log(format!(
                "bringing back a lent tab; the browser has ended since: {}",
                tab.outlived_browser
            ));
            match tab.outlived_browser {
                true => _ = after_restart(tab).await,
                false => tell(after_closing(tab).await.is_ok()),
            }
        }
        state::update(|state| _ = state.lost_tabs.drain(..lost.len()));
    }
}

fn tell(is_back: bool) {
    let message = match is_back {
        true => "You closed a window that held a tab you had lent. The tab is back in its place.",
        false => "You closed a window that held a tab you had lent. Find it under History, Recently closed.",
    };
    feed::tell("", message);
    let notification =
        json!({ "type": "basic", "iconUrl": "icon-128.png", "title": "Lendtab", "message": message });
    chrome::send("notifications.create", json!(["rescue", notification]));
}

async fn after_closing(LostTab { url, home, .. }: &LostTab) -> Result<()> {
    let Some(closed) = poll(async || recently_closed(url).await).await else {
        // Without its history, the page is still better than nothing.
        return loans::restore(create(url).await?, home).await.map(drop);
    };
    #[derive(Deserialize)]
    struct Restored {
        tab: Option<Tab>,
        window: Option<windows::Window>,
    }
    let before = tabs::query(json!({})).await?;
    foreground::before_taking().await;
    let restored: Restored = chrome::call("sessions.restore", json!([closed])).await?;
    let tab = restored.tab.or_else(|| restored.window?.tabs.into_iter().next()).unwrap_or_default();
    // Chrome focuses the window that it makes for the tab, and opens the tab's whole group there again.
    if before.iter().all(|old| old.window_id != tab.window_id) && foreground::gains_focus(tab.window_id).await
    {
        foreground::give_back(tab.window_id).await;
    }
    let is_spare = |other: &Tab| before.iter().all(|old| old.id != other.id);
    let spare = others_in_group(&tab).await.into_iter().filter(is_spare);
    let placed = loans::restore(tab.id, home).await;
    close(spare).await;
    placed.map(drop)
}

/// With session restore, the tab is there but in what was the Agent Window. Without, only pinned tabs come back.
async fn after_restart(LostTab { url, home, mark, .. }: &LostTab) -> Result<()> {
    let is_it = |tab: &Tab| tab.pending_url.as_ref().unwrap_or(&tab.url) == url;
    let restored = poll(async || {
        let groups: Vec<Group> = chrome::call("tabGroups.query", json!([{}])).await.ok()?;
        let group = groups.into_iter().find(|group| group.title == *mark)?;
        tabs::query(json!({ "groupId": group.id })).await.ok()?.into_iter().find(is_it)
    });
    let (restored, open) = (restored.await, tabs::query(json!({ "windowType": "normal" })).await?);
    let is_elsewhere = |tab: &&Tab| restored.as_ref().is_none_or(|it| it.window_id != tab.window_id);
    let window = open.iter().find(is_elsewhere).or(open.first()).map_or(home.window, |tab| tab.window_id);
    let home = ReturnPlace { window, active: false, split_with: None, ..home.clone() };
    let is_home = home.pinned && open.iter().any(|tab| tab.pinned && is_it(tab));
    match restored {
        Some(tab) => {
            let blank = others_in_group(&tab).await.into_iter().filter(|other| other.url == BLANK);
            // Chrome saves its session and its groups at different times, and may restore the tab from both.
            if is_home {
                close(blank.chain([tab])).await;
            } else {
                loans::restore(tab.id, &home).await?;
                close(blank).await;
            }
        }
        None if home.pinned && !is_home => _ = loans::restore(create(url).await?, &home).await?,
        None => {}
    }
    Ok(())
}

async fn poll<T>(look: impl AsyncFn() -> Option<T>) -> Option<T> {
    for _ in 0..ATTEMPTS {
        if let Some(found) = look().await {
            return Some(found);
        }
        clock::sleep(POLL_MS).await;
    }
    None
}

async fn create(url: &str) -> Result<TabId> {
    chrome::call::<Tab>("tabs.create", json!([{ "url": url, "active": false }])).await.map(|tab| tab.id)
}

async fn others_in_group(tab: &Tab) -> Vec<Tab> {
    let Some(group) = tab.group() else { return Vec::new() };
    let members = tabs::query(json!({ "groupId": group })).await.unwrap_or_default();
    members.into_iter().filter(|other| other.id != tab.id).collect()
}

async fn close(spare: impl Iterator<Item = Tab>) {
    for tab in spare {
        // A group that closes with its tab would stay among the person's saved groups.
        _ = tabs::ungroup(tab.id).await;
        _ = tabs::remove(tab.id).await;
    }
}

/// The id by which the latest closed tab at `url` can be reopened, with its history and form text.
async fn recently_closed(url: &str) -> Option<String> {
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
        session_id: Option<String>,
        url: Option<String>,
    }
    let recent: Vec<Closed> = chrome::call("sessions.getRecentlyClosed", json!([{}])).await.ok()?;
    // A window comes first: the spare copies that an earlier rescue has closed are listed as tabs.
    let (windows, tabs): (Vec<_>, Vec<_>) = recent.into_iter().map(|it| (it.window, it.tab)).unzip();
    let latest = windows.into_iter().flatten().take(1).flat_map(|window| window.tabs);
    latest.chain(tabs.into_iter().flatten()).find(|tab| tab.url.as_deref() == Some(url))?.session_id
}
