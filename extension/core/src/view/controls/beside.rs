//! The text that a sighted person would take for the label of a field that has none.

use crate::view::capture::messages::Facts;
use crate::view::tree::page::{ControlKind, NodeId, Page};
use crate::view::tree::role::{Role, Traits};

/// How far to look: in nodes beside it, in levels above it, and in nodes of the box that it shares with its label.
const NEAR_NODES: usize = 10;
const MAX_LEVELS: usize = 6;
const MAX_BOX_NODES: usize = 80;

impl Page {
    pub(crate) fn text_beside(&self, id: NodeId) -> Option<&str> {
        let is_toggle = self.role_of(self.represented_control(id)).is(Traits::CHECKABLE);
        let block = self.ancestors(id).find(|&outer| self.has(outer, Facts::BLOCK)).unwrap_or(NodeId::ROOT);
        let after = || self.nearest_label(id, self.node(id).end..self.node(block).end);
        let before = || self.nearest_label(id, (0..id.0).rev());
        let found = if is_toggle {
            after().or_else(|| self.label_in_own_box(id))
        } else if self.is_captioned_below(id, block) {
            after()
        } else {
            before().or_else(|| self.label_in_own_box(id))
        };
        found.map(|text| self.phrase_around(text, id))
    }

    /// The first text among these nodes, unless another control comes first.
    fn nearest_label(&self, field: NodeId, nodes: impl Iterator<Item = u32>) -> Option<NodeId> {
        let nearby = nodes.map(NodeId).filter(|&other| !self.contains(other, field)).take(NEAR_NODES);
        let text =
            nearby.take_while(|&other| !self.is_widget(other)).find(|&it| self.may_label(it, field))?;
        let is_taken =
            |outer| self.takes_clicks(outer) && !self.contains(outer, field) && self.is_widget(outer);
        (!self.ancestors(text).take(4).any(is_taken)).then_some(text)
    }

    /// The first text of the smallest box that holds this field, some text, and no other field.
    fn label_in_own_box(&self, field: NodeId) -> Option<NodeId> {
        let subject = self.represented_control(field);
        let is_rival = |other: NodeId| {
            let role = self.role_of(self.represented_control(other));
            self.is_control(other)
                && self.represented_control(other) != subject
                && !self.contains(field, other)
                && (role.is(Traits::CHECKABLE)
                    || (role.is(Traits::WIDGET) && !role.is(Traits::NAME_FROM_CONTENT)))
        };
        let is_own = |&outer: &NodeId| {
            // A record of many cells is a context, and no label.
            let cells = || self.children(outer).filter(|&cell| self.role_of(cell).is(Traits::CELL)).count();
            self.subtree(outer).len() <= MAX_BOX_NODES
                && !matches!(self.tag(outer), "body" | "form" | "main")
                && cells() <= 2
                && !self.subtree(outer).any(is_rival)
        };
        let is_toggle = self.role_of(subject).is(Traits::CHECKABLE);
        let is_free = |text| {
            let takes = |outer| self.is_widget(outer) && !(is_toggle && self.role_of(outer) == Role::Link);
            !self.ancestors(text).take_while(|&outer| !self.contains(outer, field)).any(takes)
        };
        let mut boxes = self.ancestors(field).take(MAX_LEVELS).take_while(is_own);
        boxes.find_map(|outer| self.subtree(outer).find(|&text| self.may_label(text, field) && is_free(text)))
    }

    fn is_widget(&self, id: NodeId) -> bool {
        let is_plain =
            matches!(self.node(id).control, None | Some(ControlKind::Clickable | ControlKind::Draggable));
        // A label may well act on a click, but an icon that does is something else.
        !is_plain || (self.is_control(id) && self.text(id).is_empty())
    }

    /// Pages often repeat a field's value beside it.
    fn may_label(&self, text: NodeId, field: NodeId) -> bool {
        self.is_text(text)
            && !self.contains(field, text)
            && self.text(text).contains(char::is_alphanumeric)
            && self.value(field).is_none_or(|value| value.trim() != self.text(text) || !self.is_echo(text))
    }

    /// Whether more text comes just before it, which is then the label. A field may also hold its label's words.
    fn is_echo(&self, text: NodeId) -> bool {
        let before = (0..text.0).rev().take(4).map(NodeId);
        before.take_while(|&it| !self.is_control(it)).any(|it| self.is_text(it) && !self.text(it).is_empty())
    }

    /// A text with the rest of its phrase, which bold or a link should not cut short.
    fn phrase_around(&self, text: NodeId, field: NodeId) -> &str {
        let is_edge = |id: NodeId| {
            id == field
                || self.breaks_line(id)
                || self.has(id, Facts::INLINE_BOX)
                || (self.is_control(id) && self.role_of(id) != Role::Link)
        };
        let line = |id: NodeId| self.ancestors(id).find(|&outer| is_edge(outer));
        let is_joined = |&id: &NodeId| {
            !is_edge(id) && line(id) == line(text) && (!self.is_text(id) || !self.is_unseen_text(id))
        };
        let is_words = |&id: &NodeId| self.may_label(id, field);
        let [back, on] = [
            &mut (0..text.0).rev() as &mut dyn Iterator<Item = u32>,
            &mut (text.0 + 1..self.tree.len() as u32),
        ]
        .map(|nodes| nodes.take(NEAR_NODES).map(NodeId).take_while(is_joined).filter(is_words).last());
        let page_text = self.page_text_for(line(text).unwrap_or(NodeId::ROOT));
        let [first, last] = [back, on].map(|end| page_text.span(end.unwrap_or(text)));
        let phrase = page_text.text.get(first.start..last.end).map(str::trim);
        phrase.filter(|phrase| !phrase.contains('\n')).unwrap_or(self.text(text))
    }

    /// Whether its block is one of a series that each have a field first and text after it. The text
    /// before such a field belongs to the one before.
    fn is_captioned_below(&self, field: NodeId, block: NodeId) -> bool {
        let has_that_shape = |block: NodeId| {
            let says = |&id: &NodeId| self.is_control(id) || (self.is_text(id) && !self.text(id).is_empty());
            let mut parts = self.subtree(block).take(12).filter(says);
            let first = parts.next().filter(|&first| self.tag(first) == self.tag(field));
            first.is_some() && parts.next().is_some_and(|second| self.is_text(second))
        };
        let is_series = |series: NodeId| {
            let blocks = self.children(series).take(24).filter(|&other| !self.is_text(other));
            // Labels between the blocks would make the text in them help, or a unit.
            let mut blocks = blocks.skip_while(|&other| !self.node(other).holds_control);
            blocks.next().is_some_and(has_that_shape) && blocks.next().is_some_and(has_that_shape)
        };
        has_that_shape(block) && self.parent(block).is_some_and(is_series)
    }
}
