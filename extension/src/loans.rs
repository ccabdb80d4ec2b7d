//! Moving a lent tab to the Agent Window, and back to exactly where it was.

use lendtab_core::session::return_place::{Group, ReturnPlace};
use lendtab_core::user::settings::Grant;
use lendtab_protocol::commands::TabReturned;
use lendtab_protocol::{Error, Reason, Result, TabId, WindowId};
use serde_json::json;

use crate::chrome::tabs::{self, Tab};
use crate::chrome::{self, windows};
use crate::{agent_window, attention, clock, feed, leases, receipts, state};

/// Stands in for a window's only tab, since Chrome closes an empty window.
const PLACEHOLDER: &str = "placeholder.html";

/// A move that takes longer holds up no other.
const MOVE_TIMEOUT_MS: u64 = 10_000;

/// Tabs move one at a time, since each move changes the places of the others.
struct Moving;

impl Moving {
    async fn begin() -> Self {
        // Checked and claimed in one poll, so two that wake together cannot both pass.
        clock::within(MOVE_TIMEOUT_MS, state::until(|state| (state.tabs_moving == 0).then_some(()))).await;
        state::update(|state| state.tabs_moving += 1);
        Self
    }
}

impl Drop for Moving {
    fn drop(&mut self) {
        state::update(|state| state.tabs_moving -= 1);
    }
}

/// Takes a tab that the person has just allowed. If any step fails, the tab goes back.
pub async fn take(session: String, tab: Tab, window: WindowId, grant: Grant) -> Result<()> {
    let moving = Moving::begin().await;
    // Its place may have changed meanwhile. The URL stays the one that was allowed.
    let (allowed_url, mut tab) = (tab.url, tabs::get(tab.id).await?);
    tab.url = allowed_url;
    let group = match tab.group() {
        Some(id) => Some(chrome::call::<Group>("tabGroups.get", json!([id])).await?),
        None => None,
    };
    let Tab { window_id, index, pinned, active, auto_discardable, .. } = tab;
    let shares_split = |other: &Tab| {
        other.id != tab.id && tab.split_view().is_some() && other.split_view() == tab.split_view()
    };
    let split_with =
        tabs::query(json!({ "windowId": window_id })).await?.into_iter().find(shares_split).map(|it| it.id);
    let home = ReturnPlace { window: window_id, index, pinned, active, auto_discardable, group, split_with };
    state::update_registry(|registry| registry.begin_loan(&session, tab.id, home))?;
    state::update_with_settings(|registry, settings| registry.lend(settings, tab.id, &tab.url, grant));
    let moved = move_in(&session, &tab, window, moving).await;
    if moved.is_err() {
        _ = send_home(tab.id).await;
    }
    moved
}

async fn move_in(session: &str, tab: &Tab, window: WindowId, moving: Moving) -> Result<()> {
    if tabs::query(json!({ "windowId": tab.window_id })).await?.len() == 1 {
        tabs::create(tab.window_id, &chrome::extension_url(PLACEHOLDER), None).await?;
    }
    tabs::move_to(tab.id, window, None).await?;
    drop(moving);
    agent_window::mark(session, tab.id, window).await?;
    let arrived = tabs::get(tab.id).await?;
    state::update_registry(|registry| registry.arrive(tab.id));
    receipts::enter(session, |account| account.borrowed(tab.id));
    leases::watch(&arrived).await;
    Ok(())
}

/// Returns a borrowed tab. The lease ends whether or not the move works.
pub async fn send_home(tab: TabId) -> Result<TabReturned> {
    let home = state::update_registry(|registry| registry.begin_return(tab));
    let home =
        home.ok_or_else(|| Error::new(Reason::TabNotBorrowed, format!("tab {tab} is not borrowed")))?;
    let _moving = Moving::begin().await;
    // Tabs that went home meanwhile have changed its index.
    let home = state::update_registry(|registry| registry.begin_return(tab)).unwrap_or(home);
    let restored = restore(tab, &home).await;
    if let Some(session) = state::read(|state| Some(state.registry.lease(tab)?.session.clone())) {
        receipts::enter(&session, |account| match restored {
            Ok(_) => account.returned(tab),
            Err(_) => account.loan_ended(tab, "could not be put back"),
        });
    }
    leases::release(tab);
    let now = restored.map_err(|cause| {
        Error::new(Reason::CleanupFailed, format!("tab {tab} could not be put back: {}", cause.message))
    })?;
    let fallback = now.window_id != home.window;
    Ok(TabReturned {
        tab_id: tab,
        returned_to_window_id: now.window_id,
        returned_to_index: now.index,
        fallback,
    })
}

