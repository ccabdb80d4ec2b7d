//! Finds the lists of which the page holds only a part.

use std::collections::{BTreeMap, BTreeSet};

use super::room::{Axis, estimate};
use super::rows::{Band, Grid};
use super::stacks::{Stack, union};
use crate::view::capture::messages::Facts;
use crate::view::tree::page::{NodeId, Page};
use crate::view::tree::portion::{Portion, Share, Total};
use crate::view::tree::role::Role;

/// A list that draws only what is in view has far fewer nodes.
const MAX_NODES: usize = 40_000;
/// Bounds the work on a page with very many sized boxes.
const MAX_NODES_SEARCHED: usize = 200_000;

impl Page {
    pub(crate) fn find_portions(&mut self) {
        let (mut tables, mut items, mut scopes) = (BTreeSet::new(), Vec::new(), BTreeSet::new());
        for id in self.nodes().filter(|&id| self.is_visible(id)) {
            for (name, _) in self.attributes_of(id) {
                match name {
                    "aria-rowcount" | "aria-colcount" => tables.extend(self.table_around(id)),
                    "aria-setsize" if self.is_row(id) => tables.extend(self.table_around(id)),
                    "aria-setsize" => items.push(id),
                    "sized" => scopes.extend(self.scope_of_sized(id)),
                    _ => {}
                }
            }
        }
        let is_placed =
            |id: NodeId| self.subtree(id).skip(1).take(12).any(|inner| self.has(inner, Facts::ABSOLUTE));
        scopes.extend(self.scrollers.keys().filter(|&&id| is_placed(id)));

        let mut portions = self.partial_sets(&items);
        let mut searched = 0;
        for scope in scopes.into_iter().filter(|&id| self.subtree(id).len() <= MAX_NODES) {
            searched += self.subtree(scope).len();
            let Some(stack) = (searched <= MAX_NODES_SEARCHED).then(|| self.stack(scope, false)).flatten()
            else {
                continue;
            };
            if let Some(table) = self.table_of(&stack) {
                tables.insert(table);
            } else if let Some(portion) = self.stack_portion(scope, &stack)
                && !portions
                    .keys()
                    .any(|&list| self.contains(list, stack.container) || self.contains(scope, list))
            {
                portions.insert(scope, portion);
            }
        }
        let tables: BTreeSet<_> = tables.into_iter().map(|table| self.table_parts(table)[0]).collect();
        portions.extend(tables.into_iter().filter_map(|table| Some((table, self.table_portion(table)?))));
        portions.retain(|&list, _| self.is_seen(list) || !self.seen_text(list).is_empty());
        self.portions = portions;
    }

    /// Where to look for the rows that a sized box may keep room for.
    fn scope_of_sized(&self, sized: NodeId) -> Option<NodeId> {
        let holder = self.self_and_ancestors(sized).take(4).find(|&id| !self.text(id).is_empty())?;
        let is_bare = |&outer: &NodeId| self.text(outer).len() < 2 * self.text(holder).len();
        let mut around = self.self_and_ancestors(holder).take(8).take_while(is_bare);
        let scroller = around.find(|id| self.scrollers.contains_key(id));
        scroller.or(Some(holder).filter(|&id| !matches!(self.tag(id), "html" | "body")))
    }

    /// The table whose rows these are.
    pub(crate) fn table_of(&self, stack: &Stack) -> Option<NodeId> {
        let item = stack.rows.get(stack.rows.len() / 2)?.items[0];
        let row = self.subtree(item).take(3).find(|&id| self.role_of(id) == Role::Row)?;
        self.table_around(row).map(|table| self.table_parts(table)[0])
    }

    /// By `aria-setsize`. Each level of a tree is a set of its own.
    fn partial_sets(&self, items: &[NodeId]) -> BTreeMap<NodeId, Portion> {
        let mut sets = BTreeMap::<_, usize>::new();
        for &item in items {
            let role = self.role_of(item);
            let is_row = matches!(
                role,
                Role::ListItem | Role::Option | Role::Article | Role::TreeItem | Role::Generic
            );
            let is_list = |&id: &NodeId| {
                matches!(self.role_of(id), Role::List | Role::Listbox | Role::Feed | Role::Tree)
                    || self.scrollers.contains_key(&id)
            };
            let list = self.ancestors(item).take(8).find(is_list).or_else(|| self.ancestors(item).nth(1));
            if let (true, Some(list), Some(size)) = (is_row, list, self.number(item, "aria-setsize")) {
                *sets.entry((list, self.number(item, "aria-level"), size)).or_default() += 1;
            }
        }
        let mut lists = BTreeMap::<NodeId, (usize, usize, usize, bool)>::new();
        for ((list, _, size), count) in sets {
            let (drawn, total, sets, is_open) = lists.entry(list).or_default();
            (*drawn, *sets, *is_open) = (*drawn + count, *sets + 1, *is_open || size < 0);
            *total += count.max(usize::try_from(size).unwrap_or(0));
        }
        let portion = |(list, (drawn, total, sets, is_open)): (NodeId, (usize, usize, usize, bool))| {
            let total = if is_open || sets > 1 {
                (is_open || total > drawn).then_some(Total::Unknown)
            } else {
                (total > drawn).then_some(Total::Stated(total))
            };
            Some((list, Portion { rows: Some(Share(drawn, total?)), ..Default::default() }))
        };
        lists.into_iter().filter_map(portion).collect()
    }

