//! Finds the tables that together draw one grid.

use crate::view::capture::messages::Facts;
use crate::view::tree::page::{NodeId, Page, WalkEvent};
use crate::view::tree::role::{Role, Traits};

/// How many wrappers may lie between a part and the box that holds all parts.
const MAX_DEPTH: usize = 6;
/// Parts that stand side by side are no further apart.
const MAX_GAP: i32 = 2;

impl Page {
    pub(crate) fn is_cell(&self, id: NodeId) -> bool {
        self.role_of(id).is(Traits::CELL) || matches!(self.tag(id), "td" | "th")
    }

    pub(crate) fn is_row(&self, id: NodeId) -> bool {
        self.role_of(id) == Role::Row || self.tag(id) == "tr"
    }

    /// The visible descendants that pass `test` and are not inside another that does.
    pub(crate) fn outermost(
        &self,
        root: NodeId,
        test: impl Fn(NodeId) -> bool,
    ) -> impl Iterator<Item = NodeId> {
        let mut walk = self.walk(root);
        std::iter::from_fn(move || {
            loop {
                if let WalkEvent::Enter(id) = walk.next()?
                    && id != root
                    && self.is_visible(id)
                    && test(id)
                {
                    walk.skip_children();
                    return Some(id);
                }
            }
        })
    }

    /// The outermost table that `id` is or is in, without leaving a cell.
    pub(crate) fn table_around(&self, id: NodeId) -> Option<NodeId> {
        let around = self.self_and_ancestors(id).take_while(|&outer| outer == id || !self.is_cell(outer));
        around.take(4 * MAX_DEPTH).filter(|&outer| self.role_of(outer).is_table()).last()
    }

    /// The tables that are drawn as one with `table`. The first has the most text, and stands for them all.
    pub(crate) fn table_parts(&self, table: NodeId) -> Vec<NodeId> {
        let table = self.table_around(table).unwrap_or(table);
        let groups = self.worked_out(&self.split_tables, || self.find_split_tables());
        groups.iter().find(|parts| parts.contains(&table)).cloned().unwrap_or_else(|| vec![table])
    }

    fn find_split_tables(&self) -> Vec<Vec<NodeId>> {
        let is_table = |&id: &NodeId| {
            self.role_of(id).is_table() && self.is_visible(id) && self.table_around(id) == Some(id)
        };
        let mut groups: Vec<Vec<NodeId>> = Vec::new();
        for table in self.nodes().filter(is_table) {
            match groups.last_mut() {
                Some(parts) if self.continues(parts, table) => parts.push(table),
                _ => groups.push(vec![table]),
            }
        }
        groups.retain(|parts| parts.len() > 1);
        for parts in &mut groups {
            let weight = |part: NodeId| (!self.is_only_header(part), self.text(part).len());
            parts.sort_by_key(|&part| std::cmp::Reverse(weight(part)));
        }
        groups
    }

    /// Whether `next` is a further part of the same grid.
    fn continues(&self, parts: &[NodeId], next: NodeId) -> bool {
        let last = parts[parts.len() - 1];
        // It matters only whether there is any text between them.
        let page_text = self.page_text_for(last);
        let between = page_text.text.get(page_text.span(last).end..page_text.span(next).start);
        parts.len() < 2 * MAX_DEPTH
            && !self.contains(last, next)
            && between.is_some_and(|text| text.trim().is_empty())
            && self.ancestors(next).take(MAX_DEPTH).any(|outer| self.contains(outer, last))
            && parts.iter().any(|&part| {
                self.heads(part, next) || self.heads(next, part) || self.stand_together(part, next)
            })
    }

    /// Whether `header` names the columns of `body`, which shows no names of its own.
    fn heads(&self, header: NodeId, body: NodeId) -> bool {
        let width = |table| {
            let spans =
                |row| self.outermost(row, |id| self.is_cell(id)).map(|cell| self.column_span(cell)).sum();
            self.outermost(table, |id| self.is_row(id)).take(3).map(spans).max().unwrap_or(0_usize)
        };
        let (top, own) = (self.node(header).rect, self.node(body).rect);
        let is_beside =
            top.area() > 0 && own.area() > 0 && (top.x - own.x).abs() * 2 > top.width.max(own.width);
        let shows_names = || {
            let first = self.outermost(body, |id| self.is_row(id)).next();
            first.is_some_and(|row| self.is_header_row(row) && !self.seen_text(row).is_empty())
        };
        // A header may have a cell more, above the scroll bar.
        self.is_only_header(header)
            && !is_beside
            && !shows_names()
            && width(header).abs_diff(width(body)) <= 1
    }

    fn is_only_header(&self, table: NodeId) -> bool {
        let mut rows = self.outermost(table, |id| self.is_row(id)).peekable();
        rows.peek().is_some() && rows.all(|row| self.is_header_row(row))
    }

    /// Pinned columns touch or overlap the others, row for row, and one of the two has a box that scrolls or clips.
    fn stand_together(&self, one: NodeId, other: NodeId) -> bool {
        let own_box = |table: NodeId, beside: NodeId| {
            let mut own = self.self_and_ancestors(table).take_while(|&outer| !self.contains(outer, beside));
            own.find(|&outer| self.has(outer, Facts::CLIPS | Facts::ABSOLUTE))
        };
        let boxes = [own_box(one, other), own_box(other, one)];
        let [a, b] = [boxes[0].unwrap_or(one), boxes[1].unwrap_or(other)].map(|id| self.node(id).rect);
        let places = |table| {
            let rows = self.outermost(table, |id| self.is_row(id)).take(3);
            rows.map(|row| (self.bounds(row).y, self.bounds(row).height)).collect::<Vec<_>>()
        };
        boxes != [None, None]
            && a.area().min(b.area()) > 0
            && a.x.max(b.x) <= (a.x + a.width).min(b.x + b.width) + MAX_GAP
            && places(one).first().is_some_and(|place| place.1 > 0)
            && places(one) == places(other)
    }
}
