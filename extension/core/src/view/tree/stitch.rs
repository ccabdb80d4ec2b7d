//! Joins the frames' captures into one tree. A capture comes from a page's process, so every number
//! in it is checked.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::rc::Rc;

use super::page::{Document, Node, NodeId, Page, PixelRect};
use super::pdfs::PdfFrame;
use super::reads::Reads;
use crate::view::capture::messages::{Capture, Facts, Frame, FrameSlot, Relation};
use crate::view::capture::signs::Signs;
use crate::view::sight::judge::{Setting, judge};
use crate::view::text::unseen::without_invisibles;

/// Keeps sums of coordinates from overflowing.
const MAX_COORDINATE: i64 = 1 << 28;

/// The nodes in the order they arrived; `page` refers to them by that order until they are sorted.
#[derive(Default)]
struct Stitcher {
    page: Page,
    /// By the element that holds the frame.
    settings: BTreeMap<NodeId, Setting>,
}

pub(crate) fn stitch(mut frames: Vec<Frame>) -> Page {
    frames.sort_by_key(|frame| frame.frame_id);
    let top = frames.iter().position(|frame| frame.parent_frame_id.is_none());
    let nothing = Frame { frame_id: 0, parent_frame_id: None, url: String::new(), capture: None };
    let mut top = top.map_or(nothing, |index| frames.remove(index));
    let capture = top.capture.get_or_insert_with(|| Capture { url: top.url.clone(), ..Default::default() });
    if capture.nodes.len() < 3 || capture.strings.is_empty() {
        (capture.nodes, capture.strings) = (vec![-1, 0, 0], ["html"].into_iter().collect());
    }
    let mut stitcher = Stitcher::default();
    let [width, height] = capture.viewport.map(|side| clamp(side.into()));
    stitcher.page.viewport = PixelRect { x: 0, y: 0, width, height };

    let mut pending = vec![(top, None, [0, 0])];
    while let Some((frame, owner, origin)) = pending.pop() {
        let Some(capture) = frame.capture else { continue };
        let first = stitcher.page.tree.len() as u32;
        let slots = stitcher.add(frame.frame_id, capture, owner, origin);
        let mut children =
            frames.extract_if(.., |child| child.parent_frame_id == Some(frame.frame_id)).collect();
        for (slot, child) in stitcher.pair(slots, &mut children) {
            let owner = NodeId(slot.node);
            stitcher.page.owners.insert(owner, child.as_ref().map(|child| child.frame_id));
            let PixelRect { x, y, .. } = stitcher.page.node(owner).rect;
            let origin = [i64::from(x) + i64::from(slot.inset[0]), i64::from(y) + i64::from(slot.inset[1])];
            match child.as_ref().and_then(PdfFrame::of) {
                Some(pdf) => _ = stitcher.page.pdfs.insert(owner, pdf),
                None => pending.extend(child.map(|child| (child, Some(owner), origin))),
            }
        }
        let nodes = (first..stitcher.page.tree.len() as u32).map(NodeId);
        stitcher.page.pair_embeds(nodes, &children);
    }
    stitcher.adopt_owned();
    let mut page = stitcher.into_reading_order();
    mark_on_screen(&mut page);
    page.reads = Rc::new(Reads::new(page.tree.len()));
    page
}

fn clamp(coordinate: i64) -> i32 {
    coordinate.clamp(-MAX_COORDINATE, MAX_COORDINATE) as i32
}

