//! Having frames follow how their page reacts, for as long as an action lasts.

use std::cell::Cell;
use std::collections::BTreeSet;

use futures_util::future::join_all;
use lendtab_core::view::{Capture, CaptureRequest, Page};
use lendtab_protocol::{Query, Result};
use wasm_bindgen_futures::spawn_local;

use crate::chrome::bridge;
use crate::context::OnTab;
use crate::probe::TOP_FRAME;

/// The frames stop watching when it is dropped.
pub struct Watch<'a> {
    tab: &'a OnTab,
    pub frames: BTreeSet<i32>,
}

impl<'a> Watch<'a> {
    pub fn new(tab: &'a OnTab) -> Self {
        Self { tab, frames: BTreeSet::new() }
    }

    /// Looks at the page, and watches its top frame from that moment.
    pub async fn look(&mut self, query: Option<&Query>) -> Result<Page> {
        self.frames.insert(TOP_FRAME);
        let (request, watched_since) = (CaptureRequest::including(query), Cell::new(None));
        let capture_top = async || {
            let mark = self.tab.read(|tab| tab.loading.mark())?;
            let (capture, unreadable): (Capture, Vec<String>) =
                self.tab.probe(TOP_FRAME, "captureAndWatch", &request).await?;
            self.supply_style_sheets(TOP_FRAME, &unreadable).await?;
            watched_since.set(Some(mark));
            Ok(capture)
        };
        let page = self.tab.look_by(&request, &|| Box::pin(capture_top())).await?;
        if self.tab.read(|tab| watched_since.get().is_none_or(|mark| tab.loading.replaced_since(mark)))? {
            self.frames.remove(&TOP_FRAME);
            self.add(TOP_FRAME).await?;
        }
        Ok(page)
    }

    pub async fn add(&mut self, frame: i32) -> Result<()> {
        if !self.frames.insert(frame) {
            return Ok(());
        }
        let unreadable: Vec<String> = self.tab.probe(frame, "watchReaction", ()).await?;
        self.supply_style_sheets(frame, &unreadable).await
    }

    /// Fetches the sheets that the frame's origin may not read, whose rules for hover and focus it needs.
    async fn supply_style_sheets(&self, frame: i32, urls: &[String]) -> Result<()> {
        let open: Vec<_> = urls.iter().filter(|url| self.tab.may_fetch(url)).collect();
        let fetched = join_all(open.iter().map(|url| bridge::fetch_style_sheet(url))).await;
        for sheet in open.iter().zip(fetched).filter(|(_, text)| text.is_some()) {
            self.tab.probe::<()>(frame, "adoptStyleSheet", sheet).await?;
        }
        Ok(())
    }
}

impl Drop for Watch<'_> {
    fn drop(&mut self) {
        for &frame in &self.frames {
            let tab = self.tab.clone();
            spawn_local(async move { _ = tab.probe::<()>(frame, "stopWatching", ()).await });
        }
    }
}
