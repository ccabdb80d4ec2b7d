//! Passing a control's ref on to the twin that the page has drawn in its place.

use std::collections::{HashMap, HashSet};

use lendtab_protocol::RefId;
use serde::Serialize;

use super::rows::Rows;
use super::surroundings::{Comparison, Likeness};
use crate::view::capture::messages::Facts;
use crate::view::tree::outline::key_of;
use crate::view::tree::page::{NodeId, Page};

/// Attributes that may say which record or action an element stands for.
const TELLING_ATTRIBUTES: [&str; 9] =
    ["id", "name", "type", "aria-label", "aria-labelledby", "data-value", "onclick", "hx-get", "hx-post"];

/// Twins in one frame. Only its probe knows whether what they stand in for has really gone.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Redrawn {
    pub frame_id: i32,
    /// The id of the capture whose nodes these are.
    pub capture: u32,
    /// The id of the capture that had the refs, which must be of the same document.
    pub earlier: u32,
    pub twins: Vec<Twin>,
}

#[derive(Debug, Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Twin {
    pub node: u32,
    pub reference: RefId,
    /// A node round it that must not have been redrawn.
    pub within: Option<u32>,
    #[serde(skip)]
    pub(crate) id: NodeId,
}

/// A control, and its row if it has one.
type Placed = (NodeId, Option<NodeId>);

impl Page {
    /// The controls without a ref that are each the one twin of a control that has left since `before`.
    /// `written` is the control that the agent is acting on, whose value may have changed.
    pub fn redrawn_since(&self, before: &Page, written: Option<RefId>) -> Vec<Redrawn> {
        let kind = |page: &Page, id| key_of((page.label(id).role, &page.label(id).name));
        let new = self.controls().filter(|&id| self.ref_of(id).is_none());
        let new: HashSet<_> = new.map(|id| kind(self, id)).collect();
        if new.is_empty() {
            return Vec::new();
        }
        let staying: HashSet<_> = self.nodes().filter_map(|id| self.ref_of(id)).collect();
        let left = |id| before.ref_of(id).filter(|reference| !staying.contains(reference));
        let gone = before.controls().filter(|&id| left(id).is_some());
        let kinds: HashSet<_> = gone.map(|id| kind(before, id)).filter(|it| new.contains(it)).collect();
        if kinds.is_empty() {
            return Vec::new();
        }

        let [earlier, later] = [before, self]
            .map(|page| page.by_fingerprint(page.controls().filter(|&id| kinds.contains(&kind(page, id)))));
        let mut comparison = Comparison::new(before, self, written);
        let mut frames: Vec<Redrawn> = Vec::new();
        for (fingerprint, found) in later {
            let Some(((id, row), (old, _))) = found.zip(earlier.get(&fingerprint).copied().flatten()) else {
                continue;
            };
            let Some(reference) = left(old).filter(|_| self.ref_of(id).is_none()) else { continue };
            let within = match comparison.judge(old, id, row) {
                Likeness::Different => continue,
                Likeness::Same => None,
                Likeness::SameWithin(outer) => Some(self.node(outer).source),
            };
            let twin = Twin { node: self.node(id).source, reference, within, id };
            match frames.iter_mut().find(|it| it.frame_id == self.frame_of(id)) {
                Some(frame) => frame.twins.push(twin),
                None => frames.push(Redrawn {
                    frame_id: self.frame_of(id),
                    capture: self.document_of(id).capture_id,
                    earlier: before.document_of(old).capture_id,
                    twins: vec![twin],
                }),
            }
        }
        frames
    }

    /// Gives the twins their refs, if they are among those that the probe has `granted`.
    pub fn inherit_refs(&mut self, redrawn: &Redrawn, granted: &[RefId]) {
        let granted: HashSet<_> = granted.iter().collect();
        for twin in redrawn.twins.iter().filter(|twin| granted.contains(&twin.reference)) {
            self.tree[twin.id.index()].reference = Some(twin.reference);
            self.redrawn.insert(twin.reference);
        }
    }

    fn controls(&self) -> impl Iterator<Item = NodeId> {
        self.control_labels().iter().map(|&(id, _)| id)
    }

    /// These controls by all that a twin must share with them. None where several share it.
    fn by_fingerprint(&self, controls: impl Iterator<Item = NodeId>) -> HashMap<u64, Option<Placed>> {
        let (mut rows, mut places, mut found) = (Rows::new(self), HashMap::new(), HashMap::new());
        for id in controls {
            let label = self.label(id);
            let row = rows.of(id, &label).map(|(row, _)| row);
            // It has no name, and is known by what it holds.
            let text = (self.is_editable_block(id) || label.role == "row").then(|| self.text(id));
            let said = (label.role, &label.name, &label.hint, &label.context, text, self.link_target(id));
            let fingerprint = key_of((self.place(id, &mut places), said, row.as_ref().map(|it| &it.pieces)));
            let placed = (id, row.map(|row| row.node));
            found.entry(fingerprint).and_modify(|it| *it = None).or_insert(Some(placed));
        }
        found
    }

    /// A hash of the way to an element from its frame. Siblings do not count, as rows come and go.
    fn place(&self, id: NodeId, known: &mut HashMap<NodeId, u64>) -> u64 {
        let way: Vec<_> = self.way_out(id).take_while(|outer| !known.contains_key(outer)).collect();
        let start =
            self.way_out(id).nth(way.len()).map_or_else(|| key_of(self.frame_of(id)), |it| known[&it]);
        way.into_iter().rev().fold(start, |outer, step| {
            let attributes = TELLING_ATTRIBUTES.map(|name| self.attribute(step, name));
            let place = key_of((outer, self.tag(step), self.role_of(step), attributes, self.offset(step)));
            known.insert(step, place);
            place
        })
    }

    /// Where a box floats. Nothing else may tell one row's menu from the next row's.
    fn offset(&self, id: NodeId) -> Option<(i32, i32)> {
        let rect = self.node(id).rect;
        let from = self.parent(id).filter(|_| self.has(id, Facts::ABSOLUTE));
        let from = from.map(|parent| self.node(parent).rect).unwrap_or_default();
        self.has(id, Facts::ABSOLUTE | Facts::FIXED).then_some((rect.x - from.x, rect.y - from.y))
    }
}
