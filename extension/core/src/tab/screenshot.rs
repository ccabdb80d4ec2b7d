//! The geometry of a screenshot: which strip of which capture goes where.

use lendtab_protocol::RefId;
use serde::{Deserialize, Serialize};

use crate::input::aim::Rect;

/// The most of a page or element that one picture holds, in CSS pixels.
pub const MAX_HEIGHT: f64 = 16_000.0;
/// Chrome refuses a larger canvas.
const MAX_SIDE: f64 = 32_000.0;
const MAX_AREA: f64 = 120e6;
/// Layout has fractions of a pixel that scrolling cannot reach.
const SLACK: f64 = 1.0;
/// The most of a page that one capture takes without scrolling, so that it fits a canvas at any zoom.
const PART_STRIP_HEIGHT: f64 = 3000.0;

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
pub struct Viewport {
    pub hidden: bool,
    pub shows_pdf: bool,
    pub width: f64,
    pub height: f64,
    /// Device pixels for each CSS pixel.
    pub density: f64,
}

#[derive(Debug, Clone, Copy, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct FramingRequest {
    /// The page itself, if none.
    pub target: Option<RefId>,
    /// The target is a frame with the subject inside it.
    pub through: bool,
    /// The row of the target to scroll to the top, with bars out of its way. With none, nothing moves.
    pub row: Option<f64>,
    /// The row at which the picture will end, if the target does not end first.
    pub end: f64,
}

/// Where the subject of a picture is, in a viewport.
#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Framing {
    pub subject: Rect,
    /// The part of the viewport in which it can show.
    pub opening: Rect,
}

/// A subject that reaches out of view, for a browser that can draw any part of a page where it lies.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
pub struct PagePart {
    /// From the page's corner, in whole pixels.
    pub rect: Rect,
    /// Where the viewport's corner is in the page.
    pub scroll: [f64; 2],
    /// Scrolling through it would bring nothing new, and move nothing.
    pub is_static: bool,
}

impl PagePart {
    /// What one capture covers, as if it were a viewport.
    pub fn window(self, density: f64) -> Viewport {
        let Rect { width, height, .. } = self.rect;
        Viewport { width, height: height.min(PART_STRIP_HEIGHT), density, ..Default::default() }
    }

    /// The area of the page to capture for this row, and where the subject is in that capture.
    pub fn strip(self, row: f64) -> (Rect, Framing) {
        let opening = Framing::of(self.window(1.0)).opening;
        let top = row.min(self.rect.height - opening.height);
        let subject = Rect { x: 0.0, y: -top, ..self.rect };
        (opening.moved(self.rect.x, self.rect.y + top), Framing { subject, opening })
    }

    /// Where a box of the viewport is in the capture of `area`.
    pub fn place(self, rect: Rect, area: Rect) -> Rect {
        rect.moved(self.scroll[0] - area.x, self.scroll[1] - area.y)
    }
}

impl Rect {
    fn bottom(self) -> f64 {
        self.y + self.height
    }

    fn moved(self, x: f64, y: f64) -> Self {
        Self { x: self.x + x, y: self.y + y, ..self }
    }

    fn within(self, other: Self) -> Self {
        let (x, y) = (self.x.max(other.x), self.y.max(other.y));
        let right = (self.x + self.width).min(other.x + other.width);
        Self { x, y, width: (right - x).max(0.0), height: (self.bottom().min(other.bottom()) - y).max(0.0) }
    }

    /// Rounds edges and not sizes, so that neighbours still meet.
    fn in_pixels(self, scale: f64) -> Self {
        let (x, y) = ((self.x * scale).round(), (self.y * scale).round());
        let (right, bottom) = (((self.x + self.width) * scale).round(), (self.bottom() * scale).round());
        Self { x, y, width: right - x, height: bottom - y }
    }
}

impl Framing {
    pub fn of(viewport: Viewport) -> Self {
        let all = Rect { x: 0.0, y: 0.0, width: viewport.width, height: viewport.height };
        Self { subject: all, opening: all }
    }

    pub fn shown(self) -> Rect {
        self.subject.within(self.opening)
    }

    pub fn shows_every_row(self) -> bool {
        self.shown().height + SLACK >= self.subject.height
    }

    pub fn shows_every_column(self) -> bool {
        self.shown().width + SLACK >= self.subject.width
    }

    /// The same framing in the viewport round its frame, whose own framing is given.
    pub fn through(self, frame: Self) -> Self {
        let Rect { x, y, .. } = frame.subject;
        Self { subject: self.subject.moved(x, y), opening: self.opening.moved(x, y).within(frame.shown()) }
    }
}

/// A part of one capture, and its place in the picture.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Strip {
    pub from: Rect,
    pub to: Rect,
}

/// A picture as it grows from the top, in CSS pixels.
#[derive(Debug, Default)]
pub struct Composite {
    strips: Vec<Strip>,
    marks: Vec<(RefId, Rect)>,
    /// The row of the subject at the top of the picture.
    first_row: f64,
}

/// A finished [`Composite`]. All but each strip's `from` is in pixels of the picture.
#[derive(Debug, Serialize)]
pub struct Layout {
    pub width: u32,
    pub height: u32,
    pub scale: f64,
    pub strips: Vec<Strip>,
    pub marks: Vec<(RefId, Rect)>,
}

impl Composite {
    /// The first row of the subject that is still to come.
    pub fn next_row(&self) -> f64 {
        self.first_row + self.strips.last().map_or(0.0, |strip| strip.to.bottom())
    }

