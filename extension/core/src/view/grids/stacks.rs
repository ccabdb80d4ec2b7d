//! Finds the rows of a list by their boxes, since most lists have no roles.

use crate::view::capture::messages::Facts;
use crate::view::tree::page::{NodeId, Page, PixelRect};
use crate::view::tree::role::Role;

/// A box with this many like rows is a batch of a feed, not a row.
const MIN_BATCH_ROWS: usize = 5;

#[derive(Debug)]
pub(crate) struct Stack {
    pub container: NodeId,
    /// From the top down.
    pub rows: Vec<StackRow>,
}

#[derive(Debug)]
pub(crate) struct StackRow {
    /// Several if they stand side by side.
    pub items: Vec<NodeId>,
    pub rect: PixelRect,
}

pub(crate) fn union(one: PixelRect, other: PixelRect) -> PixelRect {
    let (x, y) = (one.x.min(other.x), one.y.min(other.y));
    let (right, bottom) = ((one.x + one.width).max(other.x + other.width), one.bottom().max(other.bottom()));
    PixelRect { x, y, width: right - x, height: bottom - y }
}

pub(crate) fn median(values: impl Iterator<Item = i32>) -> i32 {
    let mut values: Vec<_> = values.collect();
    values.sort_unstable();
    values.get(values.len() / 2).copied().unwrap_or(0)
}

impl Page {
    /// A script has given it a large height, padding or offset.
    pub(crate) fn is_sized(&self, id: NodeId) -> bool {
        self.attribute(id, "sized").is_some()
    }

    /// Its box or, if it has none, that around its children.
    pub(crate) fn bounds(&self, id: NodeId) -> PixelRect {
        let own = self.node(id).rect;
        let inner = self.children(id).map(|child| self.node(child).rect).filter(|rect| rect.area() > 0);
        if own.area() > 0 { own } else { inner.reduce(union).unwrap_or(own) }
    }

    /// It has words, a picture or a control.
    pub(crate) fn has_content(&self, id: NodeId) -> bool {
        let shows = |id| {
            matches!(
                self.tag(id),
                "img" | "svg" | "canvas" | "video" | "iframe" | "object" | "embed" | "input" | "textarea"
            )
        };
        !self.text(id).is_empty() || self.subtree(id).take(50).any(shows)
    }

    /// The longest run of rows in `scope`. Only with `is_deep` may it be in another box that scrolls.
    pub(crate) fn stack(&self, scope: NodeId, is_deep: bool) -> Option<Stack> {
        let (mut best, mut next) = ((0, scope), scope.0);
        while next < self.node(scope).end {
            let id = NodeId(next);
            let is_apart =
                self.owners.contains_key(&id) || self.scrollers.get(&id).is_some_and(|it| it[3] > 0);
            let is_menu =
                matches!(self.role_of(id), Role::Navigation | Role::Complementary | Role::ContentInfo);
            if id != scope && (self.has(id, Facts::UNRENDERED) || if is_deep { is_menu } else { is_apart }) {
                next = self.node(id).end;
                continue;
            }
            next += 1;
            // All but its tallest child, so that a frame around a list counts for little.
            let (mut around, mut tallest) = (None, 0);
            for rect in self.items(id).filter(|&item| self.has_content(item)).map(|item| self.bounds(item)) {
                around = Some(around.map_or(rect, |around| union(around, rect)));
                tallest = tallest.max(rect.height);
            }
            let stacked =
                || self.items(id).filter(|&it| self.has_content(it)).map(|it| self.bounds(it).height);
            let height = around
                .map_or(0, |around| around.height.min(stacked().fold(0, i32::saturating_add)) - tallest);
            best = best.max((height, id));
        }
        (best.0 > 0).then(|| self.stack_in(best.1))
    }

    fn items(&self, container: NodeId) -> impl Iterator<Item = NodeId> {
        self.children(container)
            .filter(|&id| !self.is_text(id) && self.is_visible(id) && self.bounds(id).area() > 0)
    }

    fn stack_in(&self, container: NodeId) -> Stack {
        let rows_of = |item| if self.is_batch(item) { self.items(item).collect() } else { vec![item] };
        let mut items: Vec<_> = self.items(container).flat_map(rows_of).collect();
        // An empty box is a row that has yet to load, unless it keeps room for many.
        let usual =
            median(items.iter().filter(|&&id| self.has_content(id)).map(|&id| self.bounds(id).height));
        items.retain(|&id| {
            self.has_content(id) || (usual / 2..=usual * 3 / 2).contains(&self.bounds(id).height)
        });
        items.sort_by_key(|&id| (self.bounds(id).y, self.bounds(id).x));
        let is_beside = |&one: &NodeId, &other: &NodeId| {
            let (one, other) = (self.bounds(one), self.bounds(other));
            one.y == other.y && one.x != other.x
        };
        let row = |items: &[NodeId]| StackRow {
            items: items.to_vec(),
            rect: items.iter().map(|&id| self.bounds(id)).reduce(union).unwrap_or_default(),
        };
        Stack { container, rows: items.chunk_by(is_beside).map(row).collect() }
    }

    fn is_batch(&self, id: NodeId) -> bool {
        let kind = |id| (self.tag(id), self.attribute(id, "class"));
        let items: Vec<_> = self.items(id).collect();
        matches!(self.role_of(id), Role::Generic | Role::None | Role::List | Role::Group | Role::Region)
            && self
                .children(id)
                .all(|child| items.binary_search(&child).is_ok() || self.text(child).is_empty())
            && items.len() >= MIN_BATCH_ROWS
            && self.tag(items[0]) != "p"
            && items.windows(2).all(|pair| {
                kind(pair[0]) == kind(pair[1]) && self.bounds(pair[0]).bottom() <= self.bounds(pair[1]).y + 1
            })
    }

    /// The boxes that stand side by side in a row.
    pub(crate) fn stack_cells(&self, row: &StackRow) -> Vec<NodeId> {
        let mut cells = row.items.clone();
        while let [only] = cells[..] {
            let inner: Vec<_> = self.items(only).collect();
            let has_more =
                self.children(only).any(|child| !inner.contains(&child) && !self.text(child).is_empty());
            let is_stacked = inner.windows(2).any(|pair| self.bounds(pair[0]).x == self.bounds(pair[1]).x);
            if inner.is_empty() || has_more || is_stacked {
                break;
            }
            cells = inner;
        }
        cells.sort_by_key(|&id| self.bounds(id).x);
        cells
    }
}