impl Stitcher {
    /// Adds a document under `owner`, and returns its frame slots.
    fn add(
        &mut self,
        frame_id: i32,
        mut capture: Capture,
        owner: Option<NodeId>,
        origin: [i64; 2],
    ) -> Vec<FrameSlot> {
        let page = &mut self.page;
        let (first, first_string) = (page.tree.len() as u32, page.strings.len() as u32);
        let string_count = capture.strings.len() as u32;
        if string_count == 0 {
            return Vec::new();
        }
        let string = |index: u32| first_string + index.min(string_count - 1);
        if let Cow::Owned(_) = without_invisibles(capture.strings.joined()) {
            capture.strings = capture.strings.iter().map(without_invisibles).collect();
        }
        let is_hidden = owner.is_some_and(|owner| !page.is_visible(owner));
        let sight = judge(&capture, owner.and_then(|owner| self.settings.remove(&owner)).unwrap_or_default());
        self.settings.extend(sight.frames.into_iter().map(|(node, setting)| (NodeId(first + node), setting)));
        page.tree.reserve(capture.nodes.len() / 3);
        for (source, row) in (0..).zip(capture.nodes.chunks_exact(3)) {
            let mut facts = Facts::from_bits_truncate(row[2] as u32);
            facts.set(Facts::UNRENDERED, is_hidden || facts.contains(Facts::UNRENDERED));
            facts.set(Facts::TEXT, source > 0 && facts.contains(Facts::TEXT));
            let stated =
                Some(row[0] as u32).filter(|&parent| parent < source).map(|parent| NodeId(first + parent));
            let inner = stated.filter(|&parent| !page.is_text(parent)).unwrap_or(NodeId(first));
            let parent = if source == 0 { owner } else { Some(inner) };
            if !facts.contains(Facts::MODAL) && parent.is_some_and(|parent| page.has(parent, Facts::INERT)) {
                facts |= Facts::INERT;
            }
            page.tree.push(Node {
                parent,
                unseen: sight.unseen[source as usize],
                document: page.documents.len() as u32,
                source,
                string: string(row[1] as u32),
                facts,
                ..Default::default()
            });
        }
        let count = page.tree.len() as u32 - first;
        let is_element =
            |source: u32| capture.nodes[source as usize * 3 + 2] as u32 & Facts::TEXT.bits() == 0;
        let id = |source: u32| (source < count && is_element(source)).then(|| NodeId(first + source));
        for row in capture.boxes.chunks_exact(5) {
            let Some(id) = id(row[0] as u32) else { continue };
            let row = [row[0], row[1].round(), row[2].round(), row[3], row[4]].map(|it| it as i64);
            let (x, y) = (clamp(row[1].saturating_add(origin[0])), clamp(row[2].saturating_add(origin[1])));
            page.tree[id.index()].rect = PixelRect { x, y, width: clamp(row[3]), height: clamp(row[4]) };
        }
        for row in capture.attributes.chunks_exact(3) {
            let Some(id) = id(row[0]) else { continue };
            let (range, next) = (&mut page.tree[id.index()].attributes, page.attributes.len() as u32);
            *range = if range.end == next { range.start } else { next }..next + 1;
            page.attributes.push((string(row[1]), string(row[2])));
        }
        for row in capture.signs.chunks_exact(2) {
            if let Some(id) = id(row[0]) {
                page.tree[id.index()].signs |= Signs::from_bits_truncate(row[1]);
            }
        }
        for row in capture.refs.chunks_exact(2) {
            if let Some(id) = id(row[0]) {
                page.tree[id.index()].reference = Some(row[1]);
            }
        }
        let relations = capture.relations.iter();
        page.relations.extend(relations.filter_map(|&(kind, from, to)| Some((id(from)?, kind, id(to)?))));
        page.scrollers.extend(capture.scrollers.iter().filter_map(|&(node, range)| Some((id(node)?, range))));
        if owner.is_none() {
            page.hits = capture.hits.iter().filter_map(|&node| id(node)).collect();
        }
        let slots =
            capture.frames.iter().filter_map(|slot| Some(FrameSlot { node: id(slot.node)?.0, ..*slot }));
        let slots = slots.collect();
        page.partial |= capture.partial;
        page.selector_error = page.selector_error.take().or(capture.selector_error);
        page.strings.append(&capture.strings);
        let Capture { id: capture_id, url, title, scroll, .. } = capture;
        let title = without_invisibles(&title).into_owned();
        page.documents.push(Document { frame_id, capture_id, url, title, scroll });
        slots
    }

    /// Finds each slot's frame: by index where both know it, then by URL and size, then in order.
    fn pair(&self, slots: Vec<FrameSlot>, frames: &mut Vec<Frame>) -> Vec<(FrameSlot, Option<Frame>)> {
        let index = |frame: &Frame| frame.capture.as_ref().and_then(|capture| capture.index_in_parent);
        // A frame that knows its index is not in a shadow root, and one that answered without is.
        let possible =
            |slot: &FrameSlot, frame: &Frame| frame.capture.is_none() || index(frame) == slot.index;
        let same_url =
            |slot: &FrameSlot, frame: &Frame| match self.page.non_blank_attribute(NodeId(slot.node), "src") {
                Some(source) => source == frame.url,
                None => frame.url.starts_with("about:"),
            };
        let same_size = |slot: &FrameSlot, frame: &Frame| {
            let PixelRect { width, height, .. } = self.page.node(NodeId(slot.node)).rect;
            let inner = |outer: i32, inset: i32| outer.saturating_sub(inset.saturating_mul(2));
            let size = [inner(width, slot.inset[0]), inner(height, slot.inset[1])];
            frame.capture.as_ref().is_some_and(|capture| capture.viewport == size)
        };
        type Test<'a> = &'a dyn Fn(&FrameSlot, &Frame) -> bool;
        let tests: [Test; 5] = [
            &|slot, frame| slot.index.is_some() && slot.index == index(frame),
            &|slot, frame| same_url(slot, frame) && same_size(slot, frame),
            &same_size,
            &same_url,
            &|_, _| true,
        ];
        let mut pairs: Vec<_> = slots.into_iter().map(|slot| (slot, None)).collect();
        for test in tests {
            for (slot, found) in pairs.iter_mut().filter(|(_, found)| found.is_none()) {
                let position = frames.iter().position(|frame| possible(slot, frame) && test(slot, frame));
                *found = position.map(|position| frames.remove(position));
            }
        }
        pairs
    }

