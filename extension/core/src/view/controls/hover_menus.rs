//! Menus that show only while something is hovered.

use std::collections::BTreeSet;

use lendtab_protocol::RefId;
use lendtab_protocol::text::{one_line, shorten};

use crate::view::tree::page::{ControlKind, NodeId, Page};

const MAX_ITEMS: usize = 12;
const MAX_ITEM_CHARS: usize = 40;

#[derive(Debug, Clone)]
pub struct HoverMenu {
    pub trigger: RefId,
    pub items: Vec<String>,
}

impl Page {
    /// The names of the controls that `before` did not have.
    pub fn controls_since(&self, before: &Page) -> Vec<String> {
        let known: BTreeSet<_> =
            before.nodes().filter(|&id| before.is_control(id)).filter_map(|id| before.ref_of(id)).collect();
        let is_new =
            |&id: &NodeId| self.takes_clicks(id) && self.ref_of(id).is_some_and(|it| !known.contains(&it));
        self.nodes()
            .filter(is_new)
            .map(|id| self.label(id).name.clone())
            .filter(|name| !name.is_empty())
            .collect()
    }

    /// Makes each trigger a control whose line lists its menu.
    pub fn show_hover_menus(&mut self, menus: &[HoverMenu]) {
        for HoverMenu { trigger, items } in menus {
            let Some(id) = self.node_of(*trigger) else { continue };
            self.tree[id.index()].control.get_or_insert(ControlKind::Clickable);
            for outer in self.ancestors(id).collect::<Vec<_>>() {
                self.tree[outer.index()].holds_control = true;
            }
            self.hover_markers.insert(id, marker(items));
            (self.control_labels, self.outline) = Default::default();
        }
    }
}

/// The items are not quoted, so they lose whatever could end the marker or pass for a ref.
fn marker(items: &[String]) -> String {
    let plain = |item: &String| {
        shorten(one_line(item).replace(['[', ']', '|', '"', '@'], " ").trim(), MAX_ITEM_CHARS)
    };
    let mut listed: Vec<_> = items.iter().take(MAX_ITEMS).map(plain).collect();
    listed.extend((items.len() > MAX_ITEMS).then(|| "…".into()));
    format!(" [hover first: {}]", listed.join(" | "))
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_item_cannot_end_its_marker() {
        assert_eq!(super::marker(&["a]\n@e1".into(), "b|c".into()]), " [hover first: a   e1 | b c]");
    }
}
