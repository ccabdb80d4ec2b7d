//! Completing a capture that has left out what the one before it holds.

use super::messages::{Capture, Copied};
use super::paint::{Area, Clip, Effects, Ink, Paint};

const GONE: u32 = u32::MAX;

/// Where each node of the earlier capture is now.
struct Places<'a> {
    nodes: Vec<u32>,
    /// Sorted by where they come from.
    copies: Vec<&'a Copied>,
}

impl Places<'_> {
    fn of(&self, old: u32) -> Option<u32> {
        self.nodes.get(old as usize).copied().filter(|&new| new != GONE)
    }

    /// With how far it has moved.
    fn with_shift(&self, old: u32) -> Option<(u32, [f64; 2])> {
        let new = self.of(old)?;
        Some((new, self.copies[self.copies.partition_point(|copy| copy.from <= old) - 1].shift))
    }
}

fn shifted(area: Area, [across, down]: [f64; 2]) -> Area {
    Area {
        left: area.left + across,
        top: area.top + down,
        right: area.right + across,
        bottom: area.bottom + down,
    }
}

/// Adds the rows that `carry` keeps of a column of `old`.
fn carry_rows<T: Copy, const N: usize>(
    old: &[T],
    new: &mut Vec<T>,
    carry: impl Fn([T; N]) -> Option<[T; N]>,
) {
    let mut rows = Vec::with_capacity(old.len() + new.len());
    old.as_chunks().0.iter().filter_map(|&row| carry(row)).for_each(|row| rows.extend(row));
    rows.append(new);
    *new = rows;
}

fn sort_rows<T, const N: usize>(column: &mut [T], key: impl Fn(&[T; N]) -> (u32, u32)) {
    let rows = column.as_chunks_mut().0;
    if !rows.is_sorted_by_key(&key) {
        rows.sort_by_key(&key);
    }
}

impl Capture {
    /// Fills in the stretches that it copies from `old`. None if they do not fit.
    pub(crate) fn completed_from(mut self, old: &Self) -> Option<Self> {
        let copies = std::mem::take(&mut self.copies);
        let is_repeat = |it: &Copied| it.count as usize * 3 == old.nodes.len() && it.shift == [0.0; 2];
        if matches!(&copies[..], [all] if is_repeat(all)) && self.nodes.is_empty() && self.boxes.is_empty() {
            let Self { strings, nodes, boxes, attributes, signs, refs, scrollers, paint, .. } = old.clone();
            let paint = Paint { reach: self.paint.reach, locked: self.paint.locked, ..paint };
            self.sort();
            return Some(Self { strings, nodes, boxes, attributes, signs, refs, scrollers, paint, ..self });
        }
        let first_string = old.strings.len() as u32;
        let own_strings = std::mem::replace(&mut self.strings, old.strings.clone());
        self.strings.append(&own_strings);
        for [_, string, _] in self.nodes.as_chunks_mut().0 {
            *string = string.wrapping_add_unsigned(first_string);
        }
        for [_, name, value] in self.attributes.as_chunks_mut().0 {
            (*name, *value) = (name.wrapping_add(first_string), value.wrapping_add(first_string));
        }
        let places = self.copy_nodes(old, &copies)?;

        carry_rows(&old.attributes, &mut self.attributes, |[node, name, value]| {
            Some([places.of(node)?, name, value])
        });
        carry_rows(&old.signs, &mut self.signs, |[node, signs]| Some([places.of(node)?, signs]));
        carry_rows(&old.refs, &mut self.refs, |[node, reference]| Some([places.of(node)?, reference]));
        carry_rows(&old.boxes, &mut self.boxes, |[node, x, y, width, height]| {
            let (node, [across, down]) = places.with_shift(node as u32)?;
            Some([node.into(), x + across, y + down, width, height])
        });
        self.scrollers
            .extend(old.scrollers.iter().filter_map(|&(node, range)| Some((places.of(node)?, range))));
        self.copy_paint(old, &places);
        self.sort();
        Some(self)
    }

