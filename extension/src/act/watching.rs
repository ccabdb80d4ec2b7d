//! Having frames follow how their page reacts, for as long as an action lasts.

use std::cell::Cell;
use std::collections::BTreeSet;

use futures_util::future::join_all;
use lendtab_core::tab::operations::{self, TOP_FRAME};
use lendtab_core::view::{CaptureRequest, Page};
use lendtab_protocol::{Query, Result};
use wasm_bindgen_futures::spawn_local;

use crate::access::gate;
use crate::browser::scripts;
use crate::page::{capture, probe};
use crate::state::handles::OnTab;

/// The frames stop watching when it is dropped.
pub struct Watch<'a> {
    tab: &'a OnTab,
    pub frames: BTreeSet<i32>,
}

impl<'a> Watch<'a> {
    pub fn new(tab: &'a OnTab) -> Self {
        Self { tab, frames: BTreeSet::new() }
    }

    /// Captures the page, and watches its top frame from that moment.
    pub async fn capture(&mut self, query: Option<&Query>) -> Result<Page> {
        self.frames.insert(TOP_FRAME);
        let (request, watched_since) = (CaptureRequest::including(query), Cell::new(None));
        let capture_top = async || {
            let mark = self.tab.read(|tab| tab.loading.mark())?;
            let request = capture::for_frame(self.tab, TOP_FRAME, &request)?;
            let (answer, unreadable) =
                probe::call(self.tab, TOP_FRAME, operations::CAPTURE_AND_WATCH, &request).await?;
            let capture = capture::received(self.tab, TOP_FRAME, answer);
            self.supply_style_sheets(TOP_FRAME, &unreadable).await?;
            watched_since.set(Some(mark));
            capture
        };
        let page = capture::page_by(self.tab, &request, &|| Box::pin(capture_top())).await?;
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
        let unreadable = probe::call(self.tab, frame, operations::WATCH_ACTIVITY, &()).await?;
        self.supply_style_sheets(frame, &unreadable).await
    }

    /// Fetches the sheets that the frame's origin may not read, whose rules for hover and focus it needs.
    async fn supply_style_sheets(&self, frame: i32, urls: &[String]) -> Result<()> {
        let open: Vec<_> = urls.iter().filter(|url| gate::may_fetch(self.tab, url)).collect();
        let fetched = join_all(open.iter().map(|url| scripts::fetch_style_sheet(url))).await;
        for sheet in open.into_iter().zip(fetched).filter_map(|(url, text)| Some((url.clone(), text?))) {
            probe::call(self.tab, frame, operations::ADOPT_STYLE_SHEET, &sheet).await?;
        }
        Ok(())
    }
}

impl Drop for Watch<'_> {
    fn drop(&mut self) {
        for &frame in &self.frames {
            let tab = self.tab.clone();
            spawn_local(async move { _ = probe::call(&tab, frame, operations::STOP_WATCHING, &()).await });
        }
    }
}
