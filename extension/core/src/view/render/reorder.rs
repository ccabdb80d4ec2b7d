//! Finding the lists whose lines stand in a new order.

use std::collections::BTreeSet;
use std::ops::Range;

use foldhash::{HashMap, HashMapExt};

use crate::view::tree::outline::{Line, Outline};

/// A list up to this long is shown whole, however little of it moved.
const SHORT_LIST_LINES: usize = 30;
/// How many of a list's lines are shown before the first that moved, and after the last.
const LINES_AROUND: usize = 6;

impl Line {
    /// What it has in common with the same line of the next item.
    fn shape(&self) -> (usize, &str) {
        (self.depth, self.role())
    }
}

#[derive(Default)]
pub(super) struct Reordering {
    /// Where each line of a reordered stretch was, and where it is.
    pub moved: Vec<(usize, usize)>,
    /// Those stretches, in the new outline.
    stretches: Vec<Range<usize>>,
}

/// The place of each line of the foremost layer, or none if another repeats it.
fn unique_lines(outline: &Outline) -> HashMap<&str, Option<usize>> {
    let mut places = HashMap::new();
    let modal = outline.front.filter(|front| front.is_modal);
    for (index, line) in outline.lines.iter().enumerate().take(modal.map_or(usize::MAX, |it| it.lines)) {
        places.entry(line.wording()).and_modify(|it| *it = None).or_insert(Some(index));
    }
    places
}

pub(super) fn find(before: &Outline, after: &Outline) -> Reordering {
    let mut found = Reordering::default();
    // A front layer comes first, wherever it is in the page.
    if before.front.is_some() != after.front.is_some() {
        return found;
    }
    if after.differing_lines(before).1.iter().any(|lines| lines.len() < 2) {
        return found;
    }
    let (old, new) = (unique_lines(before), unique_lines(after));
    let mut pairs: Vec<_> = new.iter().filter_map(|(text, &at)| Some(((*old.get(text)?)?, at?))).collect();
    pairs.sort_unstable_by_key(|&(_, at)| at);
    let mut ranks: Vec<_> = pairs.iter().map(|&(was, _)| was).collect();
    ranks.sort_unstable();
    // A stretch ends where the lines so far are just those that came first before.
    let (mut start, mut latest) = (0, 0);
    for (index, &(was, at)) in pairs.iter().enumerate() {
        latest = latest.max(was);
        if latest == ranks[index] {
            if start < index {
                found.moved.extend(&pairs[start..=index]);
                found.stretches.push(pairs[start].1..at + 1);
            }
            start = index + 1;
        }
    }
    found
}

impl Reordering {
    /// The lines that show each new order. Of one item's long way, only its new neighbours do.
    pub fn spans(&self, after: &Outline, marks: &[Option<char>]) -> Vec<Range<usize>> {
        let mut spans: Vec<Range<usize>> = Vec::new();
        let mut add = |span: Range<usize>| match spans.last_mut() {
            Some(last) if span.start <= last.end => last.end = last.end.max(span.end),
            _ => spans.push(span),
        };
        for stretch in &self.stretches {
            let marked: Vec<_> = stretch.clone().filter(|&index| marks[index].is_some()).collect();
            if stretch.len() > SHORT_LIST_LINES.max(4 * marked.len()) {
                marked.into_iter().for_each(|at| add(at.saturating_sub(2)..marks.len().min(at + 3)));
                continue;
            }
            let shapes: BTreeSet<_> = after.lines[stretch.clone()].iter().map(Line::shape).collect();
            let fits = |line: &&Line| shapes.contains(&line.shape());
            let above = after.lines[..stretch.start].iter().rev().take(LINES_AROUND).take_while(fits).count();
            let below = after.lines[stretch.end..].iter().take(LINES_AROUND).take_while(fits).count();
            add(stretch.start - above..stretch.end + below);
        }
        spans
    }
}
