//! The box that scrolls a list, and the room that the page keeps for rows that it has not drawn.

use super::stacks::{median, union};
use crate::view::capture::messages::Facts;
use crate::view::tree::page::{NodeId, Page, PixelRect};

/// How many wrappers may lie between a list and what scrolls it or keeps its room.
const MAX_DEPTH: usize = 10;

/// From where to where, along one axis.
pub(crate) type Stretch = (i32, i32);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Axis {
    Across,
    Down,
}

impl Axis {
    pub fn of(self, rect: PixelRect) -> Stretch {
        if self == Self::Down { (rect.y, rect.bottom()) } else { (rect.x, rect.x + rect.width) }
    }
}

impl Page {
    /// What scrolls the rows in `container`: an element, or the root of their document.
    pub(crate) fn scroller(&self, list: NodeId, container: NodeId, axis: Axis) -> NodeId {
        let root =
            self.self_and_ancestors(container).find(|&id| self.is_document_root(id)).unwrap_or(NodeId::ROOT);
        let scrolls = |&id: &NodeId| self.scrollers.get(&id).is_some_and(|it| it[2 + axis as usize] > 0);
        let is_bare = |&outer: &NodeId| self.text(outer).len() == self.text(list).len() && outer != root;
        let shell = self.ancestors(list).take(MAX_DEPTH).take_while(is_bare).last().unwrap_or(list);
        let mut around = self.self_and_ancestors(container).take_while(|&id| id != root);
        let own: Vec<_> =
            self.self_and_ancestors(container).take_while(|&id| self.contains(shell, id)).collect();
        // A scroll bar of the grid's own making, or an empty box over a canvas.
        let stand_in = || {
            let bars =
                self.scrollers.range(shell..NodeId(self.node(shell).end)).map(|(id, _)| *id).filter(scrolls);
            let is_in_row =
                |id| self.ancestors(id).take_while(|&outer| outer != shell).any(|outer| self.is_row(outer));
            bars.filter(|&id| !self.has_content(id) && !is_in_row(id))
                .max_by_key(|id| self.scrollers[id][2 + axis as usize])
        };
        // A box that hides its overflow, and that a script scrolls.
        let clipping = || {
            let overflows = |pair: &&[NodeId]| {
                let [inner, outer] = [pair[0], pair[1]].map(|id| axis.of(self.node(id).rect));
                self.has(pair[1], Facts::CLIPS)
                    && self.tag(pair[1]) != "body"
                    && inner.1 - inner.0 > outer.1 - outer.0 + 20
            };
            own.windows(2).find(overflows).map(|pair| pair[1])
        };
        let inner = own.iter().copied().find(scrolls).or_else(stand_in).or_else(clipping);
        inner.or_else(|| around.find(scrolls)).unwrap_or(root)
    }

    pub fn is_document_root(&self, id: NodeId) -> bool {
        self.node(id).source == 0
    }

    /// Left, top, most left and most top, unless the box hides its overflow.
    pub(crate) fn scroll_range(&self, scroller: NodeId) -> Option<[i32; 4]> {
        let own = self.is_document_root(scroller).then(|| self.document_of(scroller).scroll);
        own.or_else(|| self.scrollers.get(&scroller).copied())
            .map(|range| range.map(|it| it.clamp(-(1 << 28), 1 << 28)))
    }

    /// What a scroller shows.
    pub(crate) fn opening(&self, scroller: NodeId) -> PixelRect {
        match self.parent(scroller) {
            None => self.viewport,
            Some(frame) if self.is_document_root(scroller) => self.node(frame).rect,
            Some(_) => self.node(scroller).rect,
        }
    }

    /// The room that rows which take up `drawn` could fill, if a script keeps any for them.
    pub(crate) fn reserve(&self, container: NodeId, scroller: NodeId, drawn: PixelRect) -> Option<Stretch> {
        let (mut kept, mut others) = (None, Vec::new());
        let (mut inner, mut is_placed) = (None, false);
        for id in self.self_and_ancestors(container).take(MAX_DEPTH) {
            if matches!(self.tag(id), "body" | "main" | "html") && id != scroller || self.is_document_root(id)
            {
                break;
            }
            let (beside, mut spacers) = (others.len(), Vec::new());
            for child in self.children(id).filter(|&child| Some(child) != inner && self.is_visible(child)) {
                if !self.has_content(child) {
                    spacers.extend(
                        self.subtree(child)
                            .take(4)
                            .any(|id| self.is_sized(id))
                            .then(|| self.node(child).rect),
                    );
                } else if id != container {
                    others.push(self.bounds(child));
                } else {
                    is_placed |= self.has(child, Facts::ABSOLUTE);
                }
            }
            // Room beside other content is that content's.
            let is_header =
                |rect: &PixelRect| *rect != PixelRect::default() && rect.height <= drawn.height.min(200);
            if !others[beside..].iter().all(is_header) {
                others.truncate(beside);
                break;
            }
            is_placed |= id != scroller && self.has(id, Facts::ABSOLUTE);
            let own = match self.scroll_range(id).filter(|_| id == scroller) {
                Some([_, top, _, most]) if is_placed && top >= 0 && kept.is_none() && spacers.is_empty() => {
                    let rect = self.node(id).rect;
                    Some(PixelRect { y: rect.y - top, height: rect.height + most, ..rect })
                }
                _ => (id != scroller && self.is_sized(id)).then(|| self.node(id).rect),
            };
            kept = spacers.into_iter().chain(own).filter(|rect| rect.height > 0).chain(kept).reduce(union);
            inner = Some(id);
            if id == scroller {
                break;
            }
        }
        let (mut top, mut bottom) = Axis::Down.of(union(kept?, drawn));
        // A header or a footer takes its height off the room, wherever it sticks.
        for rect in others {
            if rect.y < drawn.y + drawn.height / 2
                && rect.y < self.opening(scroller).bottom() - rect.height * 2
            {
                top += rect.height;
            } else {
                bottom -= rect.height;
            }
        }
        Some((top.min(drawn.y), bottom.max(drawn.bottom())))
    }
}

/// How many there would be if `boxes`, in order, filled `room`. None unless they are all round the view, and only there.
pub(crate) fn estimate(boxes: &[Stretch], room: Stretch, view: Stretch) -> Option<usize> {
    let size = median(boxes.iter().map(|(start, end)| end - start));
    let pitch = median(boxes.windows(2).map(|pair| pair[1].0 - pair[0].0));
    if boxes.len() < 3 || size < 1 || pitch < 1 || pitch > 2 * size {
        return None;
    }
    let (mut blank, mut end) = (0, room.0);
    for &(start, next) in boxes.iter().filter(|it| it.1 > room.0).chain([&(room.1, room.1)]) {
        if start - end >= pitch - 1 {
            // A header that sticks may take some of the view.
            if start.min(view.1) - end.max(view.0) > (pitch * 3 / 2).max((view.1 - view.0) / 4) {
                return None;
            }
            blank += start - end;
        }
        end = end.max(next);
    }
    let is_even = boxes.iter().all(|(start, end)| (end - start - size).abs() <= 1);
    let is_whole_rows = is_even && blank > 0 && (blank + 2) % pitch <= 4;
    let mean = if is_even { pitch } else { (room.1 - room.0 - blank) / boxes.len() as i32 };
    (is_whole_rows || blank > (view.1 - view.0) / 2 && blank > 2 * pitch)
        .then(|| boxes.len() + ((blank + mean / 2) / mean.max(1)).max(1) as usize)
}
