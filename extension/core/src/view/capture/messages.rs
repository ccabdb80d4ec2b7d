//! What the probe is asked, and the facts it sends back.

use lendtab_protocol::{Query, RefId};
use serde::{Deserialize, Serialize};

use super::paint::Paint;
use super::strings::Strings;
use crate::secrets::TestedAttribute;

/// Past this many elements in one frame, a capture is partial.
pub(crate) const MAX_ELEMENTS: u32 = 300_000;
/// Likewise for the characters of its text and attributes.
pub(crate) const MAX_CHARACTERS: u32 = 16_000_000;

#[derive(Debug, Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct CaptureRequest {
    pub frame_id: i32,
    /// Matches are marked, and captured even when hidden.
    pub selector: Option<String>,
    /// Captured even when hidden.
    pub refs: Vec<RefId>,
    /// Capture every hidden element too.
    pub hidden: bool,
    /// Measure every box, not only those near the viewport.
    pub measures: bool,
    /// Keep the capture, so that the next may go on from it.
    pub keeps: bool,
    /// The kept capture that the worker has, whose unchanged parts need not be sent again.
    pub since: Option<u32>,
    pub max_elements: u32,
    pub max_characters: u32,
}

impl CaptureRequest {
    /// Asks for whatever `query` names too, even if it is hidden.
    pub fn including(query: Option<&Query>) -> Self {
        match query {
            Some(Query::Ref(id)) => Self { refs: vec![*id], ..Self::default() },
            Some(Query::Selector(css)) => Self { selector: Some(css.clone()), ..Self::default() },
            _ => Self::default(),
        }
    }
}

impl Default for CaptureRequest {
    fn default() -> Self {
        Self {
            frame_id: 0,
            selector: None,
            refs: Vec::new(),
            hidden: false,
            measures: false,
            keeps: false,
            since: None,
            max_elements: MAX_ELEMENTS,
            max_characters: MAX_CHARACTERS,
        }
    }
}

/// One document's flat tree. Nodes are numbered in order, parents first; long columns are flat
/// arrays of numbers because those cross to the worker fastest.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Capture {
    /// Names this capture in a `RefBinding`.
    pub id: u32,
    /// The probe keeps it.
    #[serde(default)]
    pub is_kept: bool,
    /// The capture that `copies` are of.
    pub since: Option<u32>,
    /// The stretches of nodes that every column but `relations` and `hits` leaves out, in order.
    #[serde(default)]
    pub copies: Vec<Copied>,
    pub url: String,
    pub title: String,
    pub content_type: String,
    pub viewport: [i32; 2],
    /// Left, top, most left, most top.
    pub scroll: [i32; 4],
    /// This window's place in `parent.frames`.
    pub index_in_parent: Option<u32>,
    /// A limit was reached.
    pub partial: bool,
    pub selector_error: Option<String>,
    /// Each attribute that the selector has tested the value of, whether it matched or not.
    pub tested: Vec<TestedAttribute>,
    /// The values of secret fields, for the worker to hide wherever the page repeats them.
    pub secrets: Vec<String>,
    #[cfg_attr(test, ts(type = "Array<string>"))]
    pub strings: Strings,
    /// For each node: its parent (-1 for the root), the string of its tag or text, its facts.
    pub nodes: Vec<i32>,
    /// Node, x, y, width, height, in the frame's viewport.
    pub boxes: Vec<f64>,
    /// Node, name string, value string, in node order.
    pub attributes: Vec<u32>,
    /// Node, signs. A node may come more than once.
    pub signs: Vec<u32>,
    /// Node, ref.
    pub refs: Vec<u32>,
    pub relations: Vec<(Relation, u32, u32)>,
    /// Boxes that scroll, each with its left, top, most left and most top.
    pub scrollers: Vec<(u32, [i32; 4])>,
    pub frames: Vec<FrameSlot>,
    /// The topmost node at the centre and at points round the edge, if anything large floats.
    pub hits: Vec<u32>,
    #[serde(default)]
    pub paint: Paint,
}

/// Siblings that are, with all inside them, as an earlier capture has them.
#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Copied {
    pub from: u32,
    pub to: u32,
    pub count: u32,
    pub parent: i32,
    /// How far they have moved, across and down.
    pub shift: [f64; 2],
}

/// How one element refers to another.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum Relation {
    /// From a control to its `label` element.
    Label,
    LabelledBy,
    Owns,
    /// To the active descendant.
    Active,
}

/// An element that holds a frame.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct FrameSlot {
    pub node: u32,
    /// Its window's place in `window.frames`.
    pub index: Option<u32>,
    /// From the element's corner to the frame's.
    pub inset: [i32; 2],
}

/// A frame of the tab, with its capture if it answered.
#[derive(Debug, Clone)]
pub struct Frame {
    pub frame_id: i32,
    pub parent_frame_id: Option<i32>,
    pub url: String,
    pub capture: Option<Capture>,
}

bitflags::bitflags! {
    /// What the probe read from a node's style and live state.
    #[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
    pub struct Facts: u32 {
        const TEXT = 1;
        const BLOCK = 1 << 1;
        const INLINE_BOX = 1 << 2;
        const POINTER = 1 << 3;
        /// It has no box, like all that is inside it.
        const UNRENDERED = 1 << 4;
        /// By `visibility`, which a descendant can undo.
        const INVISIBLE = 1 << 5;
        const KEEPS_BREAKS = 1 << 6;
        const KEEPS_SPACES = 1 << 7;
        const UPPERCASE = 1 << 8;
        const LOWERCASE = 1 << 9;
        const CAPITALIZE = 1 << 10;
        const GRAB = 1 << 11;
        const FIXED = 1 << 12;
        const ABSOLUTE = 1 << 13;
        const STICKY = 1 << 14;
        const CLIPS = 1 << 15;
        const CHECKED = 1 << 16;
        const MIXED = 1 << 17;
        const SELECTED = 1 << 18;
        const DISABLED = 1 << 19;
        const INVALID = 1 << 20;
        const FOCUSED = 1 << 21;
        const MODAL = 1 << 22;
        const SECRET = 1 << 23;
        /// It matches the request's selector.
        const MARKED = 1 << 24;
        /// Its `::before` content is not inline.
        const BOX_BEFORE = 1 << 25;
        const BOX_AFTER = 1 << 26;
        /// It is empty, has a pointer cursor, and comes first in a list item that has a list of its own.
        const LEADS_SUBLIST = 1 << 27;
        /// It takes no input. The probe reports it only where it begins.
        const INERT = 1 << 28;
        /// An image that failed to load.
        const BROKEN = 1 << 29;
        /// A modal dialog or a popover, on which the styles of its ancestors have no effect.
        const TOP_LAYER = 1 << 30;
    }
}
