//! A page as lines, free of the tree they came from.

use std::cell::OnceCell;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

use lendtab_protocol::RefId;

/// A token is reckoned as this many characters.
pub(crate) const CHARACTERS_PER_TOKEN: usize = 4;
/// Deeper lines are indented no further, so that output grows with content and not with nesting.
const MAX_INDENT: usize = 24;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum LineKind {
    #[default]
    Text,
    Heading,
    /// It introduces the lines under it.
    Group,
    Control,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Line {
    pub text: String,
    pub kind: LineKind,
    pub reference: Option<RefId>,
    /// The part of `text` that names a link's host.
    pub host: std::ops::Range<usize>,
    /// A hash of the address that a link leads to.
    pub destination: Option<u64>,
    /// The part of `text` that is its context, and the line above that says the same.
    pub context: std::ops::Range<usize>,
    pub context_line: Option<usize>,
    pub depth: usize,
    /// The line it stands under.
    pub parent: Option<usize>,
    /// A hash of what it says, apart from focus, scrolling and context.
    pub key: u64,
    pub on_screen: bool,
    pub pinned: bool,
}

impl Line {
    pub fn indent(&self) -> usize {
        2 * self.depth.min(MAX_INDENT)
    }
}

pub(crate) fn key_of(parts: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    parts.hash(&mut hasher);
    hasher.finish()
}

/// The layer in front of the page.
#[derive(Debug, Clone, Copy)]
pub(crate) struct FrontLayer {
    /// How many of the first lines are its own.
    pub lines: usize,
    pub is_modal: bool,
    pub cover: i64,
}

/// The lines of a block that owe nothing to those around them.
#[derive(Debug, Clone)]
pub(crate) struct Stretch {
    pub nodes: std::ops::Range<u32>,
    pub lines: std::ops::Range<usize>,
}

#[derive(Debug, Clone, Default)]
pub struct Outline {
    /// In the order in which they end, inner ones first.
    pub(crate) stretches: Vec<Stretch>,
    pub(crate) lines: Vec<Line>,
    pub(crate) front: Option<FrontLayer>,
    pub(crate) url: String,
    pub(crate) title: String,
    pub(crate) viewport: [i32; 2],
    pub(crate) scroll: [i32; 4],
    pub(crate) warnings: Vec<String>,
    /// The capture stopped at a limit.
    pub(crate) partial: bool,
}

/// A page's outline, once it has been made.
#[derive(Debug, Clone, Default)]
pub(crate) struct KeptOutline {
    pub current: Rc<OnceCell<Rc<Outline>>>,
    /// One from before an edit, with the nodes that were edited.
    pub earlier: Option<(Rc<Outline>, Vec<u32>)>,
}

impl Outline {
    /// Where it first differs from `before`, and the lines of that and of itself up to where they last differ.
    pub(crate) fn differing_lines<'a>(&'a self, before: &'a Self) -> (usize, [&'a [Line]; 2]) {
        let is_same = |(old, new): &(&Line, &Line)| old.key == new.key;
        let start = before.lines.iter().zip(&self.lines).take_while(is_same).count();
        let [old, new] = [&before.lines[start..], &self.lines[start..]];
        let end = old.iter().rev().zip(new.iter().rev()).take_while(is_same).count();
        (start, [&old[..old.len() - end], &new[..new.len() - end]])
    }

    /// A line's ancestors, from the nearest.
    pub(crate) fn ancestors(&self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.lines[index].parent, |&inner| self.lines[inner].parent)
    }
}

/// Such as `y=120/900`: how far it is scrolled and how far it can be, on each axis that scrolls.
pub(crate) fn scroll_position([left, top, max_left, max_top]: [i32; 4]) -> String {
    let axes = [("x", left, max_left), ("y", top, max_top)].into_iter().filter(|&(.., most)| most > 0);
    axes.map(|(axis, at, most)| format!("{axis}={at}/{most}")).collect::<Vec<_>>().join(" ")
}

/// Such as `1 line` or `3 refs`.
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
