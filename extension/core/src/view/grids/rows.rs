//! Puts together the rows that a grid draws in pieces, and puts them in order.

use std::collections::BTreeMap;

use super::columns::Columns;
use super::stacks::StackRow;
use crate::view::capture::messages::Facts;
use crate::view::tree::page::{NodeId, Page, PixelRect};
use crate::view::tree::role::Role;

/// Whether a row scrolls with the others, or stays above or below them.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Band {
    Header,
    Top,
    #[default]
    Body,
    Bottom,
}

#[derive(Debug, Clone)]
pub(crate) struct GridRow {
    /// The widest of its pieces.
    pub node: NodeId,
    pub index: Option<i32>,
    pub rect: PixelRect,
    pub band: Band,
    /// Each with the key of its column, unless they simply follow each other.
    pub cells: Vec<(NodeId, Option<i32>)>,
}

#[derive(Debug)]
pub(crate) struct Grid {
    pub rows: Vec<GridRow>,
    pub columns: Columns,
}

impl Grid {
    pub fn body(&self) -> impl Iterator<Item = &GridRow> {
        self.rows.iter().filter(|row| row.band == Band::Body)
    }
}

impl Page {
    /// With `by_place`, columns that have no index are told by where they are.
    pub(crate) fn grid(&self, table: NodeId, by_place: bool) -> Grid {
        let mut parts = self.table_parts(table);
        parts.sort();
        let mut rows: Vec<_> = parts.iter().flat_map(|&part| self.pieces(part)).collect();
        self.drop_spacers(&mut rows);
        let is_in_flow = |row: &GridRow| {
            self.tag(row.node) == "tr"
                && !self.has(row.node, Facts::ABSOLUTE)
                && self.ancestors(row.node).take(2).any(|outer| outer == parts[0])
        };
        let is_plain = rows.iter().all(|row| row.index.is_none() && is_in_flow(row));
        if !is_plain {
            self.mark_fixed_rows(&mut rows);
            rows = self.joined(rows);
        }
        if rows.iter().all(|row| row.band != Band::Body || row.cells.is_empty()) {
            // Its cells have no role.
            for row in rows.iter_mut().filter(|row| row.cells.is_empty() && !self.text(row.node).is_empty()) {
                let cells = self.stack_cells(&StackRow { items: vec![row.node], rect: row.rect });
                row.cells = cells.into_iter().map(|cell| (cell, None)).collect();
            }
        }
        for row in rows.iter_mut().filter(|row| row.cells.is_empty() && !self.text(row.node).is_empty()) {
            row.cells.push((row.node, None));
        }
        rows.retain(|row| !row.cells.is_empty());
        let columns = if is_plain && !by_place && !self.has_column_indexes(&rows) {
            Columns::InOrder
        } else {
            self.assign_columns(&mut rows, by_place)
        };
        Grid { rows, columns }
    }

    pub(crate) fn number(&self, id: NodeId, attribute: &str) -> Option<i32> {
        self.attribute(id, attribute)?.trim().parse().ok()
    }

    /// It names columns, and holds no data.
    pub(crate) fn is_header_row(&self, row: NodeId) -> bool {
        let (mut names, cells) = (false, self.outermost(row, |id| self.is_cell(id)));
        for cell in cells {
            match self.role_of(cell) {
                Role::ColumnHeader => names = true,
                _ if self.text(cell).is_empty() => {}
                _ => return self.parent(row).is_some_and(|group| self.tag(group) == "thead"),
            }
        }
        names
    }

    fn pieces(&self, table: NodeId) -> Vec<GridRow> {
        let (mut pieces, mut is_guess) = (Vec::<GridRow>::new(), false);
        for id in self.outermost(table, |id| self.is_row(id) || self.is_cell(id)) {
            // A cell that is in no row has its parent for one.
            let node = if self.is_row(id) { id } else { self.parent(id).unwrap_or(id) };
            if let Some(last) = pieces.last_mut().filter(|last| last.node == node) {
                last.cells.push((id, None));
                continue;
            }
            let cells: Vec<_> =
                if node == id { self.outermost(id, |id| self.is_cell(id)).collect() } else { vec![id] };
            let index = [node].iter().chain(cells.first()).find_map(|&id| self.number(id, "aria-rowindex"));
            let mut rect = self.bounds(node);
            let before = pieces.last().filter(|last| self.parent(last.node) == self.parent(node));
            // Rows far below the viewport are not measured, or only some of them are.
            is_guess = before.is_some()
                && (rect == PixelRect::default()
                    || (is_guess && !self.has(node, Facts::ABSOLUTE) && index.is_none()));
            if let Some(before) = before.filter(|_| is_guess) {
                rect = PixelRect {
                    y: before.rect.y.saturating_add(before.rect.height).min(1 << 28),
                    ..before.rect
                };
            }
            let is_first = pieces.last().is_none_or(|last| last.band == Band::Header)
                || (before.is_none() && self.leads(node, rect, &pieces[0]));
            let band = match self.parent(node).map(|group| self.tag(group)) {
                Some("tfoot") => Band::Bottom,
                _ if is_first && self.is_header_row(node) => Band::Header,
                _ => Band::Body,
            };
            let cells = cells.into_iter().map(|cell| (cell, None)).collect();
            pieces.push(GridRow { node, index: index.filter(|&index| index > 0), rect, band, cells });
        }
        pieces
    }

