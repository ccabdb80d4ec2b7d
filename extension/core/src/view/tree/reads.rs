//! Which texts and states went into what has been worked out of a page. A change to any other leaves all that as it is.

use std::cell::Cell;
use std::ops::Range;

use super::page::NodeId;
use crate::view::capture::messages::Facts;

/// Those that count as [`Aspect::State`].
pub(crate) const STATE_FACTS: Facts = Facts::CHECKED.union(Facts::INVALID);
const EVERY_NODE: (u32, u32) = (0, u32::MAX);

#[derive(Debug, Clone, Copy)]
pub(crate) enum Aspect {
    /// All the text inside it.
    Text = 1,
    /// Its value, and whether it is checked or invalid.
    State = 2,
    Focus = 4,
}

#[derive(Debug, Default)]
pub(crate) struct Reads {
    /// By node, as the bits of `Aspect`.
    marks: Vec<Cell<u8>>,
    /// The nodes whose reading is not noted just now.
    free: Cell<(u32, u32)>,
}

impl Reads {
    pub fn new(nodes: usize) -> Self {
        Self { marks: vec![Cell::new(0); nodes], free: Cell::new(EVERY_NODE) }
    }

    #[inline]
    pub fn note(&self, id: NodeId, aspect: Aspect) {
        let (start, end) = self.free.get();
        if !(start..end).contains(&id.0)
            && let Some(mark) = self.marks.get(id.index())
        {
            mark.set(mark.get() | aspect as u8);
        }
    }

    pub fn has(&self, id: NodeId, aspect: Aspect) -> bool {
        self.marks[id.index()].get() & aspect as u8 != 0
    }

    /// Runs `work`, whose result is kept, and notes what it reads.
    pub fn noting<T>(&self, work: impl FnOnce() -> T) -> T {
        self.apart_from(0..0, work)
    }

    /// Runs `work`, whose result is redone whenever any of it changes.
    pub fn freely<T>(&self, work: impl FnOnce() -> T) -> T {
        self.apart_from(EVERY_NODE.0..EVERY_NODE.1, work)
    }

    /// Runs `work`, whose result is redone whenever one of these nodes changes.
    pub fn apart_from<T>(&self, nodes: Range<u32>, work: impl FnOnce() -> T) -> T {
        let outer = self.free.replace((nodes.start, nodes.end));
        let result = work();
        self.free.set(outer);
        result
    }
}
