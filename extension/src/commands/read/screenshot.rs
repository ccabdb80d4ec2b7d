use std::collections::{BTreeMap, BTreeSet};

use base64::prelude::{BASE64_STANDARD, Engine};
use futures_util::future::join_all;
use lendtab_core::input::aim::Rect;
use lendtab_core::tab::operations::{self, TOP_FRAME};
use lendtab_core::tab::redrawing::{Gap, Picture, describe};
use lendtab_core::tab::screenshot::{Composite, Framing, MAX_HEIGHT, PagePart, Viewport};
use lendtab_protocol::commands::{
    ImageFormat, PageScope, PictureSource, Screenshot, ScreenshotImage, TakeScreenshot, TakenScreenshot,
};
use lendtab_protocol::{Error, Handle, Reason, RefId, Result};

use super::screenshot_subject::{InPlace, Subject, needs_scrolling};
use crate::access::gate;
use crate::browser::capabilities::Capabilities;
use crate::browser::pictures;
use crate::page::screenshots::capturer::Capturer;
use crate::page::screenshots::direct::{self, Covering};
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
const KEPT_MOVING: &str = "the page kept moving, so the picture may be a little out of place";
const UNSCROLLED: &str = "taken without scrolling, as this loan is read-only: \
    what loads or moves on scrolling is as it stands now, and only refs in view are drawn";

/// Where the captures come from.
#[derive(Clone, Copy)]
enum Camera<'a> {
    /// The browser, of the tab in front of a window.
    Window(&'a Capturer),
    /// The browser, of any tab.
    Direct,
    Redrawing,
}

