//! Whether an element that listens for presses is a control, or only hears those meant for what is in it.

use crate::view::capture::messages::Facts;
use crate::view::capture::signs::Signs;
use crate::view::tree::page::{NodeId, Page};
use crate::view::tree::role::{Role, Traits};

/// In pixels. A taller box is a part of the page, unless it is one of several cards.
const MAX_LONE_HEIGHT: i32 = 120;
const MAX_CARD_HEIGHT: i32 = 480;
const MAX_LONE_LINES: usize = 3;
/// The cells of a month get refs. Those of a larger table stay on their rows' lines.
const MAX_CELLS: usize = 49;
const MAX_NODES: usize = 400;

impl Page {
    /// `controls` is how many it holds.
    pub(super) fn listens_for_itself(&self, id: NodeId, controls: u32) -> bool {
        let (role, height) = (self.role_of(id), self.node(id).rect.height);
        if !self.has_sign(id, Signs::LISTENS)
            || height > MAX_CARD_HEIGHT
            || self.subtree(id).len() > MAX_NODES
        {
            return false;
        }
        match role {
            Role::Row | Role::ListItem | Role::ColumnHeader => true,
            _ if role.is(Traits::CELL) => controls == 0 && self.has_few_listening_cells(id),
            Role::List | Role::RowGroup | Role::Form => false,
            _ if role.is(Traits::GROUP) || self.tag(id) == "pre" => false,
            Role::Img => true,
            _ if self.has_listening_twin(id) => true,
            _ => height <= MAX_LONE_HEIGHT && controls <= 1 && self.is_one_thing(id),
        }
    }

    /// Whether it is one of a row of icons that each have a tooltip. That gives away a toolbar whose listeners
    /// were added before the tab was lent.
    pub(super) fn is_in_row_of_tools(&self, id: NodeId) -> bool {
        let has_tip = |&tool: &NodeId| self.non_blank_attribute(tool, "data-tooltip").is_some();
        let tools = |bar| self.children(bar).take(32).filter(has_tip).filter(|&it| self.text(it).is_empty());
        has_tip(&id) && self.parent(id).is_some_and(|bar| tools(bar).count() >= 3)
    }

    fn has_listening_twin(&self, id: NodeId) -> bool {
        let Some(parent) = self.parent(id) else { return false };
        let before = (parent.0 + 1..id.0).rev().take(MAX_NODES).map(NodeId);
        let after = (self.node(id).end..self.node(parent).end).take(MAX_NODES).map(NodeId);
        let is_sibling = |&other: &NodeId| self.parent(other) == Some(parent) && !self.is_text(other);
        let mut near = before.filter(is_sibling).take(2).chain(after.filter(is_sibling).take(2));
        near.any(|other| {
            self.has_sign(other, Signs::LISTENS)
                && self.node(other).rect.height <= MAX_CARD_HEIGHT
                && self.are_alike(id, other)
                && (self.attribute(id, "class").is_some() || self.lead_of(id) == self.lead_of(other))
        })
    }

    /// The tag and first class of what it begins with, which are the same for the records of one list.
    pub(super) fn lead_of(&self, id: NodeId) -> Option<(&str, Option<&str>)> {
        let first = self.children(id).find(|&child| !self.is_text(child) || !self.text(child).is_empty())?;
        Some((self.tag(first), self.first_class(first)))
    }

    pub(super) fn first_class(&self, id: NodeId) -> Option<&str> {
        self.attribute(id, "class")?.split_ascii_whitespace().next()
    }

    /// Whether it is what a press means in a table that is clickable as a whole: a cell, or a row if those are many.
    pub(super) fn is_part_of_clickable_table(&self, id: NodeId) -> bool {
        let role = self.role_of(id);
        let row = if role.is(Traits::CELL) { self.parent(id) } else { Some(id) };
        let Some(rows) = row.filter(|&row| self.role_of(row) == Role::Row).and_then(|row| self.parent(row))
        else {
            return false;
        };
        let acts = |outer| self.has_sign(outer, Signs::LISTENS) || self.attribute(outer, "onclick").is_some();
        let is_table = |outer| self.role_of(outer) == Role::RowGroup || self.role_of(outer).is_table();
        let only_wraps = |outer| self.children(outer).filter(|&it| !self.is_text(it)).nth(1).is_none();
        let mut boxes =
            self.self_and_ancestors(rows).take(3).take_while(|&it| is_table(it) || only_wraps(it));
        if !(self.has(rows, Facts::POINTER) || boxes.any(acts)) || !self.holds_rows(rows) {
            return false;
        }
        let cells = || self.subtree(rows).filter(|&inner| self.role_of(inner).is(Traits::CELL)).count();
        let are_few = self.subtree(rows).len() <= 2 * MAX_NODES && cells() <= MAX_CELLS;
        are_few == role.is(Traits::CELL) && !self.text(id).is_empty()
    }

    /// Whether they have the same tag and role, and either a class in common or none.
    pub(crate) fn are_alike(&self, one: NodeId, other: NodeId) -> bool {
        let classes = |id| self.attribute(id, "class").unwrap_or_default().split_ascii_whitespace().take(8);
        (self.tag(one), self.role_of(one)) == (self.tag(other), self.role_of(other))
            && (classes(one).next().is_none()
                || classes(other).next().is_none()
                || classes(one).any(|name| classes(other).any(|it| it == name)))
    }

    fn has_few_listening_cells(&self, cell: NodeId) -> bool {
        let Some(rows) = self.ancestors(cell).nth(1) else { return false };
        let listens = |&id: &NodeId| self.has_sign(id, Signs::LISTENS) && self.role_of(id).is(Traits::CELL);
        self.subtree(rows).len() <= 2 * MAX_NODES && self.subtree(rows).filter(listens).count() <= MAX_CELLS
    }

    /// A few words, and no list or bar of things that would each mean something else.
    fn is_one_thing(&self, id: NodeId) -> bool {
        let is_part = |&inner: &NodeId| {
            let is_item = matches!(self.role_of(inner), Role::ListItem | Role::Row);
            self.is_visible(inner) && (is_item || self.attribute(inner, "data-tooltip").is_some())
        };
        let parts: Vec<_> =
            self.children(id).filter(|&it| self.has(it, Facts::BLOCK | Facts::INLINE_BOX)).collect();
        let is_series = parts.len() >= 3 && parts.iter().all(|&part| self.are_alike(parts[0], part));
        !is_series
            && self.text(id).lines().count() <= MAX_LONE_LINES
            && self.subtree(id).skip(1).filter(is_part).count() < 2
    }
}