    fn copy_nodes<'a>(&mut self, old: &Self, copies: &'a [Copied]) -> Option<Places<'a>> {
        let (mut own, old_rows) = (self.nodes.as_chunks::<3>().0, old.nodes.as_chunks::<3>().0);
        let mut rows = Vec::with_capacity(own.len() + old_rows.len());
        let mut places = Places { nodes: vec![GONE; old_rows.len()], copies: copies.iter().collect() };
        places.copies.sort_by_key(|copy| copy.from);
        for &Copied { from, to, count, parent, .. } in copies {
            let before;
            (before, own) = own.split_at_checked((to as usize).checked_sub(rows.len())?)?;
            rows.extend(before);
            let stretch = from as usize..from.checked_add(count)? as usize;
            for (new, place) in (to..).zip(places.nodes.get_mut(stretch.clone())?) {
                // Each node is copied once at most, which bounds the result.
                (std::mem::replace(place, new) == GONE).then_some(())?;
            }
            let moved = to.wrapping_sub(from);
            rows.extend(old_rows[stretch].iter().map(|&[outer, string, facts]| {
                [
                    if outer >= from as i32 { outer.wrapping_add_unsigned(moved) } else { parent },
                    string,
                    facts,
                ]
            }));
        }
        rows.extend(own);
        self.nodes = rows.into_flattened();
        places.copies.retain(|copy| copy.count > 0);
        Some(places)
    }

    fn copy_paint(&mut self, old: &Self, places: &Places) {
        let containers = old.paint.containers.iter().filter_map(|&(node, container)| {
            let new = places.of(node)?;
            // It is an ancestor, and as many levels up as it was.
            let mut outers = old.lineage(node).zip(self.lineage(new));
            Some((
                new,
                container.and_then(|it| outers.find(|&(outer, _)| outer == it)).map(|(_, outer)| outer),
            ))
        });
        let containers: Vec<_> = containers.collect();
        let (old, new) = (&old.paint, &mut self.paint);
        new.containers.extend(containers);
        new.plain.extend(old.plain.iter().filter_map(|&node| places.of(node)));
        carry_rows(&old.texts, &mut new.texts, |[node, left, top, right, bottom, area]| {
            let (node, [across, down]) = places.with_shift(node as u32)?;
            Some([node.into(), left + across, top + down, right + across, bottom + down, area])
        });
        new.effects.extend(old.effects.iter().filter_map(|it| {
            let (node, shift) = places.with_shift(it.node)?;
            Some(Effects { node, bounds: shifted(it.bounds, shift), ..it.clone() })
        }));
        new.clips.extend(old.clips.iter().filter_map(|it| {
            let (node, shift) = places.with_shift(it.node)?;
            Some(Clip { node, bounds: shifted(it.bounds, shift), reach: shifted(it.reach, shift) })
        }));
        new.inks
            .extend(old.inks.iter().filter_map(|it| Some(Ink { node: places.of(it.node)?, ..it.clone() })));
    }

    /// A node and its ancestors.
    pub(crate) fn lineage(&self, node: u32) -> impl Iterator<Item = u32> {
        let parent =
            |&inner: &u32| Some(*self.nodes.get(inner as usize * 3)? as u32).filter(|&it| it < inner);
        std::iter::successors(Some(node), parent)
    }

    /// Puts every column in the order of the nodes, so that equal documents have equal captures.
    pub(crate) fn sort(&mut self) {
        sort_rows(&mut self.attributes, |&[node, _, _]| (node, 0));
        sort_rows(&mut self.signs, |&[node, signs]| (node, signs));
        sort_rows(&mut self.refs, |&[node, _]| (node, 0));
        sort_rows(&mut self.boxes, |&[node, _, _, _, _]| (node as u32, 0));
        sort_rows(&mut self.paint.texts, |&[node, _, _, _, _, _]| (node as u32, 0));
        self.scrollers.sort_by_key(|it| it.0);
        self.relations.sort_by_key(|&(kind, from, _)| (from, kind));
        self.paint.plain.sort();
        self.paint.containers.sort();
        self.paint.effects.sort_by_key(|it| it.node);
        self.paint.clips.sort_by_key(|it| it.node);
        self.paint.inks.sort_by_key(|it| it.node);
    }
}
