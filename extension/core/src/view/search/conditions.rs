//! What a condition, or the confirmation before an action, may ask of a page.

use lendtab_protocol::RefId;

use crate::view::tree::page::{NodeId, Page};

impl Page {
    /// All the visible text, with that of `input` buttons.
    pub fn visible_text(&self) -> String {
        let mut text = self.page_text().text.clone();
        for input in self.nodes().filter(|&id| self.tag(id) == "input" && self.is_visible(id)) {
            text.extend(["\n", self.display_text(input)]);
        }
        text
    }

    /// A field's value, or else the element's text, which a hidden one does not have.
    pub fn content(&self, id: NodeId) -> Option<String> {
        self.value(id).or_else(|| self.is_visible(id).then(|| self.display_text(id).into()))
    }

    pub fn is_in_state(&self, id: NodeId, state: &str) -> bool {
        match state {
            "focused" => self.is_focused(id),
            "enabled" => !self.states(id).contains(&"disabled"),
            "unchecked" => self.checked(id) == Some(false) && !self.states(id).contains(&"mixed"),
            _ => self.states(id).contains(&state),
        }
    }

    pub fn first_control(&self, refs: &[RefId]) -> Option<NodeId> {
        refs.iter().filter_map(|&reference| self.node_of(reference)).find(|&id| self.is_control(id))
    }

    /// A control's name, or what stands in for it.
    pub fn caption(&self, id: NodeId) -> String {
        let label = self.label(id);
        if label.name.is_empty() { label.hint.clone() } else { label.name.clone() }
    }

    /// Every text by which a query could have found the element.
    pub fn searchable_text(&self, id: NodeId) -> String {
        let label = self.label(id);
        [
            &self.name(id),
            &label.name,
            &label.hint,
            self.display_text(id),
            self.text_beside(id).unwrap_or_default(),
        ]
        .join("\n")
    }
}
