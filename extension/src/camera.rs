//! Taking one fresh capture of a leased tab, and never of another.

use lendtab_core::tab::screenshot::Viewport;
use lendtab_protocol::{Error, Reason, Result, WindowId};
use serde_json::json;
use wasm_bindgen_futures::spawn_local;

use crate::chrome::{self, tabs, windows};
use crate::clock::{self, within};
use crate::context::OnTab;
use crate::probe::TOP_FRAME;
use crate::{agent_window, live, state};

/// Chrome allows two captures in a second, whichever tabs they are of.
const QUOTA_PERIOD_MS: u64 = 1050;
const CAPTURE_TIMEOUT_MS: u64 = 10_000;
/// How long a tab that has just been brought to the front may take to show.
const SHOW_TIMEOUT_MS: u64 = 2000;

/// The use of a window for pictures of one tab, until it is dropped.
pub struct Camera {
    tab: OnTab,
    window: WindowId,
    /// The picture comes from a live tab's stream, which is lossy but needs no window.
    from_stream: bool,
    brought_forward: bool,
}

impl Camera {
    pub async fn on(tab: &OnTab) -> Result<Self> {
        let window = tabs::get(tab.id).await?.window_id;
        while !state::update(|state| state.cameras.insert(window)) {
            state::until(|state| (!state.cameras.contains(&window)).then_some(())).await;
        }
        let mut camera = Self { tab: tab.clone(), window, from_stream: false, brought_forward: false };
        let (place, in_front) = (windows::get(window).await?, tabs::get(tab.id).await?.active);
        let minimised = place.state == "minimized";
        if tab.read(|tab| tab.live)? && (minimised || !in_front) {
            camera.from_stream = true;
        } else if minimised {
            return Err(hidden("the Agent Window is minimised"));
        } else if !in_front {
            let front = tabs::query(json!({ "windowId": window, "active": true })).await?;
            let is_theirs = |tab: &tabs::Tab| state::read(|state| state.registry.lease(tab.id).is_none());
            if place.focused && front.iter().any(is_theirs) {
                return Err(hidden("the person is using a tab of their own in the Agent Window"));
            }
            camera.brought_forward = true;
            tabs::update(tab.id, json!({ "active": true })).await?;
        }
        Ok(camera)
    }

    /// Waits for a real frame. Of a hidden page Chrome would give an old picture, with no error.
    pub async fn drawn_viewport(&self) -> Result<Viewport> {
        let give_up_at = clock::now() + SHOW_TIMEOUT_MS;
        loop {
            self.tab.probe::<()>(TOP_FRAME, "nextFrame", ()).await?;
            match self.viewport().await {
                Err(error) if error.reason == Reason::WindowHidden && clock::now() < give_up_at => {}
                viewport => return viewport,
            }
        }
    }

    async fn viewport(&self) -> Result<Viewport> {
        match self.tab.probe::<Viewport>(TOP_FRAME, "viewport", ()).await? {
            viewport if !viewport.hidden => Ok(viewport),
            _ if tabs::get(self.tab.id).await?.active => {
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
            if self.from_stream { live::photograph(self.tab.id).await } else { self.capture_window().await }
        };
        let captured = within(CAPTURE_TIMEOUT_MS, capture).await;
        // A window that was covered meanwhile explains a failure, and spoils a success.
        self.viewport().await?;
        let captured = captured.ok_or_else(|| failed("the browser did not answer"))?;
        captured.map_err(|cause| failed(&cause.message))
    }

    async fn capture_window(&self) -> Result<String> {
        let activations = || state::read(|state| state.activations.get(&self.window).copied());
        let in_front =
            async || tabs::get(self.tab.id).await.map(|it| it.active && it.window_id == self.window);
        loop {
            let (before, was_in_front) = (activations(), in_front().await?);
            self.ready().await;
            state::update(|state| state.captures_at_ms = [state.captures_at_ms[1], clock::now()]);
            let captured =
                chrome::call::<String>("tabs.captureVisibleTab", json!([self.window, { "format": "png" }]))
                    .await;
            if !was_in_front || !in_front().await? || activations() != before {
                return Err(Error::new(Reason::BrowserError, "another tab came to the front meanwhile"));
            }
            // The browser counts by its own clock, and remembers an earlier worker's captures.
            if !captured.as_ref().is_err_and(|error| error.message.contains("quota")) {
                return captured;
            }
        }
    }

    /// Shows the session's current tab again.
    pub async fn put_away(mut self) {
        if std::mem::take(&mut self.brought_forward) {
            show_current_instead(&self.tab).await;
        }
    }
}

impl Drop for Camera {
    fn drop(&mut self) {
        let (tab, window, brought_forward) = (self.tab.clone(), self.window, self.brought_forward);
        spawn_local(async move {
            if brought_forward {
                show_current_instead(&tab).await;
            }
            state::update(|state| state.cameras.remove(&window));
        });
    }
}

/// Leaves the window alone if the person has chosen another tab since.
async fn show_current_instead(tab: &OnTab) {
    if tabs::get(tab.id).await.is_ok_and(|tab| tab.active) {
        agent_window::show_current(&tab.session).await;
    }
}

fn quota_wait_ms() -> u64 {
    let free_at = state::read(|state| state.captures_at_ms[0]) + QUOTA_PERIOD_MS;
    free_at.saturating_sub(clock::now())
}

fn hidden(why: &str) -> Error {
    Error::new(Reason::WindowHidden, format!("no fresh picture: {why}"))
}

pub fn failed(why: &str) -> Error {
    Error::new(Reason::ScreenshotCaptureFailed, format!("no screenshot: {why}"))
}
