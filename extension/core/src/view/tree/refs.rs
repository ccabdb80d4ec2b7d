//! Giving elements their refs.

use lendtab_protocol::RefId;
use serde::Serialize;

use super::page::{Document, NodeId, Page};

/// New refs for one frame's probe to remember.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct RefBinding {
    pub frame_id: i32,
    /// The id of the capture whose nodes these are.
    pub capture: u32,
    /// Node, ref.
    pub pairs: Vec<(u32, RefId)>,
}

impl RefBinding {
    pub fn refs(&self) -> impl Iterator<Item = RefId> {
        self.pairs.iter().map(|&(_, reference)| reference)
    }
}

impl Page {
    /// Gives a ref to each control and each partial list that has none.
    pub fn assign_refs(&mut self, next_ref: &mut RefId) -> Vec<RefBinding> {
        let controls: Vec<_> =
            self.nodes().filter(|&id| self.is_control(id) || self.portions.contains_key(&id)).collect();
        self.ensure_refs(controls, next_ref)
    }

    /// Gives a ref to each of these elements that has none.
    pub fn ensure_refs(
        &mut self,
        ids: impl IntoIterator<Item = NodeId>,
        next_ref: &mut RefId,
    ) -> Vec<RefBinding> {
        let empty = |document: &Document| RefBinding {
            frame_id: document.frame_id,
            capture: document.capture_id,
            pairs: Vec::new(),
        };
        let mut bindings: Vec<_> = self.documents.iter().map(empty).collect();
        for id in ids {
            let node = &mut self.tree[id.index()];
            if node.reference.is_none() {
                node.reference = Some(*next_ref);
                bindings[node.document as usize].pairs.push((node.source, *next_ref));
                *next_ref += 1;
            }
        }
        bindings.retain(|binding| !binding.pairs.is_empty());
        if !bindings.is_empty() {
            self.outline = Default::default();
        }
        bindings
    }

    pub fn ref_of(&self, id: NodeId) -> Option<RefId> {
        self.node(id).reference
    }

    /// The element that has this ref, or the link that has taken it over from an earlier page.
    pub fn node_of(&self, reference: RefId) -> Option<NodeId> {
        let holder = |reference| self.tree.iter().position(|node| node.reference == Some(reference));
        holder(reference)
            .or_else(|| holder(*self.former_refs.get(&reference)?))
            .map(|index| NodeId(index as u32))
    }
}
