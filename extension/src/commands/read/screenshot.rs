use std::collections::{BTreeMap, BTreeSet};

use base64::prelude::{BASE64_STANDARD, Engine};
use futures_util::future::{OptionFuture, join_all};
use lendtab_core::input::aim::Rect;
use lendtab_core::tab::operations::{self, TOP_FRAME};
use lendtab_core::tab::redrawing::{Gap, Picture, describe};
use lendtab_core::tab::screenshot::{Composite, Framing, MAX_HEIGHT, Viewport};
use lendtab_protocol::commands::{
    ImageFormat, PageScope, PictureSource, Screenshot, ScreenshotImage, TakeScreenshot, TakenScreenshot,
};
use lendtab_protocol::{Error, Handle, Reason, RefId, Result};

use super::screenshot_subject::{Subject, needs_scrolling};
use crate::access::gate;
use crate::browser::pictures;
use crate::page::screenshots::capturer::Capturer;
use crate::page::screenshots::{failed, redrawing};
use crate::page::{capture, probe};
use crate::runtime::clock::{self, within};
use crate::state::handles::OnTab;

const DEFAULT_QUALITY: u8 = 80;
/// After a scroll: how long a page has to start loading what came into view, and then to finish.
const REACTION_MS: u64 = 150;
const LOADING_TIMEOUT_MS: u64 = 2000;
/// How often one strip is taken again because the page moved meanwhile.
const RETAKES: u32 = 2;

impl Handle<TakeScreenshot> for OnTab {
    async fn handle(&self, request: TakeScreenshot) -> Result<TakenScreenshot> {
        let TakeScreenshot { wanted, exact, redraw, .. } = request;
        if wanted.target.optional()?.is_some() && wanted.full_page {
            return Err(Error::new(Reason::InvalidArgument, "--full-page takes no target"));
        } else if wanted.quality.is_some() && wanted.chosen_format() == ImageFormat::Png {
            return Err(Error::new(Reason::InvalidArgument, "--quality is for JPEG only"));
        }
        capture::await_document(self).await?;
        if redraw {
            let taken = redrawn(self, &wanted).await?;
            self.call()
                .note(taken.with_gaps("this picture is redrawn from the live page, as the earlier one was"));
            return Ok(taken);
        }
        match from_browser(self, &wanted, exact).await {
            Err(error) if error.reason == Reason::WindowHidden && !exact => {
                redrawn(self, &wanted).await.inspect(|taken| self.call().note(taken.redrawing_note()))
            }
            taken => taken,
        }
    }
}

async fn from_browser(tab: &OnTab, request: &Screenshot, exact: bool) -> Result<TakenScreenshot> {
    let capturer = Capturer::on(tab, exact).await?;
    let taken = async { take(tab, request, Some(&capturer), capturer.drawn_viewport().await?).await }.await;
    capturer.finish().await;
    taken
}

async fn redrawn(tab: &OnTab, request: &Screenshot) -> Result<TakenScreenshot> {
    // The page may be waiting for a frame in which to draw.
    probe::call(tab, TOP_FRAME, operations::NEXT_FRAME, &()).await?;
    let viewport = probe::call(tab, TOP_FRAME, operations::VIEWPORT, &()).await?;
    if viewport.shows_pdf {
        let message = "no fresh picture: the tab is hidden, and shows a PDF that only the browser can draw";
        return Err(Error::new(Reason::WindowHidden, message)
            .with_hint("Get its text with `bsk read`, or repeat with --foreground \"REASON\"."));
    }
    take(tab, request, None, viewport).await
}

async fn take(
    tab: &OnTab,
    request: &Screenshot,
    capturer: Option<&Capturer>,
    viewport: Viewport,
) -> Result<TakenScreenshot> {
    let mut shot = Shot {
        tab,
        request,
        viewport,
        capturer,
        subject: Subject::viewport(tab),
        composite: Composite::default(),
        captures: Vec::new(),
        gaps: Vec::new(),
    };
    let missing = shot.take_strips().await;
    shot.subject.put_back().await;
    let missing = missing?;
    missing.iter().for_each(|part| tab.call().note(part));
    let gaps = describe(std::mem::take(&mut shot.gaps));
    let source = if capturer.is_some() { PictureSource::Browser } else { PictureSource::Redrawn };
    let image = ScreenshotImage { truncated: missing.is_some(), ..shot.encode(source).await? };
    Ok(TakenScreenshot::new(image, source, gaps))
}

