use std::collections::{BTreeMap, BTreeSet};

use base64::prelude::{BASE64_STANDARD, Engine};
use futures_util::future::join_all;
use lendtab_core::input::aim::{AimRequest, Need, Rect};
use lendtab_core::tab::operations::{self, TOP_FRAME};
use lendtab_core::tab::screenshot::{Composite, Framing, FramingRequest, MAX_HEIGHT, Viewport};
use lendtab_protocol::commands::{ImageFormat, PageScope, Screenshot, ScreenshotImage};
use lendtab_protocol::{Error, Handle, Query, Reason, RefId, Result};
use wasm_bindgen_futures::spawn_local;

use crate::access::gate;
use crate::act::aiming;
use crate::browser::pictures;
use crate::page::screenshots::capturer::{self, Capturer};
use crate::page::{capture, probe, targets};
use crate::runtime::clock::{self, within};
use crate::state::handles::OnTab;

const DEFAULT_QUALITY: u8 = 80;
/// After a scroll: how long a page has to start loading what came into view, and then to finish.
const REACTION_MS: u64 = 150;
const LOADING_TIMEOUT_MS: u64 = 2000;
/// How often one strip is taken again because the page moved meanwhile.
const RETAKES: u32 = 2;

impl Handle<Screenshot> for OnTab {
    async fn handle(&self, request: Screenshot) -> Result<ScreenshotImage> {
        let (query, format) = (request.target.optional()?, request.chosen_format());
        if query.is_some() && request.full_page {
            return Err(Error::new(Reason::InvalidArgument, "--full-page takes no target"));
        } else if request.quality.is_some() && format == ImageFormat::Png {
            return Err(Error::new(Reason::InvalidArgument, "--quality is for JPEG only"));
        }
        capture::await_document(self).await?;
        let capturer = Capturer::on(self).await?;
        let mut shot = Shot {
            tab: self,
            request: &request,
            viewport: capturer.drawn_viewport().await?,
            capturer: &capturer,
            subject: Subject { tab: self.clone(), chain: Vec::new() },
            composite: Composite::default(),
            captures: Vec::new(),
        };
        match &query {
            Some(query) => shot.subject.choose(query).await?,
            None if request.full_page => shot.subject.chain.push((TOP_FRAME, None)),
            None => {}
        }
        let missing = shot.take_strips().await?;
        shot.subject.put_back().await;
        let picture = shot.encode(format).await?;
        capturer.finish().await;
        missing.iter().for_each(|part| self.call().note(part));
        Ok(ScreenshotImage { truncated: missing.is_some(), ..picture })
    }
}

fn needs_scrolling() -> Error {
    Error::new(Reason::LoanReadOnly, "that picture needs scrolling, and this tab is lent for reading only")
        .with_hint(
            "`bsk screenshot` shows what is in view, and `bsk read` gives all the text without scrolling.",
        )
}

/// What is being captured. However the command ends, its scroll positions and styles go back.
struct Subject {
    tab: OnTab,
    /// The element or page, then each frame element round it, with their frames. Empty for the viewport.
    chain: Vec<(i32, Option<RefId>)>,
}

impl Subject {
    /// Makes it an element, and brings that into view.
    async fn choose(&mut self, query: &Query) -> Result<()> {
        let mut page = capture::page(&self.tab, Some(query)).await?;
        let element = targets::resolve(&self.tab, &mut page, query).await?;
        let mut link = element.clone();
        loop {
            self.chain.push((link.frame, Some(link.reference)));
            let Some(owner) = page.frame_owner(link.frame) else { break };
            link = targets::element(&self.tab, &mut page, owner).await?;
        }
        // The first framing notes where everything is scrolled to.
        let framing = self.framing(None, MAX_HEIGHT).await?;
        let may_scroll = gate::may_write(&self.tab);
        if !may_scroll
            && framing.is_some_and(|framing| framing.subject.height > 0.0 && !framing.shows_every_row())
        {
            return Err(needs_scrolling());
        }
        let need = if may_scroll { Need::Sight } else { Need::Position };
        let aim = AimRequest::new(element.reference, need);
        aiming::reach(&self.tab, &mut page, &element, aim).await.map(drop)
    }

