//! Joins the looks at one stop, taken from left to right, into whole rows.

use std::collections::{BTreeMap, BTreeSet};

use super::look::{Look, Row};
use crate::view::text::unseen::marked;

/// Puts a pinned column's key before or after those of all that scroll.
const PINNED: i32 = 1 << 29;
/// How far an edge may be from where it was.
const SLACK: i32 = 3;

/// `strips` must not be empty.
pub(super) fn join(mut strips: Vec<Look>) -> Look {
    if strips[0].is_placed {
        rekey(&mut strips);
    }
    let mut whole = strips.remove(0);
    let shared =
        strips.iter().map(|strip| strip.rows.iter().map(identity).collect::<Vec<_>>()).collect::<Vec<_>>();
    // A row that some strip lacks is left to the next stop.
    whole
        .rows
        .retain(|row| shared.iter().all(|rows| rows.iter().any(|other| is_same(*other, identity(row)))));
    for other in strips.into_iter().flat_map(|strip| strip.rows) {
        let Some(row) = whole.rows.iter_mut().find(|row| is_same(identity(row), identity(&other))) else {
            continue;
        };
        let mut cells: BTreeMap<_, _> = row.cells.drain(..).collect();
        for (key, text) in other.cells {
            let known = cells.entry(key).or_default();
            // Only the part of a header that is in view may count as seen.
            if known.is_empty() || !(text.is_empty() || text == marked(known)) {
                *known = text;
            }
        }
        row.cells = cells.into_iter().collect();
    }
    whole
}

type Identity = (u8, Option<i32>, i32);

fn identity(row: &Row) -> Identity {
    (row.band as u8, row.index, row.middle())
}

fn is_same(one: Identity, other: Identity) -> bool {
    one.0 == other.0 && if one.1.is_some() { one.1 == other.1 } else { (one.2 - other.2).abs() <= SLACK }
}

/// Turns edges in the view into edges in all that scrolls. A column that has stayed as it was is pinned.
fn rekey(strips: &mut [Look]) {
    let columns = |strip: &Look| {
        let mut columns = BTreeMap::<i32, Vec<String>>::new();
        let in_view = |row: &&Row| row.place.1 > strip.at[1] && row.place.0 < strip.at[1] + strip.view[1];
        for (key, text) in strip.rows.iter().filter(in_view).flat_map(|row| &row.cells) {
            columns.entry(*key).or_default().push(text.clone());
        }
        columns
    };
    let mut pinned = if strips.len() > 1 { columns(&strips[0]) } else { BTreeMap::new() };
    for strip in &strips[1..] {
        let own = columns(strip);
        pinned.retain(|key, texts| own.range(key - 1..=key + 1).any(|(_, other)| other == texts));
    }
    let mut known = BTreeSet::new();
    for strip in strips {
        let (left, middle) = (strip.at[0], strip.view[0] / 2);
        for row in &mut strip.rows {
            let mut used = BTreeSet::new();
            for (key, _) in &mut row.cells {
                let stays =
                    pinned.range(*key - 1..=*key + 1).next().map(|it| *it.0).filter(|&it| used.insert(it));
                let edge =
                    stays.map_or(*key + left, |key| if key < middle { key - PINNED } else { key + PINNED });
                *key = snap(&mut known, edge);
            }
            row.cells.sort_by_key(|cell| cell.0);
        }
    }
}

/// The known edge that `edge` is close to. If there is none, it becomes one.
pub(super) fn snap(known: &mut BTreeSet<i32>, edge: i32) -> i32 {
    let key = known.range(edge - SLACK..=edge + SLACK).next().copied().unwrap_or(edge);
    known.insert(key);
    key
}
