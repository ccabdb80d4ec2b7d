//! What stands in front of the page.

use crate::view::capture::messages::Facts;
use crate::view::tree::page::{NodeId, Page};

/// The share of the viewport, in percent, that a backdrop covers at least.
const BACKDROP_COVER: i64 = 90;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Overlay {
    pub root: NodeId,
    /// A dialog that certainly blocks the page. Otherwise it only seems to.
    pub is_modal: bool,
    pub cover: i64,
}

impl Page {
    pub(crate) fn overlay(&self) -> Option<Overlay> {
        let in_top = |id: NodeId| self.node(id).document == 0 && self.is_visible(id);
        let centre = self.hits.first().copied();
        let topmost = |candidates: Vec<NodeId>| {
            let under_centre = |&&id: &&NodeId| centre.is_some_and(|centre| self.contains(id, centre));
            let has_focus = |&&id: &&NodeId| self.subtree(id).any(|inner| self.has(inner, Facts::FOCUSED));
            let last = || candidates.iter().rev().take(8);
            last().find(under_centre).or_else(|| last().find(has_focus)).or(candidates.last()).copied()
        };
        let overlay = |root, is_modal| Overlay { root, is_modal, cover: self.cover(root) };
        if let Some(root) =
            topmost(self.nodes().filter(|&id| self.has(id, Facts::MODAL) && in_top(id)).collect())
        {
            return Some(overlay(root, true));
        }
        // A page's word that a dialog is modal counts only if clicks really cannot get past it.
        let centre = centre?;
        let dialogs =
            self.nodes().filter(|&id| self.role_of(id).is_dialog() && in_top(id) && self.node(id).on_screen);
        if let Some(root) = topmost(dialogs.filter(|&id| self.blocks(id)).collect()) {
            return Some(overlay(root, true));
        }
        let root = self.self_and_ancestors(centre).filter(|&id| self.has(id, Facts::FIXED)).last()?;
        let hides = |id| self.node(id).on_screen && !self.contains(root, id) && self.is_control(id);
        (self.blocks(root) && self.nodes().any(hides)).then(|| overlay(root, false))
    }

    fn cover(&self, id: NodeId) -> i64 {
        self.node(id).rect.intersection(self.viewport).area() * 100 / self.viewport.area().max(1)
    }

    /// Whether every point tried lands on `front` or on an empty backdrop.
    fn blocks(&self, front: NodeId) -> bool {
        let is_backdrop = |id: NodeId| {
            let is_content = |inner: NodeId| {
                self.is_control(inner) || (self.is_text(inner) && !self.text(inner).is_empty())
            };
            self.cover(id) >= BACKDROP_COVER
                && self
                    .self_and_ancestors(id)
                    .take(3)
                    .any(|outer| self.has(outer, Facts::FIXED | Facts::ABSOLUTE))
                && !self.subtree(id).skip(1).any(|inner| !self.contains(front, inner) && is_content(inner))
        };
        self.hits.iter().all(|&hit| self.contains(front, hit) || is_backdrop(hit))
    }
}
