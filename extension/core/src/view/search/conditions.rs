//! What a condition, or the confirmation before an action, may ask of a page.

use lendtab_protocol::RefId;

use crate::view::capture::messages::Facts;
use crate::view::sight::Unseen;
use crate::view::text::matching::places;
use crate::view::tree::page::{NodeId, Page};

impl Page {
    /// All the text that a person can see, with that of `input` buttons.
    pub fn visible_text(&self) -> String {
        let mut text = self.seen_text(NodeId::ROOT);
        for input in self.nodes().filter(|&id| self.tag(id) == "input" && self.is_seen(id)) {
            text.extend(["\n", self.display_text(input)]);
        }
        text
    }

    /// A field's value, or else the text that a person sees in the element, which a hidden one does not have.
    pub fn content(&self, id: NodeId) -> Option<String> {
        let text = || if self.tag(id) == "input" { self.display_text(id).into() } else { self.seen_text(id) };
        // An element that is empty has no size, and truly no text.
        let shows = self.is_seen(id) || (self.is_visible(id) && self.subtree(id).len() == 1);
        self.value(id).or_else(|| shows.then(text))
    }

    /// Why a person does not see text that is in the layout. `wanted` is [`comparable`](crate::view::comparable).
    pub(crate) fn why_unseen(&self, wanted: &str) -> Option<String> {
        let page_text = self.page_text();
        let part =
            places(&page_text.text, wanted).into_iter().find_map(|at| page_text.unseen_parts(at).next())?;
        let holder = self.element_around(&part);
        let text = self
            .subtree(holder)
            .find(|&id| self.is_unseen_text(id) && page_text.span(id).end > part.start)?;
        Some(self.why_hidden(text))
    }

    /// What follows "it is", for something that a person does not see.
    pub fn why_hidden(&self, id: NodeId) -> String {
        match self.unseen(id).filter(|_| self.is_visible(id)) {
            Some(Unseen::Transparent) if !self.node(id).on_screen => {
                "transparent and off screen (it may fade in after `bsk scroll-to`)".into()
            }
            why => why.map_or("hidden", Unseen::words).into(),
        }
    }

    pub fn is_in_state(&self, id: NodeId, state: &str) -> bool {
        match state {
            "focused" => self.is_focused(id),
            "enabled" => !self.is_in_state(id, "disabled"),
            "disabled" => self.states(id).contains(&"disabled") || self.has(id, Facts::INERT),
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
