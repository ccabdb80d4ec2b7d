//! Whether a document has changed only in place: in some texts, values and states, with every box where it was.

use std::collections::BTreeSet;

use crate::view::capture::messages::{Capture, Copied, Facts};
use crate::view::capture::paint::Paint;
use crate::view::sight::judge::{Setting, judge};
use crate::view::text::lettering::Lettering;
use crate::view::tree::reads::STATE_FACTS;

/// More cost as much as reading the page anew.
pub(super) const MAX_EDITS: usize = 24;

/// The nodes that differ, or none if more has changed than an edit in place can follow.
pub(super) fn edited_nodes(old: &Capture, new: &Capture) -> Option<BTreeSet<u32>> {
    if !has_same_frame(old, new) || !has_same_layout(old, new) {
        return None;
    }
    let is_same = |one: u32, other: u32| one == other || old.strings.get(one) == new.strings.get(other);
    let (mut edited, mut texts) = (BTreeSet::new(), BTreeSet::new());
    for (node, (was, is)) in differing_rows(&old.nodes, &new.nodes) {
        let changed = Facts::from_bits_retain((was[2] ^ is[2]) as u32);
        let is_reworded = !is_same(was[1] as u32, is[1] as u32);
        let is_text = is[2] as u32 & Facts::TEXT.bits() != 0;
        let may_change = if is_text { Facts::empty() } else { STATE_FACTS | Facts::FOCUSED };
        if was[0] != is[0] || !may_change.contains(changed) || (is_reworded && !is_text) {
            return None;
        }
        if is_reworded {
            is_alike(old.strings.get(was[1] as u32), new.strings.get(is[1] as u32)).then_some(())?;
            texts.insert(node);
        }
        edited.extend((is_reworded || !changed.is_empty()).then_some(node));
    }
    for (_, (was, is)) in differing_rows(&old.attributes, &new.attributes) {
        if was[0] != is[0] || !is_same(was[1], is[1]) {
            return None;
        }
        if !is_same(was[2], is[2]) {
            (new.strings.get(is[1]) == "value").then_some(())?;
            edited.insert(is[0]);
        }
    }
    let moved = moved_texts(&old.paint, &new.paint)?;
    if edited.len() + moved.len() > MAX_EDITS {
        return None;
    }
    let is_harmless = |capture: &Capture| {
        shows_all(capture, texts.union(&moved)) && !texts.iter().any(|&text| capture.has_number_near(text))
    };
    (is_harmless(old) && is_harmless(new)).then_some(edited)
}

fn differing_rows<'a, T: PartialEq>(
    old: &'a [T],
    new: &'a [T],
) -> impl Iterator<Item = (u32, (&'a [T; 3], &'a [T; 3]))> {
    let rows = (0..).zip(old.as_chunks().0.iter().zip(new.as_chunks().0));
    // WebAssembly compares arrays a byte at a time.
    rows.filter(|(_, (was, is)): &(_, (&[T; 3], &[T; 3]))| {
        was[0] != is[0] || was[1] != is[1] || was[2] != is[2]
    })
}

fn has_same_frame(old: &Capture, new: &Capture) -> bool {
    (&old.url, &old.title, &old.content_type) == (&new.url, &new.title, &new.content_type)
        && (old.viewport, old.scroll, old.index_in_parent) == (new.viewport, new.scroll, new.index_in_parent)
        && (old.partial, &old.selector_error) == (new.partial, &new.selector_error)
}

fn has_same_layout(old: &Capture, new: &Capture) -> bool {
    let Paint { reach, locked, effects, clips, containers, inks, texts: _, plain: _ } = &old.paint;
    let paint = &new.paint;
    (old.nodes.len(), old.attributes.len()) == (new.nodes.len(), new.attributes.len())
        && (&old.boxes, &old.signs, &old.refs) == (&new.boxes, &new.signs, &new.refs)
        && (&old.relations, &old.scrollers) == (&new.relations, &new.scrollers)
        && (&old.frames, &old.hits) == (&new.frames, &new.hits)
        && (reach, locked, effects) == (&paint.reach, &paint.locked, &paint.effects)
        && (clips, containers, inks) == (&paint.clips, &paint.containers, &paint.inks)
}

/// Whether one text can take the other's place with nothing changing around it.
fn is_alike(one: &str, other: &str) -> bool {
    let edges = |text: &str| {
        [text.chars().next(), text.chars().next_back()].map(|edge| edge.map(char::is_whitespace))
    };
    let lettering = Lettering::of(one);
    lettering != Lettering::Blank && lettering == Lettering::of(other) && edges(one) == edges(other)
}

/// The texts that were measured otherwise. None if there are many.
fn moved_texts(old: &Paint, new: &Paint) -> Option<BTreeSet<u32>> {
    let mut moved = BTreeSet::new();
    let (mut was, mut is) = (old.texts.as_chunks::<6>().0, new.texts.as_chunks::<6>().0);
    loop {
        let same = was.iter().zip(is).take_while(|(was, is)| was == is).count();
        (was, is) = (&was[same..], &is[same..]);
        let next = [was, is].map(|rows| rows.first().map(|row| row[0] as u32));
        let Some(node) = next.into_iter().flatten().min() else { return Some(moved) };
        (was, is) = (&was[usize::from(next[0] == Some(node))..], &is[usize::from(next[1] == Some(node))..]);
        (moved.insert(node) && moved.len() <= MAX_EDITS).then_some(())?;
    }
}

/// Whether a person can see each of these texts, which depends only on them and their ancestors.
fn shows_all<'a>(capture: &Capture, texts: impl Iterator<Item = &'a u32> + Clone) -> bool {
    let nodes = Vec::from_iter(BTreeSet::from_iter(texts.clone().flat_map(|&text| capture.lineage(text))));
    if nodes.is_empty() {
        return true;
    }
    let place = |node| nodes.binary_search(&node).unwrap_or_default();
    let copy = |(to, &from): (u32, &u32)| {
        let parent = capture.lineage(from).nth(1).map_or(-1, |parent| place(parent) as i32);
        Copied { from, to, count: 1, parent, shift: [0.0; 2] }
    };
    let Paint { reach, locked, .. } = capture.paint;
    let excerpt = Capture {
        copies: (0..).zip(&nodes).map(copy).collect(),
        viewport: capture.viewport,
        paint: Paint { reach, locked, ..Default::default() },
        ..Default::default()
    };
    excerpt.completed_from(capture).is_some_and(|excerpt| {
        let sight = judge(&excerpt, Setting::default());
        texts.into_iter().all(|&text| sight.unseen[place(text)].is_none())
    })
}