    /// Where it is in the tab's viewport, after scrolling to `row` if one is given.
    async fn framing(&self, row: Option<f64>, end: f64) -> Result<Option<Framing>> {
        let mut inner: Option<Framing> = None;
        for &(frame, target) in &self.chain {
            let row = row.map(|row| row + inner.map_or(0.0, |inner| inner.subject.y));
            let request = FramingRequest { target, through: inner.is_some(), row, end };
            let framing: Option<Framing> =
                probe::call(&self.tab, frame, operations::POSITION_FOR_SCREENSHOT, &request).await?;
            let framing =
                framing.ok_or_else(|| Error::new(Reason::RefNotFound, "the element has left the page"))?;
            inner = Some(inner.map_or(framing, |inner| inner.through(framing)));
        }
        Ok(inner)
    }

    fn put_back(&mut self) -> impl Future<Output = ()> + use<> {
        let (tab, chain) = (self.tab.clone(), std::mem::take(&mut self.chain));
        async move {
            _ = join_all(
                chain
                    .iter()
                    .map(|&(frame, _)| probe::call(&tab, frame, operations::RESTORE_AFTER_SCREENSHOT, &())),
            )
            .await
        }
    }
}

impl Drop for Subject {
    fn drop(&mut self) {
        spawn_local(self.put_back());
    }
}

struct Shot<'a> {
    tab: &'a OnTab,
    request: &'a Screenshot,
    capturer: &'a Capturer,
    viewport: Viewport,
    subject: Subject,
    composite: Composite,
    /// One for each strip of the composite.
    captures: Vec<String>,
}

