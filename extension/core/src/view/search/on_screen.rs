//! Where the controls are, for drawing their refs on a screenshot.

use lendtab_protocol::RefId;

use crate::input::aim::Rect;
use crate::view::tree::page::Page;

impl Page {
    /// Each control in the viewport, as its frame, its ref and its box.
    pub fn controls_on_screen(&self) -> impl Iterator<Item = (i32, RefId, Rect)> {
        self.nodes().filter(|&id| self.is_seen(id)).filter_map(|id| {
            let node = Some(self.node(id)).filter(|node| node.on_screen && node.control.is_some())?;
            let [x, y, width, height] =
                [node.rect.x, node.rect.y, node.rect.width, node.rect.height].map(f64::from);
            Some((self.frame_of(id), node.reference?, Rect { x, y, width, height }))
        })
    }
}
