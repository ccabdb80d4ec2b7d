use base64::prelude::{BASE64_STANDARD, Engine};
use lendtab_core::input::aim::{AimRequest, Need, Rect};
use lendtab_protocol::commands::{Picture, Screenshot};
use lendtab_protocol::{Error, Handle, Reason, Result};
use serde::Deserialize;
use serde_json::json;

use crate::chrome::{self, bridge, tabs};
use crate::clock::{self, within};
use crate::context::OnTab;
use crate::probe::TOP_FRAME;
use crate::state;

/// Chrome allows two captures a second.
const CAPTURE_SPACING_MS: u64 = 520;
const CAPTURE_PATIENCE_MS: u64 = 5000;
/// How long a tab that has just been brought to the front may take to show.
const SHOW_PATIENCE_MS: u64 = 1000;

#[derive(Deserialize)]
struct Viewport {
    hidden: bool,
    width: f64,
    height: f64,
}

impl Handle<Screenshot> for OnTab {
    async fn handle(&self, request: Screenshot) -> Result<Picture> {
        self.await_document().await?;
        let mut rect = None;
        if let Some(query) = request.target.optional()? {
            let mut page = self.look(Some(&query)).await?;
            let element = self.resolve(&mut page, &query).await?;
            let aim =
                AimRequest { target: element.reference, need: Need::Sight, offset: None, thorough: false };
            rect = self.reach(&mut page, &element, aim).await?.rect;
        }
        let (data_url, viewport) = self.photograph().await?;
        let png = match rect {
            Some(rect) => bridge::crop_picture(&data_url, shares(rect, &viewport)).await?,
            None => {
                BASE64_STANDARD.decode(data_url.split_once(',').unwrap_or_default().1).unwrap_or_default()
            }
        };
        let side = |at: usize| Some(u32::from_be_bytes(*png.get(at..)?.first_chunk()?));
        let (width, height) = side(16).zip(side(20)).ok_or_else(|| failed("the browser gave no picture"))?;
        let data = Some(BASE64_STANDARD.encode(&png));
        Ok(Picture {
            tab_id: self.id,
            width,
            height,
            format: "png".into(),
            byte_size: png.len(),
            data,
            path: None,
        })
    }
}

impl OnTab {
    /// A fresh picture of this tab and of no other.
    async fn photograph(&self) -> Result<(String, Viewport)> {
        let turn = state::update(|state| {
            let turn = state.next_picture_at_ms.max(clock::now());
            state.next_picture_at_ms = turn + CAPTURE_SPACING_MS;
            turn
        });
        tabs::update(self.id, json!({ "active": true })).await?;
        clock::sleep(turn.saturating_sub(clock::now())).await;
        let viewport = self.drawn_viewport().await?;
        let window = tabs::get(self.id).await?.window_id;
        let activations = || state::read(|state| state.activations.get(&window).copied());
        let (before, was_active) = (activations(), tabs::get(self.id).await?.active);
        let capture = chrome::call::<String>("tabs.captureVisibleTab", json!([window, { "format": "png" }]));
        let data_url =
            within(CAPTURE_PATIENCE_MS, capture).await.ok_or_else(|| failed("the browser did not answer"))?;
        let now = tabs::get(self.id).await?;
        if !was_active || !now.active || now.window_id != window || activations() != before {
            return Err(failed("another tab came to the front meanwhile"));
        }
        Ok((data_url.map_err(|cause| failed(&cause.message))?, viewport))
    }

    /// Waits for a real frame. Of a hidden page Chrome would give an old picture, with no error.
    async fn drawn_viewport(&self) -> Result<Viewport> {
        let give_up_at = clock::now() + SHOW_PATIENCE_MS;
        loop {
            self.probe::<()>(TOP_FRAME, "nextFrame", ()).await?;
            match self.probe::<Viewport>(TOP_FRAME, "viewport", ()).await? {
                viewport if !viewport.hidden => return Ok(viewport),
                _ if clock::now() < give_up_at => {}
                _ => {
                    return Err(Error::new(Reason::WindowHidden, "the Agent Window is covered or minimised"));
                }
            }
        }
    }
}

/// The visible part of `rect`, in shares of the viewport.
fn shares(rect: Rect, Viewport { width, height, .. }: &Viewport) -> [f64; 4] {
    let (left, top) = (rect.x.max(0.0), rect.y.max(0.0));
    let (right, bottom) = ((rect.x + rect.width).min(*width), (rect.y + rect.height).min(*height));
    [left / width, top / height, (right - left) / width, (bottom - top) / height]
}

fn failed(why: &str) -> Error {
    Error::new(Reason::ScreenshotCaptureFailed, format!("no screenshot: {why}"))
}
