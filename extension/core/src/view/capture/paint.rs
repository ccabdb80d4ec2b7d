//! What the probe says of how a document is drawn. Positions are CSS pixels in the frame's viewport.

use serde::Deserialize;

#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Paint {
    /// The part of the document that scrolling brings into the viewport.
    pub reach: Option<Area>,
    /// The page has taken scrolling away, across or down.
    pub locked: [bool; 2],
    /// Node, left, top, right, bottom, and the area of its lines.
    pub texts: Vec<f64>,
    /// Text that was not measured, as it runs on from some that plainly shows.
    pub plain: Vec<u32>,
    pub effects: Vec<Effects>,
    pub clips: Vec<Clip>,
    /// Each positioned element, with the element that it is placed in if that is not the document.
    pub containers: Vec<(u32, Option<u32>)>,
    pub inks: Vec<Ink>,
}

/// Styles that apply to an element and all inside it, as CSS computes them.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Effects {
    pub node: u32,
    pub bounds: Area,
    pub opacity: f64,
    pub filter: String,
    pub clip: String,
    pub clip_path: String,
    pub mask: String,
    pub faces_away: bool,
}

/// A box that cuts off what overflows it.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Clip {
    pub node: u32,
    pub bounds: Area,
    /// The part of its content that scrolling brings into `bounds`.
    pub reach: Area,
}

/// Text that may not stand out, or an element that holds a frame. Colours are 0xRRGGBBAA.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Ink {
    pub node: u32,
    pub ink: u32,
    /// Nearest first. None if a picture or an effect decides.
    pub behind: Option<Vec<u32>>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Area {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
}

impl Area {
    pub(crate) const EVERYWHERE: Self =
        Self { left: f64::MIN, top: f64::MIN, right: f64::MAX, bottom: f64::MAX };

    pub(crate) fn width(self) -> f64 {
        self.right - self.left
    }

    pub(crate) fn height(self) -> f64 {
        self.bottom - self.top
    }

    pub(crate) fn within(self, other: Self) -> Self {
        Self {
            left: self.left.max(other.left),
            top: self.top.max(other.top),
            right: self.right.min(other.right),
            bottom: self.bottom.min(other.bottom),
        }
    }

    /// With the sides of `other` on each axis that is asked for.
    pub(crate) fn with_sides_of(self, other: Self, [across, down]: [bool; 2]) -> Self {
        let (x, y) = (if across { other } else { self }, if down { other } else { self });
        Self { left: x.left, right: x.right, top: y.top, bottom: y.bottom }
    }
}