impl Handle<TakeScreenshot> for OnTab {
    async fn handle(&self, request: TakeScreenshot) -> Result<TakenScreenshot> {
        let TakeScreenshot { wanted, exact, redraw, .. } = request;
        if wanted.target.optional()?.is_some() && wanted.full_page {
            return Err(Error::new(Reason::InvalidArgument, "--full-page takes no target"));
        } else if wanted.quality.is_some() && wanted.chosen_format() == ImageFormat::Png {
            return Err(Error::new(Reason::InvalidArgument, "--quality is for JPEG only"));
        }
        capture::await_document(self).await?;
        if Capabilities::get().hidden_pictures {
            return take(self, &wanted, Camera::Direct, direct::viewport(self).await?).await;
        } else if redraw {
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
    let taken =
        async { take(tab, request, Camera::Window(&capturer), capturer.drawn_viewport().await?).await }.await;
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
    take(tab, request, Camera::Redrawing, viewport).await
}

async fn take(
    tab: &OnTab,
    request: &Screenshot,
    camera: Camera<'_>,
    viewport: Viewport,
) -> Result<TakenScreenshot> {
    let mut shot = Shot {
        tab,
        request,
        viewport,
        camera,
        covering: Covering::default(),
        subject: Subject::viewport(tab),
        composite: Composite::default(),
        captures: Vec::new(),
        gaps: Vec::new(),
    };
    let missing = shot.take_strips().await;
    shot.subject.put_back().await;
    let missing = missing?;
    missing.iter().for_each(|part| tab.call().note(part));
    shot.covering.notes().for_each(|note| tab.call().note(note));
    let gaps = describe(std::mem::take(&mut shot.gaps));
    let source =
        if matches!(camera, Camera::Redrawing) { PictureSource::Redrawn } else { PictureSource::Browser };
    let image = ScreenshotImage { truncated: missing.is_some(), ..shot.encode(source).await? };
    Ok(TakenScreenshot::new(image, source, gaps))
}

struct Shot<'a> {
    tab: &'a OnTab,
    request: &'a Screenshot,
    camera: Camera<'a>,
    covering: Covering,
    /// What each capture covers.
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
        let in_place = match self.camera {
            Camera::Direct if !gate::may_write(self.tab) => InPlace::Always,
            // Only a control in view can be told from one that is covered.
            Camera::Direct if !self.request.annotate => InPlace::IfStatic,
            _ => InPlace::Never,
        };
        match self.request.target.optional()? {
            Some(query) => self.subject.choose(&query, in_place).await?,
            None if self.request.full_page => self.subject.choose_page(in_place).await?,
            None => {}
        }
        let mark = self.tab.read(|tab| tab.loading.mark())?;
        if let Some(part) = self.subject.part {
            let missing = self.take_part(part).await?;
            return if self.tab.read(|tab| tab.loading.replaced_since(mark))? {
                Err(replaced())
            } else {
                Ok(missing)
            };
        }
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
            } else if self.subject.was_out_of_view {
                // The picture could come before the page's answer to being scrolled to it.
                self.await_content().await;
            }
            let (framing, Picture { picture, gaps }) = self.capture_still(row, end).await?;
            let controls = if self.request.annotate { self.controls().await? } else { Vec::new() };
            if self.tab.read(|tab| tab.loading.replaced_since(mark))? {
                return Err(replaced());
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
                    Some(over_limit(height))
                } else {
                    (!framing.shows_every_column())
                        .then(|| "the picture is cut to the width that shows".into())
                });
            }
        }
    }

    /// The same for a subject that is captured where it lies.
    async fn take_part(&mut self, part: PagePart) -> Result<Option<String>> {
        self.viewport = part.window(self.viewport.density);
        let in_view = if self.request.annotate { self.controls().await? } else { Vec::new() };
        let height = part.rect.height;
        while !self.composite.has_reached(height.min(MAX_HEIGHT)) {
            let (area, framing) = part.strip(self.composite.next_row());
            let controls: Vec<_> = in_view.iter().map(|&(id, rect)| (id, part.place(rect, area))).collect();
            if !self.composite.add(framing, MAX_HEIGHT, &controls) {
                break;
            }
            let picture = self.capture_directly(Some(area)).await?;
            self.captures.push(picture);
        }
        if self.subject.part_now().await?.is_none_or(|now| now.rect != part.rect) {
            self.tab.call().note(KEPT_MOVING);
        }
        if !part.is_static || self.request.annotate {
            self.tab.call().note(UNSCROLLED);
        }
        Ok((height > MAX_HEIGHT).then(|| over_limit(height)))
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
        if !matches!(self.camera, Camera::Window(_)) {
            _ = probe::call(self.tab, TOP_FRAME, operations::NEXT_FRAME, &()).await;
        }
    }

    /// A capture, with where the subject was both before and after it.
    async fn capture_still(&mut self, row: Option<f64>, end: f64) -> Result<(Framing, Picture)> {
        let mut retakes = 0;
        loop {
            if let Camera::Window(capturer) = self.camera {
                capturer.ready().await;
            }
            let framing = self.framing(row, end).await?;
            let capture = self.capture().await?;
            if self.framing(None, end).await? == framing {
                return Ok((framing, capture));
            } else if retakes == RETAKES {
                self.tab.call().note(KEPT_MOVING);
                return Ok((framing, capture));
            }
            retakes += 1;
        }
    }

    async fn capture(&mut self) -> Result<Picture> {
        let now = match self.camera {
            Camera::Redrawing => return redrawing::viewport(self.tab).await,
            _ if self.subject.is_viewport() => self.viewport,
            Camera::Window(capturer) => capturer.drawn_viewport().await?,
            Camera::Direct => direct::viewport(self.tab).await?,
        };
        let picture = match self.camera {
            _ if now != self.viewport => return Err(failed("the window was resized meanwhile")),
            Camera::Window(capturer) => capturer.capture().await?,
            _ => self.capture_directly(None).await?,
        };
        Ok(Picture { picture, gaps: Vec::new() })
    }

    async fn capture_directly(&mut self, area: Option<Rect>) -> Result<String> {
        let (picture, covering) = direct::capture(self.tab, area).await?;
        self.covering = self.covering.max(covering);
        Ok(picture)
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

fn replaced() -> Error {
    Error::new(Reason::PageChanged, "the page was replaced during the screenshot")
}

fn over_limit(height: f64) -> String {
    format!("the picture ends at the limit of {MAX_HEIGHT} px, of {height:.0}")
}

/// A capture that is the picture already need not be painted again.
fn png_of_size(data_url: &str, width: u32, height: u32) -> Option<Vec<u8>> {
    let png = BASE64_STANDARD.decode(data_url.split_once(',')?.1).ok()?;
    (png.get(16..24)? == [width.to_be_bytes(), height.to_be_bytes()].concat()).then_some(png)
}
