//! Taking a block's lines from the last outline, after an edit that lies outside it.

use std::cmp::Reverse;
use std::rc::Rc;

use super::distiller::Distiller;
use crate::view::capture::messages::Facts;
use crate::view::tree::outline::{KeptOutline, Line, Outline, Stretch};
use crate::view::tree::page::{NodeId, Page};

impl Page {
    /// Has the outline made again, though only where it holds one of these nodes.
    pub(crate) fn outdate_outline(&mut self, mut edited: Vec<u32>) {
        let KeptOutline { current, earlier } = std::mem::take(&mut self.outline);
        let earlier = current.get().map(|outline| (outline.clone(), Vec::new())).or(earlier);
        self.outline.earlier = earlier.map(|(outline, mut others)| {
            edited.append(&mut others);
            edited.sort_unstable();
            edited.dedup();
            (outline, edited)
        });
    }
}

impl Distiller<'_> {
    /// Whether its lines will owe nothing to what has been written so far, and leave the rest alone.
    pub(super) fn stands_alone(&self, id: NodeId) -> bool {
        self.page.has(id, Facts::BLOCK)
            && id.0 >= self.silent_until
            && self.loose_runs.is_empty()
            && self.out.is_plain()
    }

    /// Writes the lines that a block had, unless it has been edited since.
    pub(super) fn repeat(&mut self, id: NodeId, earlier: &(Rc<Outline>, Vec<u32>)) -> bool {
        let ((outline, edited), end) = (earlier, self.page.node(id).end);
        if edited.get(edited.partition_point(|&it| it < id.0)).is_some_and(|&it| it < end) {
            return false;
        }
        let order = |it: &Stretch| (it.nodes.end, Reverse(it.nodes.start));
        let Ok(last) = outline.stretches.binary_search_by_key(&(end, Reverse(id.0)), order) else {
            return false;
        };
        let (old, start) = (outline.stretches[last].lines.clone(), self.out.lines.len());
        let moved = |line: usize| line - old.start + start;
        let (parent, depth) = self.out.parent();
        let old_depth = outline.lines[old.clone()].first().map_or(0, |line| line.depth);
        self.out.lines.extend(outline.lines[old.clone()].iter().map(|line| Line {
            parent: line.parent.filter(|outer| old.contains(outer)).map(moved).or(parent),
            depth: line.depth - old_depth + depth,
            context_line: None,
            ..line.clone()
        }));
        let first = outline.stretches[..last].partition_point(|it| it.nodes.end <= id.0);
        self.stretches.extend(outline.stretches[first..=last].iter().map(|it| Stretch {
            nodes: it.nodes.clone(),
            lines: moved(it.lines.start)..moved(it.lines.end),
        }));
        true
    }

    /// Forgets the stretches whose lines something after them has changed.
    pub(super) fn drop_altered_stretches(&mut self) {
        let Some(line) = self.out.altered.take() else { return };
        while self.stretches.pop_if(|it| it.lines.end > line).is_some() {}
    }
}