    /// Whether a row that begins a later group is drawn at the top all the same. Otherwise it heads only its group.
    fn leads(&self, row: NodeId, rect: PixelRect, first: &GridRow) -> bool {
        let group = self.parent(row).unwrap_or(row);
        let is_own_table = self
            .ancestors(row)
            .take(2)
            .any(|outer| self.tag(outer) == "table" && !self.contains(outer, first.node));
        is_own_table
            || self.tag(group) == "thead"
            || self.number(row, "aria-rowindex") == Some(1)
            || (rect.height > 0 && rect.y <= first.rect.y + 1)
            || (self.tag(group) != "tbody"
                && self.outermost(group, |id| self.is_row(id)).all(|id| self.is_header_row(id)))
    }

    /// Leaves out the empty rows that only keep room, and a header that only sets widths.
    fn drop_spacers(&self, rows: &mut Vec<GridRow>) {
        let is_blank = |row: &GridRow| {
            row.index.is_none()
                && row.cells.len() <= 1
                && self.subtree(row.node).len() <= 3
                && self.text(row.node).is_empty()
        };
        if rows.iter().any(|row| is_blank(row) && self.subtree(row.node).any(|id| self.is_sized(id))) {
            rows.retain(|row| !is_blank(row));
        }
        let is_flat = |row: &GridRow| row.band == Band::Header && self.seen_text(row.node).is_empty();
        let tables = rows.iter().filter(|row| row.band == Band::Header && !is_flat(row));
        if let Some(shown) = tables.map(|row| self.parent(row.node)).next() {
            rows.retain(|row| !(is_flat(row) && self.parent(row.node) != shown && row.rect.height < 8));
        }
    }

    /// A few rows that stick, or that lie outside the box in which the others scroll, are not of the body.
    fn mark_fixed_rows(&self, rows: &mut [GridRow]) {
        let holder = |row: &GridRow| {
            let stays = |&id: &NodeId| {
                self.has(id, Facts::STICKY) || self.scrollers.get(&id).is_some_and(|it| it[3] > 0)
            };
            self.ancestors(row.node).take(8).find(stays)
        };
        let mut counts = BTreeMap::<_, usize>::new();
        rows.iter()
            .filter(|row| row.band == Band::Body)
            .for_each(|row| *counts.entry(holder(row)).or_default() += 1);
        let Some((&main, &most)) = counts.iter().max_by_key(|(_, count)| **count) else { return };
        let first = rows.iter().position(|row| row.band == Band::Body && holder(row) == main).unwrap_or(0);
        for (at, row) in rows.iter_mut().enumerate().filter(|_| counts.len() > 1) {
            if row.band == Band::Body && counts[&holder(row)] * 2 < most {
                row.band = if at < first { Band::Top } else { Band::Bottom };
            }
        }
    }

    /// Pieces are of one row if they have the same index or, failing that, the same height in different boxes.
    fn joined(&self, mut pieces: Vec<GridRow>) -> Vec<GridRow> {
        let body = || pieces.iter().filter(|row| row.band == Band::Body);
        let places =
            body().map(|row| (self.parent(row.node), row.index)).collect::<std::collections::BTreeSet<_>>();
        // An index that two rows of one box share says nothing.
        let is_indexed = body().all(|row| row.index.is_some()) && places.len() == body().count();
        let is_measured = pieces.iter().all(|row| row.rect != PixelRect::default());
        // What has been scrolled out of a box is still to the right of pinned columns.
        let left = |row: &GridRow| {
            let boxes = self.ancestors(row.node).take(4).filter(|&outer| self.has(outer, Facts::CLIPS));
            boxes.map(|outer| self.node(outer).rect.x).fold(row.rect.x, i32::max)
        };
        pieces.iter_mut().filter(|_| !is_indexed).for_each(|row| row.index = None);
        pieces.sort_by_key(|row| {
            let place = if is_measured { row.rect.y } else { 0 };
            let is_counted = is_indexed && row.band == Band::Body;
            (row.band, row.index.filter(|_| is_counted).unwrap_or(place))
        });
        let is_same = |one: &GridRow, other: &GridRow| match (one.index, other.index) {
            _ if one.band != other.band || self.parent(one.node) == self.parent(other.node) => false,
            (Some(one), Some(other)) => one == other,
            _ => is_measured && (one.rect.y - other.rect.y).abs() <= 1 && one.rect.height > 1,
        };
        let join = |same: &mut [GridRow]| {
            same.sort_by_key(left);
            let mut cells: Vec<(NodeId, Option<i32>)> = Vec::new();
            for piece in &*same {
                // Pinned columns may be copies that lie over the others.
                let is_copy = |id: NodeId, other: NodeId| {
                    self.bounds(id).area() > 0
                        && self.bounds(id).x == self.bounds(other).x
                        && self.text(id) == self.text(other)
                };
                let new =
                    piece.cells.iter().filter(|(id, _)| !cells.iter().any(|(other, _)| is_copy(*id, *other)));
                cells.extend(new.copied().collect::<Vec<_>>());
            }
            let main = same.iter().max_by_key(|piece| piece.rect.width).unwrap_or(&same[0]);
            GridRow { cells, ..main.clone() }
        };
        pieces.chunk_by_mut(is_same).map(join).collect()
    }
}