struct Shot<'a> {
    tab: &'a OnTab,
    request: &'a Screenshot,
    /// With none, the page is redrawn.
    capturer: Option<&'a Capturer>,
    viewport: Viewport,
    subject: Subject,
    composite: Composite,
    /// One for each strip of the composite.
    captures: Vec<String>,
    gaps: Vec<Gap>,
}

impl Shot<'_> {
    /// Captures the subject from top to bottom. Says what is missing, if anything is.
    async fn take_strips(&mut self) -> Result<Option<String>> {
        match self.request.target.optional()? {
            Some(query) => self.subject.choose(&query).await?,
            None if self.request.full_page => self.subject.choose_page(),
            None => {}
        }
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
            let (framing, Picture { picture, gaps }) = self.capture_still(row, end).await?;
            let controls = if self.request.annotate { self.controls().await? } else { Vec::new() };
            if self.tab.read(|tab| tab.loading.replaced_since(mark))? {
                return Err(Error::new(Reason::PageChanged, "the page was replaced during the screenshot"));
            }
            let grew = self.composite.add(framing, end, &controls);
            if grew {
                self.captures.push(picture);
                let placed = |gap: Gap| Some(Gap { rect: self.composite.place(gap.rect)?, ..gap });
                self.gaps.extend(gaps.into_iter().filter_map(placed));
            }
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
        self.give_frame().await;
        clock::sleep(REACTION_MS).await;
        let since = scrolled_at.saturating_sub(REACTION_MS);
        let quiet = self.tab.until(|tab| (!tab.loading.is_fetching_content(since, true)).then_some(()));
        within(LOADING_TIMEOUT_MS, quiet).await;
        self.give_frame().await;
    }

    /// A hidden page hears of a scroll, and draws, only in the frames that we give it.
    async fn give_frame(&self) {
        if self.capturer.is_none() {
            _ = probe::call(self.tab, TOP_FRAME, operations::NEXT_FRAME, &()).await;
        }
    }

    /// A capture, with where the subject was both before and after it.
    async fn capture_still(&self, row: Option<f64>, end: f64) -> Result<(Framing, Picture)> {
        let mut retakes = 0;
        loop {
            OptionFuture::from(self.capturer.map(Capturer::ready)).await;
            let framing = self.framing(row, end).await?;
            let capture = self.capture().await?;
            if self.framing(None, end).await? == framing {
                return Ok((framing, capture));
            } else if retakes == RETAKES {
                self.tab.call().note("the page kept moving, so the picture may be a little out of place");
                return Ok((framing, capture));
            }
            retakes += 1;
        }
    }

    async fn capture(&self) -> Result<Picture> {
        let Some(capturer) = self.capturer else { return redrawing::viewport(self.tab).await };
        if !self.subject.is_viewport() && capturer.drawn_viewport().await? != self.viewport {
            return Err(failed("the window was resized meanwhile"));
        }
        Ok(Picture { picture: capturer.capture().await?, gaps: Vec::new() })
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

    async fn encode(self, source: PictureSource) -> Result<ScreenshotImage> {
        let Self { request, viewport, .. } = self;
        let format = request.chosen_format();
        let layout = self.composite.lay_out(viewport.density, request.max_size);
        let layout = layout.ok_or_else(|| Error::new(Reason::ElementNotVisible, "none of it can be seen"))?;
        let is_plain = format == ImageFormat::Png
            && layout.marks.is_empty()
            && matches!(&layout.strips[..], [only] if only.from == Framing::of(viewport).subject);
        let untouched =
            is_plain.then(|| png_of_size(&self.captures[0], layout.width, layout.height)).flatten();
        let mut bytes = match untouched {
            Some(png) => png,
            None => {
                let quality = request.quality.unwrap_or(DEFAULT_QUALITY);
                pictures::paint(self.captures, &layout, viewport, format, quality).await?
            }
        };
        source.note_in(&mut bytes);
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
