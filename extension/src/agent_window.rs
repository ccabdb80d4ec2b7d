//! A session's own window: opened without focus, and marked by a tab group.

use lendtab_core::address::BLANK;
use lendtab_core::session::placement::place;
use lendtab_core::session::receipt::Kind;
use lendtab_protocol::{Error, Reason, Result, TabId, WindowId};
use serde_json::json;

use crate::chrome::tabs::{self, Tab};
use crate::chrome::windows;
use crate::{clock, leases, receipts, state};

/// What a session asks of a new window.
#[derive(Debug, Clone, Copy, Default)]
pub struct Shape {
    pub size: Option<(i32, i32)>,
    pub corner: Option<(i32, i32)>,
}

async fn new_window(shape: Shape) -> Result<Tab> {
    let others = windows::all().await?.into_iter().filter(|window| window.state != "minimized");
    let others: Vec<_> = others.map(|window| window.bounds).collect();
    let bounds = place(&windows::screens().await?, &others, shape.size);
    let mut properties = bounds.map_or(json!({}), |bounds| json!(bounds));
    if let Some((left, top)) = shape.corner {
        (properties["left"], properties["top"]) = (json!(left), json!(top));
    }
    (properties["url"], properties["focused"]) = (json!(BLANK), json!(false));
    let first = windows::create(properties).await?.tabs.into_iter().next();
    first.ok_or_else(|| Error::new(Reason::BrowserError, "the new window has no tab"))
}

/// The window that all sessions share, if the person wants that and one is open.
async fn shared_window() -> Option<WindowId> {
    let others = |state: &state::State| {
        Vec::from_iter(
            state.registry.sessions().filter(|_| state.settings.shared_window).map(|it| it.id.clone()),
        )
    };
    for other in state::read(others) {
        if let Ok(Some(window)) = existing(&other).await {
            return Some(window);
        }
    }
    None
}

/// Windows open one at a time, so that calls and sessions that start together see each other's.
struct Opening;

impl Opening {
    async fn begin() -> Self {
        // Checked and claimed in one poll, so two that wake together cannot both pass.
        state::until(|state| (!state.opening_window).then_some(())).await;
        state::update(|state| state.opening_window = true);
        Self
    }
}

impl Drop for Opening {
    fn drop(&mut self) {
        state::update(|state| state.opening_window = false);
    }
}

enum Found {
    Existing(WindowId),
    /// With its one blank tab, which has become current.
    Opened(Tab),
}

/// Runs to its end even if the call is cancelled, so that no window is left without a session.
async fn find_or_open(session: &str, shape: Shape) -> Result<Found> {
    let session = session.to_owned();
    clock::uninterrupted(async move {
        let _opening = Opening::begin().await;
        if let Some(window) = existing(&session).await? {
            return Ok(Found::Existing(window));
        }
        let tab = match shared_window().await {
            Some(window) => tabs::create(window, BLANK, None).await?,
            None => new_window(shape).await.inspect(|tab| {
                receipts::enter(&session, |account| account.create((Kind::Window, tab.window_id)));
            })?,
        };
        _ = state::update_registry(|registry| {
            registry.session_mut(&session).map(|it| (it.window, it.group) = (Some(tab.window_id), None))
        });
        let tab = take_in(&session, tab.id).await?;
        select(&session, tab.id).await?;
        Ok(Found::Opened(tab))
    })
    .await
}

/// The session's window, opened again if it has been closed.
pub async fn ensure(session: &str) -> Result<WindowId> {
    ensure_shaped(session, Shape::default()).await
}

pub async fn ensure_shaped(session: &str, shape: Shape) -> Result<WindowId> {
    Ok(match find_or_open(session, shape).await? {
        Found::Existing(window) => window,
        Found::Opened(tab) => tab.window_id,
    })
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
    match find_or_open(session, Shape::default()).await? {
        Found::Existing(window) => take_in(session, tabs::create(window, BLANK, index).await?.id).await,
        Found::Opened(tab) => Ok(tab),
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
    receipts::enter(session, |account| account.create((Kind::Group, group)));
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
    clock::uninterrupted(async move {
        // A group that closes with its tab would stay among the person's saved groups. Popups have no groups.
        _ = tabs::ungroup(tab).await;
        state::update_tab(tab, |tab| tab.closing = true);
        tabs::remove(tab).await?;
        leases::release(tab);
        Ok(())
    })
    .await
}

/// Shows the current tab after another has left, whichever neighbour Chrome chose.
pub async fn show_current(session: &str) {
    if let Some(tab) = state::read(|state| state.registry.session(session).ok()?.current_tab()) {
        _ = tabs::update(tab, json!({ "active": true })).await;
    }
}