    /// Moves what `aria-owns` names under its owner, leaving in `relations` only the moves made.
    fn adopt_owned(&mut self) {
        let page = &mut self.page;
        let mut moved = std::collections::BTreeSet::new();
        let mut relations = std::mem::take(&mut page.relations);
        relations.retain(|&(owner, kind, owned)| {
            if kind != Relation::Owns {
                return true;
            }
            let adopts = page.is_visible(owner)
                && !page.is_true(owner, "aria-hidden")
                && !matches!(page.tag(owner), "input" | "textarea" | "img")
                // A list of suggestions is no part of an editor's text.
                && page.attribute(owner, "contenteditable").is_none_or(|value| value == "false")
                && page.self_and_ancestors(owner).all(|outer| outer != owned)
                && moved.insert(owned);
            if adopts {
                page.tree[owned.index()].parent = Some(owner);
            }
            adopts
        });
        page.relations = relations;
    }

    fn into_reading_order(self) -> Page {
        let mut page = self.page;
        let count = page.tree.len();
        // Children as linked lists, last first, so that a stack gives them back in order.
        let (mut last_child, mut previous) = (vec![None; count], vec![None; count]);
        let owned: Vec<_> =
            page.relations.iter().filter(|row| row.1 == Relation::Owns).map(|row| row.2).collect();
        let mut is_owned = vec![false; count];
        owned.iter().for_each(|id| is_owned[id.index()] = true);
        for id in (0..count as u32).map(NodeId).filter(|id| !is_owned[id.index()]).chain(owned) {
            if let Some(parent) = page.parent(id) {
                previous[id.index()] = last_child[parent.index()].replace(id);
            }
        }
        let mut renumbered = vec![NodeId::ROOT; count];
        let mut tree: Vec<Node> = Vec::with_capacity(count);
        let mut stack = vec![NodeId::ROOT];
        while let Some(old) = stack.pop() {
            let id = tree.len() as u32;
            renumbered[old.index()] = NodeId(id);
            let node = page.node(old);
            let parent = node.parent.map(|parent| renumbered[parent.index()]);
            tree.push(Node { parent, end: id + 1, ..node.clone() });
            stack.extend(std::iter::successors(last_child[old.index()], |child| previous[child.index()]));
        }
        for index in (0..tree.len()).rev() {
            if let Some(parent) = tree[index].parent {
                tree[parent.index()].end = tree[parent.index()].end.max(tree[index].end);
            }
        }
        let new = |old: NodeId| renumbered[old.index()];
        *page.tree = tree;
        page.hits.iter_mut().for_each(|hit| *hit = new(*hit));
        page.scrollers = page.scrollers.into_iter().map(|(id, range)| (new(id), range)).collect();
        page.owners = page.owners.into_iter().map(|(id, frame)| (new(id), frame)).collect();
        page.pdfs = page.pdfs.into_iter().map(|(id, pdf)| (new(id), pdf)).collect();
        page.relations.iter_mut().for_each(|row| *row = (new(row.0), row.1, new(row.2)));
        page.referrers = page.relations.iter().map(|&(from, kind, to)| (to, kind, from)).collect();
        for rows in [&mut page.relations, &mut page.referrers] {
            rows.sort_by_key(|row| (row.0, row.1));
        }
        page
    }
}

/// Works out what lies in the viewport and is not cut off by a box around it.
fn mark_on_screen(page: &mut Page) {
    // For each open element: what shows of its content, of its positioned content, and of its frame.
    let mut open = vec![(u32::MAX, [page.viewport; 3])];
    for index in 0..page.tree.len() {
        let id = NodeId(index as u32);
        while open.pop_if(|(end, _)| *end <= id.0).is_some() {}
        let [mut clip, mut positioned, mut frame] = open[open.len() - 1].1;
        let (on_screen, pinned) = page.parent(id).map_or((true, false), |parent| {
            let parent = page.node(parent);
            (parent.on_screen, parent.pinned)
        });
        let Node { facts, rect, end, .. } = *page.node(id);
        if facts.contains(Facts::FIXED) {
            (clip, positioned) = (frame, frame);
        } else if facts.contains(Facts::ABSOLUTE) {
            clip = positioned;
        }
        let shown = rect.intersection(clip);
        // Text, and elements without a box, are where their parent is.
        page.tree[index].on_screen = if rect == PixelRect::default() { on_screen } else { shown.area() > 0 };
        page.tree[index].pinned = pinned || facts.intersects(Facts::FIXED | Facts::STICKY);
        if end == id.0 + 1 {
            continue;
        }
        if page.owners.contains_key(&id) {
            (clip, positioned, frame) = (shown, shown, shown);
        } else if page.scrollers.contains_key(&id) && page.tag(id) != "body" {
            (clip, positioned) = (shown, shown);
        } else if facts.contains(Facts::CLIPS) && !matches!(page.tag(id), "html" | "body") {
            clip = shown;
        }
        open.push((end, [clip, positioned, frame]));
    }
}