impl Shot<'_> {
    /// Captures the subject from top to bottom. Says what is missing, if anything is.
    async fn take_strips(&mut self) -> Result<Option<String>> {
        let mark = self.tab.read(|tab| tab.loading.mark())?;
        let first = self.framing(None, MAX_HEIGHT).await?;
        let may_scroll = gate::may_write(self.tab);
        if !may_scroll && !first.shows_every_row() {
            return Err(needs_scrolling());
        }
        let scrolls = may_scroll && (self.request.full_page || !first.shows_every_row());
        let follows = self.request.scope != Some(PageScope::Current);
        let end = if follows { MAX_HEIGHT } else { first.subject.height.min(MAX_HEIGHT) };
        loop {
            let row = scrolls.then(|| self.composite.next_row());
            if scrolls {
                self.framing(row, end).await?;
                self.await_content().await;
            }
            let (framing, capture) = self.capture_still(row, end).await?;
            let controls = if self.request.annotate { self.controls().await? } else { Vec::new() };
            if self.tab.read(|tab| tab.loading.replaced_since(mark))? {
                return Err(Error::new(Reason::PageChanged, "the page was replaced during the screenshot"));
            }
            let grew = self.composite.add(framing, end, &controls);
            self.captures.extend(grew.then_some(capture));
            let height = framing.subject.height;
            let is_whole = self.composite.has_reached(height.min(end));
            if is_whole || !grew || !scrolls {
                return Ok(if !is_whole || self.composite.lacks_top() {
                    Some(format!("only part of its {height:.0} px could be scrolled into view"))
                } else if end == MAX_HEIGHT && height > end {
                    Some(format!("the picture ends at the limit of {MAX_HEIGHT} px, of {height:.0}"))
                } else {
                    (!framing.shows_every_column())
                        .then(|| "the picture is cut to the width that shows".into())
                });
            }
        }
    }

    async fn framing(&self, row: Option<f64>, end: f64) -> Result<Framing> {
        Ok(self.subject.framing(row, end).await?.unwrap_or(Framing::of(self.viewport)))
    }

    /// Lets lazy images and the next part of a feed arrive.
    async fn await_content(&self) {
        let scrolled_at = clock::now();
        clock::sleep(REACTION_MS).await;
        let since = scrolled_at.saturating_sub(REACTION_MS);
        let quiet = self.tab.until(|tab| (!tab.loading.is_fetching_content(since, true)).then_some(()));
        within(LOADING_TIMEOUT_MS, quiet).await;
    }

    /// A capture, with where the subject was both before and after it.
    async fn capture_still(&self, row: Option<f64>, end: f64) -> Result<(Framing, String)> {
        let mut retakes = 0;
        loop {
            self.capturer.ready().await;
            let framing = self.framing(row, end).await?;
            if !self.subject.chain.is_empty() && self.capturer.drawn_viewport().await? != self.viewport {
                return Err(capturer::failed("the window was resized meanwhile"));
            }
            let capture = self.capturer.capture().await?;
            if self.framing(None, end).await? == framing {
                return Ok((framing, capture));
            } else if retakes == RETAKES {
                self.tab.call().note("the page kept moving, so the picture may be a little out of place");
                return Ok((framing, capture));
            }
            retakes += 1;
        }
    }

    /// The controls that show now, without those under a dialog or in a bar that is hidden.
    async fn controls(&self) -> Result<Vec<(RefId, Rect)>> {
        let page = capture::page(self.tab, None).await?;
        let mut by_frame: BTreeMap<i32, Vec<RefId>> = BTreeMap::new();
        page.controls_on_screen().for_each(|(frame, id, _)| by_frame.entry(frame).or_default().push(id));
        let asked = by_frame
            .iter()
            .map(|(&frame, ids)| probe::call(self.tab, frame, operations::UNCOVERED_REFS, ids));
        let plain: BTreeSet<_> = join_all(asked).await.into_iter().flatten().flatten().collect();
        Ok(page
            .controls_on_screen()
            .filter(|it| plain.contains(&it.1))
            .map(|(_, id, rect)| (id, rect))
            .collect())
    }

    async fn encode(self, format: ImageFormat) -> Result<ScreenshotImage> {
        let Self { request, viewport, .. } = self;
        let layout = self.composite.lay_out(viewport.density, request.max_size);
        let layout = layout.ok_or_else(|| Error::new(Reason::ElementNotVisible, "none of it can be seen"))?;
        let is_plain = format == ImageFormat::Png
            && layout.marks.is_empty()
            && matches!(&layout.strips[..], [only] if only.from == Framing::of(viewport).subject);
        let untouched =
            is_plain.then(|| png_of_size(&self.captures[0], layout.width, layout.height)).flatten();
        let bytes = match untouched {
            Some(png) => png,
            None => {
                let quality = request.quality.unwrap_or(DEFAULT_QUALITY);
                pictures::paint(self.captures, &layout, viewport, format, quality).await?
            }
        };
        Ok(ScreenshotImage {
            tab_id: self.tab.id(),
            width: layout.width,
            height: layout.height,
            format,
            byte_size: bytes.len(),
            scale: (layout.scale * 1e4).round() / 1e4,
            scope: request.full_page.then(|| request.scope.unwrap_or_default()),
            refs: layout.marks.iter().map(|(id, _)| format!("e{id}")).collect(),
            data: Some(BASE64_STANDARD.encode(bytes)),
            ..Default::default()
        })
    }
}

/// A capture that is the picture already need not be painted again.
fn png_of_size(data_url: &str, width: u32, height: u32) -> Option<Vec<u8>> {
    let png = BASE64_STANDARD.decode(data_url.split_once(',')?.1).ok()?;
    (png.get(16..24)? == [width.to_be_bytes(), height.to_be_bytes()].concat()).then_some(png)
}
