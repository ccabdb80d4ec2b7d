//! Tells which column each cell of a grid is in.

use std::collections::BTreeSet;

use super::rows::GridRow;
use crate::view::tree::page::{NodeId, Page};

/// HTML's own limit on `colspan`.
const MAX_COLSPAN: usize = 1000;
const MAX_COLUMNS: usize = 5000;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) enum Columns {
    /// Each cell takes the next free place.
    #[default]
    InOrder,
    /// The values of `aria-colindex`, in order.
    Indexed(Vec<i32>),
    /// The left edges, in order.
    Placed(Vec<i32>),
}

impl Columns {
    pub fn keys(&self) -> &[i32] {
        match self {
            Self::InOrder => &[],
            Self::Indexed(keys) | Self::Placed(keys) => keys,
        }
    }
}

impl Page {
    pub(crate) fn span(&self, cell: NodeId, names: [&str; 2]) -> Option<usize> {
        names.iter().find_map(|name| self.attribute(cell, name)?.trim().parse().ok())
    }

    pub(crate) fn column_span(&self, cell: NodeId) -> usize {
        self.span(cell, ["colspan", "aria-colspan"]).unwrap_or(1).clamp(1, MAX_COLSPAN)
    }

    pub(super) fn has_column_indexes(&self, rows: &[GridRow]) -> bool {
        rows.iter().take(3).flat_map(|row| &row.cells).any(|&(cell, _)| self.column_index(cell).is_some())
    }

    fn column_index(&self, id: NodeId) -> Option<i32> {
        self.number(id, "aria-colindex").filter(|index| (1..1 << 24).contains(index))
    }

    pub(super) fn assign_columns(&self, rows: &mut [GridRow], by_place: bool) -> Columns {
        if self.has_column_indexes(rows)
            && let Some(keys) = self.by_index(rows)
        {
            return Columns::Indexed(keys);
        }
        let width = |row: &GridRow| row.cells.iter().map(|&(cell, _)| self.column_span(cell)).sum::<usize>();
        let cells = || rows.iter().flat_map(|row| &row.cells).map(|&(cell, _)| cell);
        let is_ragged = rows.windows(2).any(|pair| width(&pair[0]) != width(&pair[1]))
            && cells().all(|cell| self.span(cell, ["rowspan", "aria-rowspan"]).unwrap_or(1) == 1);
        if (by_place || is_ragged)
            && cells().all(|cell| self.bounds(cell).height > 0)
            && let Some(keys) = self.by_place(rows)
        {
            return Columns::Placed(keys);
        }
        rows.iter_mut().flat_map(|row| &mut row.cells).for_each(|cell| cell.1 = None);
        Columns::InOrder
    }

    /// None if two different cells of a row claim one column.
    fn by_index(&self, rows: &mut [GridRow]) -> Option<Vec<i32>> {
        let edges = |row: &GridRow| {
            let edge = |&(cell, _): &(NodeId, _)| Some((self.bounds(cell), self.column_index(cell)?));
            row.cells.iter().filter_map(edge).filter(|(rect, _)| rect.area() > 0).collect::<Vec<_>>()
        };
        let edges = rows.iter().take(8).map(edges).max_by_key(Vec::len).unwrap_or_default();
        let mut keys = BTreeSet::new();
        for row in rows {
            let mut next = self.column_index(row.node).unwrap_or(1);
            for (cell, key) in &mut row.cells {
                let rect = self.bounds(*cell);
                let above = || edges.iter().find(|(it, _)| rect.area() > 0 && (it.x - rect.x).abs() <= 2);
                let index = self.column_index(*cell).or_else(|| Some(above()?.1)).unwrap_or(next);
                next = index + self.column_span(*cell) as i32;
                keys.extend(index..next);
                *key = Some(index);
                if keys.len() > MAX_COLUMNS {
                    return None;
                }
            }
            let mut cells = row.cells.clone();
            cells.sort_by_key(|&(cell, key)| (key, self.text(cell).is_empty()));
            let is_copy = |one: NodeId, other: NodeId| ["", self.text(one)].contains(&self.text(other));
            if cells.windows(2).any(|pair| pair[0].1 == pair[1].1 && !is_copy(pair[0].0, pair[1].0)) {
                return None;
            }
            cells.dedup_by_key(|cell| cell.1);
            row.cells = cells;
        }
        Some(keys.into_iter().collect())
    }

    fn by_place(&self, rows: &mut [GridRow]) -> Option<Vec<i32>> {
        let mut keys = BTreeSet::<i32>::new();
        for row in rows {
            let mut taken = BTreeSet::new();
            for (cell, key) in &mut row.cells {
                let rect = self.bounds(*cell);
                let slack = (rect.width / 3).clamp(2, 24);
                let near = keys.range(rect.x - slack..=rect.x + slack).filter(|&key| !taken.contains(key));
                // A pinned column may lie exactly over another.
                let free = || (rect.x..).find(|key| !keys.contains(key));
                let found = near.copied().min_by_key(|key| (key - rect.x).abs()).or_else(free)?;
                keys.insert(found);
                taken.insert(found);
                *key = Some(found);
            }
            if keys.len() > MAX_COLUMNS {
                return None;
            }
            row.cells.sort_by_key(|cell| cell.1);
        }
        Some(keys.into_iter().collect())
    }
}
