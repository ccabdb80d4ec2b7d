//! The parts of a grid that a script scrolls along with its body.

use std::collections::BTreeSet;

use super::room::Axis;
use super::rows::Band;
use crate::view::capture::messages::Facts;
use crate::view::sight::Unseen;
use crate::view::tree::page::{NodeId, Page};

impl Page {
    /// A header or a pinned column hides its overflow, and yet comes into view with the cells that it belongs to.
    pub(crate) fn settle_followers(&mut self) {
        let is_cut_off = |id: NodeId| self.node(id).unseen == Some(Unseen::Clipped);
        let cut_off = self.nodes().filter(|&id| is_cut_off(id) && self.is_cell(id));
        let tables: BTreeSet<_> = cut_off.filter_map(|cell| self.table_around(cell)).collect();
        if tables.is_empty() {
            return;
        }
        let mut followers = Vec::new();
        for table in tables.into_iter().map(|table| self.table_parts(table)[0]).collect::<BTreeSet<_>>() {
            let grid = self.grid(table, false);
            let shows = |cell: NodeId| self.node(cell).unseen.is_none();
            let scroller = grid.body().next().map(|row| self.scroller(table, row.node, Axis::Across));
            let scrolls_across =
                scroller.is_some_and(|id| self.scrollers.get(&id).is_some_and(|range| range[2] > 0));
            for row in &grid.rows {
                let beside = row.cells.iter().map(|cell| cell.0).find(|&cell| shows(cell));
                let follows = |&cell: &NodeId| {
                    let rect = self.bounds(cell);
                    let is_apart =
                        |other| self.ancestors(cell).take(3).all(|outer| !self.contains(outer, other));
                    let is_led = match row.band {
                        Band::Body => {
                            beside.is_some_and(|other| is_apart(other) && !self.node(other).on_screen)
                        }
                        _ => scrolls_across && beside.is_some(),
                    };
                    is_cut_off(cell) && rect.width.min(rect.height) > 8 && is_led
                };
                followers.extend(row.cells.iter().map(|cell| cell.0).filter(follows));
            }
        }
        for cell in followers {
            let mut hidden_until = 0;
            for id in self.subtree(cell) {
                let rect = self.node(id).rect;
                // What a box inside the cell cuts off stays unseen.
                if self.has(id, Facts::CLIPS) && rect.width.min(rect.height) <= 2 {
                    hidden_until = hidden_until.max(self.node(id).end);
                }
                let unseen = &mut self.tree[id.index()].unseen;
                *unseen = unseen.filter(|&why| why != Unseen::Clipped || id.0 < hidden_until);
            }
        }
        // It has noted what was unseen.
        self.page_text = Default::default();
    }
}
