//! A session's own window: opened without focus, and marked by a tab group.

use lendtab_core::address::BLANK;
use lendtab_core::session::placement::place;
use lendtab_core::session::receipt::Kind;
use lendtab_protocol::{Error, Reason, Result, TabId, WindowId};

use super::leases;
use crate::browser::tabs::{self, Tab, TabFilter};
use crate::browser::windows::{self, WindowState};
use crate::runtime::clock::{self, uninterrupted};
use crate::runtime::lock::Lock;
use crate::state::{registry, tab_state};
use crate::user::settings;

/// What a session asks of a new window.
#[derive(Debug, Clone, Copy, Default)]
pub struct Shape {
    pub size: Option<(i32, i32)>,
    pub corner: Option<(i32, i32)>,
}

/// Gives its one blank tab.
pub async fn new_window(shape: Shape) -> Result<Tab> {
    let others = windows::all().await?.into_iter().filter(|window| window.state != WindowState::Minimized);
    let others: Vec<_> = others.map(|window| window.bounds).collect();
    let bounds = place(&windows::screens().await?, &others, shape.size);
    let first = windows::create(bounds, shape.corner).await?.tabs.into_iter().next();
    first.ok_or_else(|| Error::new(Reason::BrowserError, "the new window has no tab"))
}

/// The window that all sessions share, if the person wants that and one is open.
async fn shared_window() -> Option<WindowId> {
    let is_shared = settings::read(|settings| settings.shared_window);
    for other in registry::session_ids(|_| is_shared) {
        if let Ok(Some(window)) = existing(&other).await {
            return Some(window);
        }
    }
    None
}

enum Found {
    Existing(WindowId),
    /// With its one blank tab, which has become current.
    Opened(Tab),
}

/// Runs to its end even if the call is cancelled, so that no window is left without a session.
async fn find_or_open(session: &str, shape: Shape) -> Result<Found> {
    let session = session.to_owned();
    uninterrupted(async move {
        let _opening = Lock::OpeningWindow.acquire().await;
        if let Some(window) = existing(&session).await? {
            return Ok(Found::Existing(window));
        }
        let tab = match shared_window().await {
            Some(window) => tabs::create(Some(window), BLANK, None).await?,
            None => new_window(shape).await.inspect(|tab| {
                registry::update_receipt(&session, |receipt| {
                    receipt.create((Kind::Window, tab.window_id.into()))
                });
            })?,
        };
        _ = registry::update_session(&session, |it| (it.window, it.group) = (Some(tab.window_id), None));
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
    let Some(window) = registry::session(session, |it| it.window)? else {
        return Ok(None);
    };
    // A window lingers for a moment after its last tab has gone.
    Ok((!tabs::query(TabFilter::InWindow(window)).await?.is_empty()).then_some(window))
}

/// Opens a blank tab for the session. It is leased before it loads anything.
pub async fn new_tab(session: &str, index: Option<u32>) -> Result<Tab> {
    match find_or_open(session, Shape::default()).await? {
        Found::Existing(window) => take_in(session, tabs::create(Some(window), BLANK, index).await?.id).await,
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
        Err(refusal) => {
            tabs::remove(id).await?;
            return Err(refusal);
        }
    }
    mark(session, id, tab.window_id).await?;
    Ok(tab)
}

/// Puts a tab in the group that bears the session's name.
pub async fn mark(session: &str, tab: TabId, window: WindowId) -> Result<()> {
    let (group, title) = registry::session(session, |it| (it.group, it.mark()))?;
    if let Some(group) = group
        && tabs::join_group(tab, group).await.is_ok()
    {
        return Ok(());
    }
    let group = tabs::new_group(tab, window, &title, "purple", false).await?;
    registry::update_receipt(session, |receipt| receipt.create((Kind::Group, group)));
    registry::update_session(session, |it| it.group = Some(group))
}

/// Makes a tab the session's current one, and shows it in its window.
pub async fn select(session: &str, tab: TabId) -> Result<()> {
    registry::update(|registry| registry.make_current(session, tab))?;
    Ok(tabs::activate(tab).await?)
}

/// Closes one of the session's own tabs. This is the only place that closes a leased tab.
pub async fn close_tab(session: &str, tab: TabId) -> Result<()> {
    registry::read(|registry| registry.authorize_close(session, tab))?;
    uninterrupted(async move {
        // A group that closes with its tab would stay among the person's saved groups. Popups have no groups.
        _ = tabs::ungroup(tab).await;
        tab_state::update(tab, |tab| tab.closing = true);
        tabs::remove(tab).await?;
        leases::release(tab);
        Ok(())
    })
    .await
}