    pub fn has_reached(&self, row: f64) -> bool {
        self.next_row() + SLACK > row
    }

    pub fn lacks_top(&self) -> bool {
        self.first_row >= SLACK
    }

    /// Takes what is new in a capture, down to the row `end`. False if it does not carry the picture on.
    pub fn add(&mut self, framing: Framing, end: f64, controls: &[(RefId, Rect)]) -> bool {
        let wanted = Rect { height: end.min(framing.subject.height), ..framing.subject };
        let shown = wanted.within(framing.opening);
        let (top, bottom) = (shown.y - wanted.y, shown.bottom() - wanted.y);
        if self.strips.is_empty() {
            self.first_row = top;
        }
        let next = self.next_row();
        if shown.width <= 0.0 || top > next + SLACK || bottom < next + SLACK / 2.0 {
            return false;
        }
        // The last capture gives at least its lower half, where a bottom bar is.
        let is_last = bottom + SLACK > wanted.height;
        let start = if is_last { next.min(bottom - shown.height / 2.0) } else { next };
        let from = Rect { y: wanted.y + start, height: bottom - start, ..shown };
        let to = Rect { x: 0.0, y: start - self.first_row, ..from };
        self.strips.push(Strip { from, to });
        for &(id, rect) in controls {
            if rect.within(from).width * rect.within(from).height > 0.0
                && self.marks.iter().all(|(known, _)| *known != id)
            {
                self.marks.push((id, rect.moved(-from.x, to.y - from.y)));
            }
        }
        true
    }

    /// Where a box of the latest capture is in the picture, if any of it is.
    pub fn place(&self, rect: Rect) -> Option<Rect> {
        let Strip { from, to } = *self.strips.last()?;
        let shown = rect.within(from);
        (shown.width * shown.height > 0.0).then(|| shown.moved(-from.x, to.y - from.y))
    }

    /// None if it is empty.
    pub fn lay_out(&self, density: f64, max_side: Option<u32>) -> Option<Layout> {
        let (width, height) = (self.strips.first()?.to.width, self.strips.last()?.to.bottom());
        let side = max_side.map_or(MAX_SIDE, f64::from).min(MAX_SIDE);
        let scale = density.min(side / width.max(height)).min((MAX_AREA / (width * height)).sqrt());
        let pixels = |length: f64| ((length * scale).round() as u32).max(1);
        Some(Layout {
            width: pixels(width),
            height: pixels(height),
            scale,
            strips: self.strips.iter().map(|it| Strip { to: it.to.in_pixels(scale), ..*it }).collect(),
            marks: self.marks.iter().map(|&(id, rect)| (id, rect.in_pixels(scale))).collect(),
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn scrolled(page: f64, viewport: f64, row: f64) -> Framing {
        let opening = Rect { x: 0.0, y: 0.0, width: 800.0, height: viewport };
        Framing { subject: Rect { y: -row.min(page - viewport).max(0.0), height: page, ..opening }, opening }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn strips_leave_no_gap_and_keep_the_bound(
            page in 1..20_000u32, viewport in 100..1500u32, bound in 16..40_000u32, density in 1.0..3.0,
        ) {
            let (page, viewport) = (f64::from(page), f64::from(viewport));
            let mut composite = Composite::default();
            while !composite.has_reached(page.min(MAX_HEIGHT)) {
                let framing = scrolled(page, viewport, composite.next_row());
                prop_assert!(composite.add(framing, MAX_HEIGHT, &[]));
                let strip = composite.strips.last().unwrap();
                prop_assert_eq!(strip.from.y - framing.subject.y, strip.to.y);
                prop_assert!(strip.from.y >= 0.0 && strip.from.bottom() <= viewport);
            }
            let layout = composite.lay_out(density, Some(bound)).unwrap();
            prop_assert!(layout.width.max(layout.height) <= bound);
            let mut covered = 0.0;
            for strip in &layout.strips {
                prop_assert!(strip.to.y <= covered);
                covered = strip.to.bottom();
            }
            prop_assert_eq!(covered.max(1.0), f64::from(layout.height));
        }
    }

    #[test]
    fn a_part_of_a_page_is_taken_in_strips_that_stay_inside_it() {
        let rect = Rect { x: 40.0, y: 900.0, width: 300.0, height: 7000.0 };
        let part = PagePart { rect, scroll: [0.0, 1000.0], is_static: true };
        let (mut composite, mut tops) = (Composite::default(), Vec::new());
        while !composite.has_reached(rect.height) {
            let (area, framing) = part.strip(composite.next_row());
            let button = part.place(Rect { x: 50.0, y: 20.0, width: 9.0, height: 9.0 }, area);
            assert!(composite.add(framing, MAX_HEIGHT, &[(1, button)]));
            tops.push(area.y);
        }
        assert_eq!(tops, [900.0, 3900.0, 4900.0]);
        let layout = composite.lay_out(1.0, None).unwrap();
        assert_eq!((layout.width, layout.height), (300, 7000));
        assert_eq!(layout.marks, [(1, Rect { x: 10.0, y: 120.0, width: 9.0, height: 9.0 })]);
    }

    #[test]
    fn a_page_that_stays_put_or_jumps_ends_the_picture() {
        let mut composite = Composite::default();
        assert!(composite.add(scrolled(5000.0, 600.0, 0.0), MAX_HEIGHT, &[]));
        assert!(!composite.add(scrolled(5000.0, 600.0, 0.0), MAX_HEIGHT, &[]));
        assert!(!composite.add(scrolled(5000.0, 600.0, 900.0), MAX_HEIGHT, &[]));
    }
}
