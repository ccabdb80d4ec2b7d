//! A tab's last captures, and the page that they make. The probe sends only what may have changed since, and
//! the page is worked out again only if something has.

mod difference;
mod edits;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use self::difference::{MAX_EDITS, edited_nodes};
use super::capture::messages::{Capture, Frame};
use super::tree::page::{NodeId, Page};

/// The most nodes that are kept, over all tabs.
pub const MAX_KEPT_NODES: usize = 200_000;

/// A frame's id, its parent's, its address, and whether it answered.
type FrameKey = (i32, Option<i32>, String, bool);

#[derive(Default)]
pub struct Kept {
    /// As the probes sent them, by frame.
    captures: BTreeMap<i32, Capture>,
    /// The last that was given refs.
    page: Option<Rc<Page>>,
    /// None once the captures have changed in more than an edit of that page can follow.
    basis: Option<Basis>,
}

struct Basis {
    frames: Vec<FrameKey>,
    /// The top frame's nodes that have since changed in place.
    edited: BTreeSet<u32>,
}

/// The frames that a page was made of, each with the id of its capture.
pub struct Sources(Vec<FrameKey>, Vec<(i32, u32)>);

impl Sources {
    pub fn of(frames: &[Frame]) -> Self {
        let key = |it: &Frame| (it.frame_id, it.parent_frame_id, it.url.clone(), it.capture.is_some());
        let ids = frames.iter().filter_map(|it| Some((it.frame_id, it.capture.as_ref()?.id)));
        let mut keys: Vec<_> = frames.iter().map(key).collect();
        keys.sort_unstable();
        Self(keys, ids.collect())
    }
}

impl Kept {
    /// The capture that a frame's probe may go on from.
    pub fn id(&self, frame: i32) -> Option<u32> {
        self.captures.get(&frame).map(|capture| capture.id)
    }

    pub fn last_page(&self) -> Option<Rc<Page>> {
        self.page.clone()
    }

    pub fn nodes(&self) -> usize {
        let captured = self.captures.values().map(|capture| capture.nodes.len() / 3).sum();
        self.page.as_ref().map_or(0, |page| page.tree.len()).max(captured)
    }

    /// Completes a probe's answer, and keeps it if the probe does. None if it goes on from one that is not here.
    pub fn receive(&mut self, frame: i32, mut capture: Capture) -> Option<Capture> {
        if !capture.is_kept {
            return Some(capture);
        }
        let (old, basis) = (self.captures.remove(&frame), self.basis.take());
        match capture.since {
            Some(since) => capture = capture.completed_from(old.as_ref().filter(|old| old.id == since)?)?,
            None => capture.sort(),
        }
        self.basis = basis.filter(|_| capture.since.is_some()).and_then(|mut basis| {
            let edited = edited_nodes(old.as_ref()?, &capture)?;
            basis.edited.extend(&edited);
            let is_top = self.page.as_ref()?.documents[0].frame_id == frame;
            ((is_top || edited.is_empty()) && basis.edited.len() <= MAX_EDITS).then_some(basis)
        });
        self.captures.insert(frame, capture.clone());
        Some(capture)
    }

    fn holds(&self, sources: &Sources) -> bool {
        sources.1.iter().all(|&(frame, id)| self.id(frame) == Some(id))
    }

    /// The page that these frames make, with its refs, if it follows from the last one.
    pub fn page(&mut self, sources: &Sources) -> Option<Page> {
        let basis = self.basis.take().filter(|basis| basis.frames == sources.0 && self.holds(sources))?;
        let mut page = Page::clone(self.page.as_ref()?);
        page.redrawn.clear();
        for document in &mut page.documents {
            document.capture_id = self.id(document.frame_id)?;
        }
        if !basis.edited.is_empty() {
            let top = &self.captures[&page.documents[0].frame_id];
            page = page.edited(top, &basis.edited)?;
            self.page = Some(Rc::new(page.clone()));
        }
        self.basis = Some(Basis { frames: basis.frames, edited: BTreeSet::new() });
        Some(page)
    }

    /// Keeps a page that has just been worked out and given its refs.
    pub fn keep(&mut self, page: &Page, sources: Sources) {
        self.note_refs(page);
        // A frame that is only slow to answer starts afresh.
        self.captures.retain(|frame, _| sources.1.iter().any(|(it, _)| it == frame));
        self.page = Some(Rc::new(page.clone()));
        self.basis = self.holds(&sources).then(|| Basis { frames: sources.0, edited: BTreeSet::new() });
    }

    /// Takes in refs that have been given since. The probe does not send them again.
    pub fn note_refs(&mut self, page: &Page) {
        self.basis = None;
        for (index, document) in (0..).zip(&page.documents) {
            let capture = self.captures.get_mut(&document.frame_id).filter(|it| it.id == document.capture_id);
            let Some(capture) = capture else { continue };
            let nodes = page.subtree(NodeId::ROOT).map(|id| page.node(id)).filter(|it| it.document == index);
            capture.refs = nodes.filter_map(|it| Some([it.source, it.reference?])).flatten().collect();
            capture.sort();
        }
    }
}
