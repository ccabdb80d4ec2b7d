//! Taking one fresh capture of a leased tab, and never of another.

use std::cell::Cell;
use std::collections::BTreeMap;

use lendtab_core::tab::operations::{self, TOP_FRAME};
use lendtab_core::tab::screenshot::Viewport;
use lendtab_protocol::commands::Phase;
use lendtab_protocol::{Error, Reason, Result, WindowId};
use wasm_bindgen_futures::spawn_local;

use super::failed;
use crate::browser::error::BrowserErrorKind;
use crate::browser::pictures;
use crate::browser::tabs::{self, Tab, TabFilter};
use crate::browser::windows::{self, WindowState};
use crate::page::probe;
use crate::runtime::clock::{self, within};
use crate::runtime::lock::{Lock, LockGuard};
use crate::runtime::watch::watched;
use crate::state::handles::OnTab;
use crate::state::registry;
use crate::user::focus;

const CAPTURE_TIMEOUT_MS: u64 = 10_000;
/// How long a tab that has just been brought to the front may take to show.
const SHOW_TIMEOUT_MS: u64 = 2000;
/// The same, where a redrawn picture would do.
const BRIEF_SHOW_TIMEOUT_MS: u64 = 600;

thread_local! {
    /// When the last two captures were taken.
    static CAPTURED_AT_MS: Cell<[u64; 2]> = Cell::default();
    static ACTIVATED_AT_MS: Cell<u64> = Cell::default();
}

watched! {
    /// How often each window has changed its front tab.
    static ACTIVATIONS: BTreeMap<WindowId, u64>;
}

pub fn on_tab_activated(window: WindowId) {
    ACTIVATED_AT_MS.set(clock::now());
    ACTIVATIONS.update(|all| *all.entry(window).or_default() += 1);
}

pub fn on_window_removed(window: WindowId) {
    ACTIVATIONS.update(|all| all.remove(&window));
}

/// The use of a window for pictures of one tab, until it is dropped.
pub struct Capturer {
    tab: OnTab,
    window: WindowId,
    /// The picture comes from a live tab's stream, which is lossy but needs no window.
    from_stream: bool,
    brought_forward: bool,
    /// Only the browser's own picture will do, or the window has been asked to draw.
    is_patient: bool,
    lock: Option<LockGuard>,
}

impl Capturer {
    pub async fn on(tab: &OnTab, exact: bool) -> Result<Self> {
        let window = tabs::get(tab.id()).await?.window_id;
        let lock = Some(Lock::Screenshot(window).acquire().await);
        let is_patient = exact || tab.call().scope.foreground.is_some() || tab.read(|tab| tab.live)?;
        let mut capturer =
            Self { tab: tab.clone(), window, from_stream: false, brought_forward: false, is_patient, lock };
        let (place, in_front) = (windows::get(window).await?, tabs::get(tab.id()).await?.active);
        let minimised = place.state == WindowState::Minimized;
        if tab.read(|tab| tab.live)? && (minimised || !in_front) {
            capturer.from_stream = true;
        } else if minimised {
            return Err(hidden("the Agent Window is minimised"));
        } else if !in_front {
            let front = tabs::query(TabFilter::InFrontOf(window)).await?;
            let is_theirs = |tab: &Tab| !registry::is_leased(tab.id);
            if place.focused && front.iter().any(is_theirs) {
                return Err(hidden("the person is using a tab of their own in the Agent Window"));
            }
            capturer.brought_forward = true;
            tabs::activate(tab.id()).await?;
            ACTIVATED_AT_MS.set(clock::now());
        }
        Ok(capturer)
    }

    /// Waits for a real frame. Of a hidden page Chrome would give an old picture, with no error.
    pub async fn drawn_viewport(&self) -> Result<Viewport> {
        let give_up_at = if self.is_patient {
            clock::now() + SHOW_TIMEOUT_MS
        } else {
            ACTIVATED_AT_MS.get() + BRIEF_SHOW_TIMEOUT_MS
        };
        loop {
            probe::call(&self.tab, TOP_FRAME, operations::NEXT_FRAME, &()).await?;
            match self.viewport().await {
                Err(error) if error.reason == Reason::WindowHidden && clock::now() < give_up_at => {}
                viewport => return viewport,
            }
        }
    }

