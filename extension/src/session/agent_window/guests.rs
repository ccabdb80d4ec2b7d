//! Sessions that wait for a window of their own.
//!
//! Firefox gives each new window the keyboard for a few tenths of a second, and keys typed then are lost. So while
//! the person is at work, a session's tabs stay behind theirs, in a folded group in one of their windows.

use lendtab_core::session::placement::Shape;
use lendtab_protocol::{Error, Reason, Result, WindowId};

use crate::browser::capabilities::Capabilities;
use crate::browser::tabs::{self, Tab, TabFilter};
use crate::browser::windows;
use crate::state::registry;
use crate::user::focus;

/// Whether a window can open now at no cost to the person, or at one that they have accepted.
pub async fn may_open_window() -> bool {
    Capabilities::get().quiet_windows || focus::may_interrupt().await
}

pub fn refusal() -> Error {
    Error::new(Reason::PersonAtWork, "this needs a new window, which would take the keyboard from the person")
}

/// The window that takes a guest in: the last that the person used.
pub async fn host_window() -> Result<WindowId> {
    let last = windows::last_focused().await.map(|window| window.id).ok();
    let normal = windows::all().await?.into_iter().filter(|window| window.is_normal());
    let host = normal.max_by_key(|it| (!registry::is_agent_window(it.id), Some(it.id) == last));
    host.map(|window| window.id).ok_or_else(refusal)
}

/// The window that a guest is to get: as it asked, or else of its host's size, so that its pages keep their layout.
pub async fn shape_for(session: &str) -> Result<Shape> {
    let (host, asked) = registry::session(session, |it| (it.window, it.guest.unwrap_or_default()))?;
    let bounds = match host {
        Some(host) => windows::get(host).await.ok().map(|window| window.bounds),
        None => None,
    };
    Ok(Shape { size: asked.size.or(bounds.map(|it| (it.width, it.height))), ..asked })
}

/// A window's tabs in their order, each with whether it is a guest.
pub async fn strip_of(window: WindowId) -> Result<Vec<(Tab, bool)>> {
    let mut open = tabs::query(TabFilter::InWindow(window)).await?;
    open.sort_by_key(|tab| tab.index);
    let marks = Vec::from_iter(open.iter().map(|tab| registry::is_guest_tab(tab.id)));
    Ok(open.into_iter().zip(marks).collect())
}

/// Shows the person's latest tab again, if this guest is in front of it.
pub async fn step_aside(tab: &Tab) -> Result<()> {
    let strip = strip_of(tab.window_id).await?;
    let theirs = strip.iter().filter(|(other, is_guest)| !is_guest && other.id != tab.id);
    match theirs.max_by_key(|(other, _)| other.last_accessed as u64).filter(|_| tab.active) {
        Some((other, _)) => Ok(tabs::activate(other.id).await?),
        None => Ok(()),
    }
}
