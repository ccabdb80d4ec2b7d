//! Naming what an action's input went to.

use lendtab_protocol::commands::Hit;

use crate::view::text::tidy::excerpt;
use crate::view::tree::page::{NodeId, Page};

/// As much as a result's line prints.
const MAX_TEXT_CHARS: usize = 80;
/// No text could be read in a field that is no larger than a caret.
const MAX_PROXY_SIDE: i32 = 10;

impl Page {
    /// The id of a frame's capture.
    pub fn capture_of(&self, frame: i32) -> Option<u32> {
        self.documents.iter().find(|it| it.frame_id == frame).map(|it| it.capture_id)
    }

    /// The element with this number in a frame's capture.
    pub fn numbered(&self, frame: i32, number: u32) -> Option<NodeId> {
        self.nodes().find(|&id| self.node(id).source == number && self.frame_of(id) == frame)
    }

    /// Whether a field only takes the keys for an editor or a terminal, which draws the text.
    pub fn takes_keys_for_editor(&self, id: NodeId) -> bool {
        let rect = self.node(id).rect;
        self.is_key_proxy(id) || rect.width.min(rect.height) <= MAX_PROXY_SIDE
    }

    pub fn hit(&self, id: NodeId) -> Hit {
        let receiver = self.receiver(id);
        let label = self.label(receiver);
        let text = |id| excerpt(self.text(id), MAX_TEXT_CHARS);
        let is_plain = self.is_editable_block(receiver)
            || (!self.is_control(receiver) && !self.node(receiver).holds_control);
        let mut hit = Hit::default();
        hit.reference = self.ref_of(receiver).map(|reference| format!("e{reference}"));
        (hit.role, hit.name) = match (label.role, label.name.as_str()) {
            _ if matches!(self.tag(receiver), "html" | "body") && !self.is_control(receiver) => {
                ("page".into(), excerpt(&self.document_of(receiver).title, MAX_TEXT_CHARS))
            }
            ("generic" | "none", "") if is_plain && !self.text(id).is_empty() => ("text".into(), text(id)),
            (role, "") if is_plain || role == "row" => (role.into(), text(receiver)),
            (role, name) => (role.into(), name.into()),
        };
        let printed: String = hit.name.chars().take(MAX_TEXT_CHARS).collect();
        hit.context = match (&label.context, &label.hint) {
            // In a large control, the place matters too.
            _ if receiver != id && !self.is_text_field(receiver) && !printed.contains(&text(id)) => text(id),
            (context, _) if !context.is_empty() => context.clone(),
            (_, hint) if hint.is_empty() && hit.name.is_empty() => self.selector_hint(receiver),
            (_, hint) => hint.clone(),
        };
        hit
    }
}
