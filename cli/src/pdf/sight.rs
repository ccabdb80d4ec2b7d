//! What is drawn on a page besides text, as far as it decides whether a person can see that text.

use hayro_interpret::Paint;
use hayro_interpret::kurbo::{Point, Rect};

const MIN_OPACITY: f32 = 0.05;
/// In points.
const MIN_LETTER_SIZE: f64 = 2.0;
/// Out of 255, in some channel.
const MIN_CONTRAST: u8 = 12;
/// Text over a drawing with more shapes than this counts as seen.
const MAX_SHAPES_SEARCHED: usize = 2000;
const PAPER: [u8; 4] = [255; 4];

pub struct Canvas {
    sheet: Rect,
    clips: Vec<Rect>,
    opacities: Vec<f32>,
    /// What has been filled, with its colour if it is a plain opaque rectangle.
    shapes: Vec<(Rect, Option<[u8; 4]>)>,
    picture_area: f64,
}

pub fn colour(paint: &Paint) -> Option<[u8; 4]> {
    match paint {
        Paint::Color(colour) => Some(colour.to_rgba().to_rgba8()),
        Paint::Pattern(_) => None,
    }
}

impl Canvas {
    pub fn new(sheet: Rect) -> Self {
        Self { sheet, clips: Vec::new(), opacities: Vec::new(), shapes: Vec::new(), picture_area: 0.0 }
    }

    fn clip(&self) -> Rect {
        self.clips.last().copied().unwrap_or(self.sheet)
    }

    fn opacity(&self) -> f32 {
        self.opacities.last().copied().unwrap_or(1.0)
    }

    pub fn push_clip(&mut self, bounds: Rect) {
        self.clips.push(self.clip().intersect(bounds));
    }

    pub fn pop_clip(&mut self) {
        self.clips.pop();
    }

    pub fn push_group(&mut self, opacity: f32) {
        self.opacities.push(self.opacity() * opacity);
    }

    pub fn pop_group(&mut self) {
        self.opacities.pop();
    }

    pub fn fill(&mut self, bounds: Rect, colour: Option<[u8; 4]>) {
        let colour = colour.filter(|colour| colour[3] == u8::MAX && self.opacity() >= 1.0);
        self.shapes.push((self.clip().intersect(bounds), colour));
    }

    pub fn add_picture(&mut self, bounds: Rect) {
        self.picture_area += self.clip().intersect(bounds).area();
        self.fill(bounds, None);
    }

    /// How much of the page is under pictures.
    pub fn picture_share(&self) -> f64 {
        self.picture_area / self.sheet.area()
    }

    pub fn shape_count(&self) -> usize {
        self.shapes.len()
    }

    /// Whether a letter of this size around this point is large enough, and not cut off.
    pub fn has_room_for(&self, middle: Point, size: f64) -> bool {
        let clip = self.clip();
        size >= MIN_LETTER_SIZE && clip.area() > 0.0 && clip.inflate(size / 2.0, size / 2.0).contains(middle)
    }

    /// Whether ink of this colour stands out at this point.
    pub fn shows_ink(&self, at: Point, ink: [u8; 4]) -> bool {
        let under = self.shapes.iter().rev().take(MAX_SHAPES_SEARCHED).find(|(shape, _)| shape.contains(at));
        let paper = (self.shapes.len() <= MAX_SHAPES_SEARCHED).then_some(PAPER);
        let differs = |ground: [u8; 4]| (0..3).any(|it| ground[it].abs_diff(ink[it]) >= MIN_CONTRAST);
        f32::from(ink[3]) / 255.0 * self.opacity() >= MIN_OPACITY
            && under.map_or(paper, |&(_, colour)| colour).is_none_or(differs)
    }
}