/// Returns a tab that its session did not ask to return. `how` finishes the sentence "tab N …".
pub async fn end(tab: TabId, how: &str) -> Result<TabReturned> {
    leases::note_loss(tab, how);
    send_home(tab).await
}

/// [`end`], for each of a session's loans.
pub async fn end_all(session: &str, how: &str) {
    let next = |state: &state::State| {
        let mut loans = state.registry.leases_of(session).filter(|lease| lease.home.is_some());
        loans.next_back().map_or(Some(None), |lease| (!lease.in_transit).then_some(Some(lease.tab)))
    };
    while let Some(tab) = state::until(next).await {
        _ = end(tab, how).await;
    }
}

/// Puts a tab where `home` says.
pub async fn restore(tab: TabId, home: &ReturnPlace) -> Result<Tab> {
    tabs::ungroup(tab).await?;
    let window = move_out(tab, home.window).await?;
    tabs::update(tab, json!({ "pinned": home.pinned })).await?;
    // Across windows Chrome refuses an index inside a group; within one it lets the tab join.
    let index = (window.id == home.window).then_some(home.index);
    let placed = tabs::move_to(tab, window.id, index).await?;
    match &home.group {
        Some(group) if placed.group() != Some(group.id) => rejoin(tab, group, window.id, index).await?,
        None if placed.group().is_some() => tabs::ungroup(tab).await?,
        _ => {}
    }
    if let Some(partner) = home.split_with
        && rejoin_split(tab, partner).await.is_err()
    {
        feed::tell("", "A tab is back, but its split view could not be restored");
    }
    // Showing it again must not take the keyboard from a tab that the person is using.
    if home.active && !window.focused && !is_reading_request(window.id).await {
        tabs::update(tab, json!({ "active": true })).await?;
    }
    remove_placeholder(window.id).await?;
    tabs::get(tab).await
}

/// Only beside its other half: making a split would move a tab that the person has put elsewhere.
async fn rejoin_split(tab: TabId, partner: TabId) -> Result<()> {
    if state::read(|state| state.registry.lease(partner).is_some()) {
        return Ok(());
    }
    let mut halves = [tabs::get(tab).await?, tabs::get(partner).await?];
    halves.sort_by_key(|half| half.index);
    match halves {
        [left, right] if left.window_id == right.window_id && left.index + 1 == right.index => {
            tabs::split(left.id, right.id).await
        }
        _ => Err(Error::new(Reason::CleanupFailed, "the other half has moved")),
    }
}

async fn is_reading_request(window: WindowId) -> bool {
    state::read(|state| state.consent.pending().next().is_some()) && attention::popup_is_open_in(window).await
}

/// Closes the page that kept a window open, unless it is all that keeps it open for another loan.
pub async fn remove_placeholder(window: WindowId) -> Result<()> {
    let open = tabs::query(json!({ "windowId": window })).await?;
    let awaited = state::read(|state| {
        state.registry.leases().any(|it| it.home.as_ref().is_some_and(|home| home.window == window))
    });
    let placeholder = chrome::extension_url(PLACEHOLDER);
    for tab in open.iter().filter(|tab| *tab.pending_url.as_ref().unwrap_or(&tab.url) == placeholder) {
        if open.len() > 1 || !awaited {
            tabs::remove(tab.id).await?;
        }
    }
    Ok(())
}

/// Moves the tab to its own window, or else to another of the person's, or else to a new one.
pub async fn move_out(tab: TabId, home: WindowId) -> Result<windows::Window> {
    let usable = |window: &windows::Window| {
        window.id == home
            || (window.is_normal() && !state::read(|state| state.registry.is_agent_window(window.id)))
    };
    match windows::all().await?.into_iter().filter(usable).max_by_key(|it| (it.id == home, it.focused)) {
        Some(window) => tabs::move_to(tab, window.id, None).await.map(|_| window),
        None => windows::create(json!({ "tabId": tab, "focused": false })).await,
    }
}

async fn rejoin(tab: TabId, group: &Group, window: WindowId, index: Option<u32>) -> Result<()> {
    if tabs::join_group(tab, group.id).await.is_err() {
        let Group { title, color, collapsed, .. } = group;
        let new =
            tabs::new_group(tab, window, json!({ "title": title, "color": color, "collapsed": collapsed }));
        let new = new.await?;
        state::update_registry(|registry| registry.regroup(group.id, new));
    } else if index.is_some() && tabs::get(tab).await?.window_id == window {
        // Joining may have shifted it. If its index now lies outside the group, the group matters more.
        if tabs::move_to(tab, window, index).await?.group() != Some(group.id) {
            tabs::join_group(tab, group.id).await?;
        }
    }
    Ok(())
}