    fn stack_portion(&self, list: NodeId, stack: &Stack) -> Option<Portion> {
        let is_prose = |id: NodeId| {
            matches!(self.role_of(id), Role::Paragraph | Role::Heading) && !self.has(id, Facts::ABSOLUTE)
        };
        if stack.rows.iter().any(|row| is_prose(row.items[0])) {
            return None;
        }
        let scroller = self.scroller(list, stack.container, Axis::Down);
        // Some lists leave an empty box for each row that is out of view.
        let filled = stack.rows.iter().filter(|row| row.items.iter().any(|&item| self.has_content(item)));
        let boxes: Vec<_> = filled.map(|row| Axis::Down.of(row.rect)).collect();
        let room =
            self.reserve(stack.container, scroller, stack.rows.iter().map(|row| row.rect).reduce(union)?);
        let total = room.and_then(|room| estimate(&boxes, room, Axis::Down.of(self.opening(scroller))));
        let rows = total.map(|total| Share(boxes.len(), Total::About(total)));
        let columns =
            self.missing_columns(list, stack.container, &self.stack_cells(&stack.rows[boxes.len() / 2]));
        rows.or(columns).map(|_| Portion { is_table: false, rows, columns })
    }

    /// By the room to the sides of one row's cells.
    pub(crate) fn missing_columns(&self, list: NodeId, container: NodeId, cells: &[NodeId]) -> Option<Share> {
        let scroller = self.scroller(list, container, Axis::Across);
        let [left, _, most, _] = self.scroll_range(scroller).filter(|_| !self.is_document_root(scroller))?;
        let view = Axis::Across.of(self.opening(scroller));
        let mut boxes: Vec<_> = cells.iter().map(|&cell| Axis::Across.of(self.bounds(cell))).collect();
        boxes.sort_unstable();
        let start = view.0 - if left < 0 { most + left } else { left };
        let total = estimate(&boxes, (start, start + view.1 - view.0 + most - 15), view);
        let total = total.or_else(|| estimate(&boxes, (start, start + view.1 - view.0 + most), view))?;
        Some(Share(cells.len(), Total::About(total)))
    }

    /// How many rows a table says that it has below its header.
    pub(crate) fn stated_rows(&self, table: NodeId, grid: &Grid) -> Option<Total> {
        let count = self.table_parts(table).into_iter().find_map(|part| self.number(part, "aria-rowcount"));
        let Some(count) = count else {
            let is_flat = grid.body().all(|row| self.number(row.node, "aria-level").unwrap_or(1) == 1);
            let size = self.number(grid.body().next().filter(|_| is_flat)?.node, "aria-setsize")?;
            return Some(usize::try_from(size).map_or(Total::Unknown, Total::Stated));
        };
        let headers = grid.rows.iter().filter(|row| row.band == Band::Header).count();
        let first = grid.body().find_map(|row| row.index).map_or(usize::MAX, |index| index as usize - 1);
        Some(
            usize::try_from(count)
                .map_or(Total::Unknown, |count| Total::Stated(count.saturating_sub(headers.min(first)))),
        )
    }

    /// How many columns a table lacks, by its own word or by the room that it keeps.
    pub(crate) fn column_share(&self, table: NodeId, grid: &Grid) -> Option<Share> {
        let row = grid.body().max_by_key(|row| row.cells.len())?;
        let width = |row: &super::rows::GridRow| {
            row.cells.iter().map(|&(cell, _)| self.column_span(cell)).sum::<usize>()
        };
        let drawn = grid.body().map(width).max()?;
        match self.number(table, "aria-colcount").and_then(|count| usize::try_from(count).ok()) {
            Some(count) => (drawn < count).then_some(Share(drawn, Total::Stated(count))),
            None => {
                let cells: Vec<_> = row.cells.iter().map(|cell| cell.0).collect();
                self.missing_columns(table, self.parent(row.node)?, &cells)
            }
        }
    }

    fn table_portion(&self, table: NodeId) -> Option<Portion> {
        let grid = self.grid(table, false);
        let drawn = grid.rows.iter().filter(|row| row.band != Band::Header).count();
        let container = grid.body().nth(grid.body().count() / 2).and_then(|row| self.parent(row.node));
        let scroller = self.scroller(table, container.unwrap_or(table), Axis::Down);
        let by_room = || {
            let boxes: Vec<_> = grid.body().map(|row| Axis::Down.of(row.rect)).collect();
            let room = self.reserve(container?, scroller, grid.body().map(|row| row.rect).reduce(union)?)?;
            let total = estimate(&boxes, room, Axis::Down.of(self.opening(scroller)))?;
            Some(Total::About(total + drawn - boxes.len()))
        };
        let scrolls = self.scroll_range(scroller).is_none_or(|range| range[3] > 0);
        let total = match self.stated_rows(table, &grid) {
            Some(Total::Stated(total)) => (drawn < total).then_some(Total::Stated(total)),
            Some(unknown) => by_room().or(scrolls.then_some(unknown)),
            None => by_room(),
        };
        let (rows, columns) = (total.map(|total| Share(drawn, total)), self.column_share(table, &grid));
        rows.or(columns).map(|_| Portion { is_table: true, rows, columns })
    }
}