    async fn viewport(&self) -> Result<Viewport> {
        match probe::call(&self.tab, TOP_FRAME, operations::VIEWPORT, &()).await? {
            viewport if !viewport.hidden => Ok(viewport),
            _ if tabs::get(self.tab.id()).await?.active => {
                Err(hidden("the Agent Window is covered or minimised"))
            }
            _ => Err(hidden("another tab came to the front of the Agent Window")),
        }
    }

    /// Waits until the quota has room, so that what is measured next is still true at the capture.
    pub async fn ready(&self) {
        while !self.from_stream && quota_wait_ms() > 0 {
            clock::sleep(quota_wait_ms()).await;
        }
    }

    /// The viewport, as a PNG in a data URL.
    pub async fn capture(&self) -> Result<String> {
        let capture = async {
            if self.from_stream { self.capture_stream().await } else { self.capture_window().await }
        };
        let is_undrawn = self.is_undrawn().await?;
        let captured = within(if is_undrawn { SHOW_TIMEOUT_MS } else { CAPTURE_TIMEOUT_MS }, capture).await;
        // A window that was covered meanwhile explains a failure, and spoils a success.
        self.viewport().await?;
        match captured {
            Some(captured) => captured.map_err(|cause| failed(&cause.message)),
            None if is_undrawn => {
                Err(failed("the page is still loading, and the browser has drawn none of it")
                    .with_hint("Read what has arrived with `bsk observe`."))
            }
            None => Err(failed("the browser did not answer")),
        }
    }

    /// Chrome draws nothing until a page's head has loaded, and lets a capture wait for that.
    async fn is_undrawn(&self) -> Result<bool> {
        if self.tab.read(|tab| tab.loading.has_reached(Phase::Load))? {
            return Ok(false);
        }
        Ok(probe::call(&self.tab, TOP_FRAME, operations::PAGE_TIMINGS, &())
            .await?
            .timings
            .first_paint_ms
            .is_none())
    }

    async fn capture_stream(&self) -> Result<String> {
        let Tab { width, height, .. } = tabs::get(self.tab.id()).await?;
        Ok(pictures::capture_stream(self.tab.id(), f64::from(width) / f64::from(height)).await?)
    }

    async fn capture_window(&self) -> Result<String> {
        let activations = || ACTIVATIONS.read(|all| all.get(&self.window).copied());
        let in_front =
            async || tabs::get(self.tab.id()).await.map(|it| it.active && it.window_id == self.window);
        loop {
            let (before, was_in_front) = (activations(), in_front().await?);
            self.ready().await;
            CAPTURED_AT_MS.set([CAPTURED_AT_MS.get()[1], clock::now()]);
            let captured = pictures::capture_front_tab(self.window).await;
            if !was_in_front || !in_front().await? || activations() != before {
                return Err(Error::new(Reason::BrowserError, "another tab came to the front meanwhile"));
            }
            // The browser counts by its own clock, and remembers an earlier worker's captures.
            if !captured.as_ref().is_err_and(|error| error.kind == BrowserErrorKind::CaptureQuota) {
                return Ok(captured?);
            }
        }
    }

    /// Shows the session's current tab again.
    pub async fn finish(mut self) {
        if std::mem::take(&mut self.brought_forward) {
            show_current_instead(&self.tab).await;
        }
    }
}

impl Drop for Capturer {
    fn drop(&mut self) {
        let (tab, lock, brought_forward) = (self.tab.clone(), self.lock.take(), self.brought_forward);
        spawn_local(async move {
            if brought_forward {
                show_current_instead(&tab).await;
            }
            drop(lock);
        });
    }
}

/// Leaves the window alone if the person has chosen another tab since.
async fn show_current_instead(tab: &OnTab) {
    if tabs::get(tab.id()).await.is_ok_and(|tab| tab.active) {
        focus::show_current_tab(tab.session()).await;
    }
}

fn quota_wait_ms() -> u64 {
    let free_at = CAPTURED_AT_MS.get()[0] + pictures::QUOTA_PERIOD_MS;
    free_at.saturating_sub(clock::now())
}

fn hidden(why: &str) -> Error {
    Error::new(Reason::WindowHidden, format!("no fresh picture: {why}"))
}
