//! Collecting the glyphs that a page draws, each with its text and its place.

use hayro_interpret::font::{self, GlyphRun, PositionedGlyph};
use hayro_interpret::hayro_cmap::{BfString, WritingMode};
use hayro_interpret::hayro_syntax::object::{self, Dict};
use hayro_interpret::kurbo::{Affine, BezPath, Point, Rect, Shape, Vec2};
use hayro_interpret::{BlendMode, ClipPath, Device, DrawMode, DrawProps, Image, ImageDrawProps, SoftMask};
use lendtab_protocol::wire::pdf::PageKind;
use unicode_normalization::UnicodeNormalization;

use super::sight::{Canvas, colour};

const UNITS_PER_EM: f64 = 1000.0;
/// A file may state the text of a ligature or a cluster. Anything longer need not be what it draws.
const MAX_STATED_CHARS: usize = 12;
/// A scan may have this many glyphs of a stamp or a page number.
const MAX_STAMP_GLYPHS: usize = 100;
/// How much of a page a scan covers.
const SCAN_SHARE: f64 = 0.5;
/// A page with no text and more shapes than this has a drawing, or letters turned into outlines.
const MAX_BLANK_SHAPES: usize = 4;

#[derive(Debug, Clone)]
pub struct Glyph {
    pub text: String,
    /// Where it begins and ends on its baseline, from the top left of the page as it is shown.
    pub start: Point,
    pub end: Point,
    /// The direction of writing, in degrees.
    pub angle: i32,
    pub size: f64,
    pub starts_run: bool,
    pub is_seen: bool,
    /// It is drawn with no ink at all.
    pub is_invisible: bool,
}

pub struct Collector {
    canvas: Canvas,
    glyphs: Vec<Glyph>,
    /// For each open stretch of marked content: its first glyph, and the text that it states.
    marked: Vec<(usize, Option<String>)>,
    /// A short line that was drawn where the next glyph would be.
    rule: Option<Glyph>,
}

/// A string outside a page's content, such as the title.
pub fn text_string(bytes: &[u8]) -> String {
    encoding_rs::WINDOWS_1252.decode(bytes).0.into_owned()
}

/// Plain letters for ligatures and presentation forms, and no control characters.
fn plain(text: &str) -> String {
    let mut plain = String::new();
    for c in text.chars() {
        match c {
            // A soft hyphen that is drawn is a hyphen.
            '\u{ad}' => plain.push('-'),
            '\u{2f00}'..='\u{2fdf}' | '\u{fb00}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}' => {
                plain.extend(c.nfkc())
            }
            c if c.is_whitespace() => plain.push(' '),
            c if c.is_control() => plain.push(char::REPLACEMENT_CHARACTER),
            c => plain.push(c),
        }
    }
    plain
}

fn place(glyph: &PositionedGlyph, page: Affine, mode: WritingMode) -> Glyph {
    let transform = page * glyph.transform();
    let along = |x, y| transform * Point::new(x, y) - transform * Point::ZERO;
    let width = match &**glyph {
        font::Glyph::Outline(glyph) => glyph.advance_width(),
        font::Glyph::Type3(glyph) => glyph.advance_width(),
    };
    let (direction, advance): (Vec2, f64) = match mode {
        WritingMode::Vertical => (along(0.0, -1.0), UNITS_PER_EM),
        WritingMode::Horizontal => (along(1.0, 0.0), width.map_or(UNITS_PER_EM / 2.0, f64::from)),
    };
    let start = transform * Point::ZERO;
    Glyph {
        text: match glyph.as_unicode() {
            Some(BfString::Char(c)) => plain(c.encode_utf8(&mut [0; 4])),
            Some(BfString::String(text)) => plain(&text),
            None => char::REPLACEMENT_CHARACTER.into(),
        },
        start,
        end: start + direction * advance,
        // The lines of a scan are seldom quite level.
        angle: ((direction.atan2().to_degrees() / 5.0).round() as i32 * 5).rem_euclid(360),
        size: along(0.0, UNITS_PER_EM).hypot(),
        starts_run: false,
        is_seen: true,
        is_invisible: false,
    }
}

impl Collector {
    pub fn new(sheet: Rect) -> Self {
        Self { canvas: Canvas::new(sheet), glyphs: Vec::new(), marked: Vec::new(), rule: None }
    }

    /// TeX draws an underscore as a line, so a name such as `a_b` would fall apart.
    fn note_rule(&mut self, bounds: Rect) {
        let Some(last) = self.glyphs.last().filter(|it| it.angle == 0) else { return };
        let in_ems = |length: f64| length / last.size;
        let is_underscore = in_ems(bounds.height()) < 0.1
            && (0.2..0.8).contains(&in_ems(bounds.width()))
            && (-0.05..0.2).contains(&in_ems(bounds.x0 - last.end.x))
            && in_ems(bounds.y1 - last.end.y).abs() < 0.15;
        let (start, end) = (last.end, Point::new(bounds.x1, last.end.y));
        self.rule = is_underscore.then(|| Glyph { text: "_".into(), start, end, ..last.clone() });
    }

