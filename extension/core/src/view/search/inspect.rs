//! All that is known of one element.

use lendtab_protocol::TabId;
use lendtab_protocol::commands::{Bounds, Inspected};

use crate::view::text::tidy::excerpt;
use crate::view::tree::page::{NodeId, Page, PixelRect};

const MAX_TEXT_CHARS: usize = 500;

impl Page {
    pub fn inspect(&self, id: NodeId, tab_id: TabId) -> Inspected {
        let PixelRect { x, y, width, height } = self.node(id).rect;
        let focused = self.is_focused(id).then_some("focused");
        let visible = self.is_visible(id);
        let unseen = self.unseen(id).filter(|_| visible).map(|why| format!("unseen: {}", why.words()));
        let hidden_text = || self.compute_name(id, true);
        Inspected {
            tab_id,
            reference: self.ref_of(id).map(|reference| format!("e{reference}")),
            tag: self.tag(id).into(),
            role: self.role(id).into(),
            name: self.name(id),
            text: if visible {
                excerpt(&self.marked_text(id), MAX_TEXT_CHARS)
            } else {
                excerpt(&hidden_text(), MAX_TEXT_CHARS)
            },
            value: self.value(id),
            states: self.states(id).into_iter().chain(focused).map(Into::into).chain(unseen).collect(),
            visible: self.is_seen(id),
            in_viewport: self.is_seen(id) && self.node(id).on_screen,
            bounds: visible.then_some(Bounds { x, y, width, height }),
            href: self.link_target(id).map(Into::into),
            frame_url: (self.node(id).document > 0).then(|| self.document_of(id).url.clone()),
        }
    }
}
