//! What a page puts inside a canvas, in place of what it draws there.

use crate::view::sight::Unseen;
use crate::view::tree::page::{ControlKind, NodeId, Page};
use crate::view::tree::role::Role;

impl Page {
    /// A table or a list stands for what the canvas shows. The rest is unseen, and none of it takes a click.
    pub(crate) fn settle_fallbacks(&mut self) {
        let is_canvas = |&id: &NodeId| self.node(id).end > id.0 + 1 && self.tag(id) == "canvas";
        for canvas in self.nodes().filter(is_canvas).collect::<Vec<_>>() {
            let mut drawn_until = 0;
            for id in self.subtree(canvas).skip(1) {
                let role = self.role_of(id);
                if role.is_table() || role == Role::List {
                    drawn_until = drawn_until.max(self.node(id).end);
                }
                let is_drawn = id.0 < drawn_until || !(self.is_text(id) || self.is_control(id));
                let node = &mut self.tree[id.index()];
                node.unseen = node.unseen.or((!is_drawn).then_some(Unseen::Tiny));
                node.control = node.control.filter(|&kind| kind == ControlKind::Widget);
            }
        }
    }
}