    fn push(&mut self, glyph: Glyph) {
        // Under a glyph it is an underline.
        let leads_to_it = |rule: &Glyph| rule.end.distance(glyph.start) < rule.size * 0.15;
        self.glyphs.extend(self.rule.take().filter(leads_to_it));
        self.glyphs.push(glyph);
    }

    pub fn finish(mut self) -> (Vec<Glyph>, PageKind) {
        self.glyphs.retain(|it| !it.text.is_empty() && it.start.is_finite() && it.end.is_finite());
        let letters = || self.glyphs.iter().filter(|glyph| glyph.text != " ");
        let (all, invisible) = (letters().count(), letters().filter(|glyph| glyph.is_invisible).count());
        let share = self.canvas.picture_share();
        let kind = if share >= SCAN_SHARE && all - invisible <= MAX_STAMP_GLYPHS {
            if invisible > 0 { PageKind::Recognised } else { PageKind::Picture }
        } else if all == 0 && (share > 0.0 || self.canvas.shape_count() > MAX_BLANK_SHAPES) {
            PageKind::Picture
        } else {
            PageKind::Text
        };
        if kind == PageKind::Recognised {
            // The page as a whole is said to be unseen.
            self.glyphs.iter_mut().for_each(|glyph| glyph.is_seen |= glyph.is_invisible);
        }
        (self.glyphs, kind)
    }
}

impl<'a> Device<'a> for Collector {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, props: DrawProps<'a>, mode: &DrawMode) {
        let is_invisible = matches!(mode, DrawMode::Invisible);
        let ink = colour(&props.paint).filter(|_| !matches!(mode, DrawMode::FillAndStroke(..)));
        let mut shows_ink = None;
        for (index, glyph) in run.glyphs().iter().enumerate() {
            let mut placed = place(glyph, props.transform, run.writing_mode());
            if matches!(**glyph, font::Glyph::Type3(_)) {
                // Such a font has units of its own, so only its widths tell of its size.
                let width = placed.start.distance(placed.end);
                if !(width * 0.5..width * 6.0).contains(&placed.size) && width > 0.0 {
                    placed.size = width * 2.0;
                }
            }
            let up = Vec2::from_angle(f64::from(placed.angle - 90).to_radians()) * placed.size / 3.0;
            let middle = placed.start.midpoint(placed.end) + up;
            let is_seen = !is_invisible
                && self.canvas.has_room_for(middle, placed.size)
                && *shows_ink.get_or_insert_with(|| ink.is_none_or(|ink| self.canvas.shows_ink(middle, ink)));
            self.push(Glyph { starts_run: index == 0, is_seen, is_invisible, ..placed });
        }
    }

    fn begin_marked_content(&mut self, _: &[u8], properties: Option<&Dict<'_>>) {
        let stated = properties.and_then(|it| it.get::<object::String>(b"ActualText"));
        let stated = stated.map(|it| plain(&text_string(it.as_bytes())));
        self.marked.push((self.glyphs.len(), stated.filter(|it| it.chars().count() <= MAX_STATED_CHARS)));
    }

    fn end_marked_content(&mut self) {
        let Some((first, Some(text))) = self.marked.pop() else { return };
        if let Some(end) =
            self.glyphs.get(first..).filter(|it| it.len() <= MAX_STATED_CHARS).and_then(<[_]>::last)
            && !text.is_empty()
        {
            let end = end.end;
            self.glyphs.truncate(first + 1);
            (self.glyphs[first].text, self.glyphs[first].end) = (text, end);
        }
    }

    fn draw_path(&mut self, path: &BezPath, props: DrawProps<'a>, mode: &DrawMode) {
        let bounds = props.transform.transform_rect_bbox(path.bounding_box());
        self.note_rule(bounds);
        // A thick stroke can be a background too.
        let edge = match mode {
            DrawMode::Stroke(stroke) => {
                f64::from(stroke.line_width) * props.transform.determinant().abs().sqrt()
            }
            _ => 0.0,
        };
        self.canvas.fill(bounds.inflate(edge / 2.0, edge / 2.0), None);
    }

    fn draw_rect(&mut self, rect: &Rect, props: DrawProps<'a>, mode: &DrawMode) {
        if !matches!(mode, DrawMode::Stroke(_)) {
            let colour = colour(&props.paint).filter(|_| props.blend_mode == BlendMode::Normal);
            let bounds = props.transform.transform_rect_bbox(*rect);
            self.note_rule(bounds);
            self.canvas.fill(bounds, colour);
        }
    }

    fn draw_image(&mut self, image: Image<'a, '_>, props: ImageDrawProps<'a>) {
        let pixels = Rect::new(0.0, 0.0, image.width().into(), image.height().into());
        self.canvas.add_picture(props.transform.transform_rect_bbox(pixels));
    }

    fn push_clip_path(&mut self, clip: &ClipPath) {
        self.canvas.push_clip(clip.path.bounding_box());
    }

    fn pop_clip(&mut self) {
        self.canvas.pop_clip();
    }

    fn push_transparency_group(
        &mut self,
        opacity: f32,
        _: Option<SoftMask<'a>>,
        _: BlendMode,
        _: bool,
        _: bool,
    ) {
        self.canvas.push_group(opacity);
    }

    fn pop_transparency_group(&mut self) {
        self.canvas.pop_group();
    }
}
