//! A session's own window: opened without focus, and marked by a tab group.

use lendtab_core::address::BLANK;
use lendtab_core::placement::place;
use lendtab_protocol::{Error, Reason, Result, TabId, WindowId};
use serde_json::json;

use crate::chrome::tabs::{self, Tab};
use crate::chrome::windows;
use crate::{clock, leases, state};

/// Opens the session's window with one blank tab, which becomes current.
pub async fn open(session: &str, size: Option<(i32, i32)>) -> Result<Tab> {
    let others = windows::all().await?.into_iter().filter(|window| window.state != "minimized");
    let others: Vec<_> = others.map(|window| window.bounds).collect();
    let bounds = place(&windows::screens().await?, &others, size);
    let mut properties = bounds.map_or(json!({}), |bounds| json!(bounds));
    (properties["url"], properties["focused"]) = (json!(BLANK), json!(false));
    let window = windows::create(properties).await?;
    let tab =
        window.tabs.first().ok_or_else(|| Error::new(Reason::BrowserError, "the new window has no tab"))?;
    state::update_registry(|registry| registry.session_mut(session).map(|it| it.window = Some(window.id)))?;
    let tab = take_in(session, tab.id).await?;
    select(session, tab.id).await?;
    Ok(tab)
}

/// The session's window, opened again if it has been closed.
pub async fn ensure(session: &str) -> Result<WindowId> {
    match existing(session).await? {
        Some(window) => Ok(window),
        None => Ok(open(session, None).await?.window_id),
    }
}

async fn existing(session: &str) -> Result<Option<WindowId>> {
    let Some(window) = state::read(|state| state.registry.session(session).map(|it| it.window))? else {
        return Ok(None);
    };
    // A window lingers for a moment after its last tab has gone.
    Ok((!tabs::query(json!({ "windowId": window })).await?.is_empty()).then_some(window))
}

/// Opens a blank tab for the session. It is leased before it loads anything.
pub async fn new_tab(session: &str, index: Option<u32>) -> Result<Tab> {
    match existing(session).await? {
        Some(window) => take_in(session, tabs::create(window, BLANK, index).await?.id).await,
        None => open(session, None).await,
    }
}

async fn take_in(session: &str, id: TabId) -> Result<Tab> {
    // Until the blank page has loaded, its events could pass for those of the first navigation.
    let mut tab = tabs::get(id).await?;
    while !tab.is_loaded() {
        clock::sleep(5).await;
        tab = tabs::get(id).await?;
    }
    match leases::adopt(session, &tab) {
        Ok(hooked) => hooked.await,
        Err(refusal) => return tabs::remove(id).await.and(Err(refusal)),
    }
    mark(session, id, tab.window_id).await?;
    Ok(tab)
}

/// Puts a tab in the group that bears the session's name.
pub async fn mark(session: &str, tab: TabId, window: WindowId) -> Result<()> {
    let (group, title) =
        state::read(|state| state.registry.session(session).map(|it| (it.group, it.mark())))?;
    if let Some(group) = group
        && tabs::join_group(tab, group).await.is_ok()
    {
        return Ok(());
    }
    let group = tabs::new_group(tab, window, json!({ "title": title, "color": "purple" })).await?;
    state::update_registry(|registry| registry.session_mut(session).map(|it| it.group = Some(group)))
}

/// Makes a tab the session's current one, and shows it in its window.
pub async fn select(session: &str, tab: TabId) -> Result<()> {
    state::update_registry(|registry| registry.make_current(session, tab))?;
    tabs::update(tab, json!({ "active": true })).await
}

/// Closes one of the session's own tabs. This is the only place that closes a leased tab.
pub async fn close_tab(session: &str, tab: TabId) -> Result<()> {
    state::read(|state| state.registry.authorize_close(session, tab))?;
    // A group that closes with its tab would stay among the person's saved groups. Popups have no groups.
    _ = tabs::ungroup(tab).await;
    state::update_tab(tab, |tab| tab.closing = true);
    tabs::remove(tab).await?;
    leases::release(tab);
    Ok(())
}

/// Shows the current tab after another has left, whichever neighbour Chrome chose.
pub async fn show_current(session: &str) {
    if let Some(tab) = state::read(|state| state.registry.session(session).ok()?.current_tab()) {
        _ = tabs::update(tab, json!({ "active": true })).await;
    }
}
