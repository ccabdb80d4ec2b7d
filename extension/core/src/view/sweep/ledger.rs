//! Keeps each row of a list once, and in order.
//!
//! Rows are told apart by their index or their place, never by their text or their element: two may say the same, and
//! a list may use one element for many.

use std::collections::BTreeMap;

use super::look::{Look, Row};
use crate::view::grids::rows::Band;

/// How far a row may be from where it was.
const SLACK: i32 = 2;

#[derive(Debug, Default)]
pub(super) struct Ledger {
    /// Each with where the list was scrolled to.
    pub body: Vec<(Row, i32)>,
    /// The rows above and below the body.
    pub fixed: Vec<Row>,
    /// About how much text it has.
    pub bytes: usize,
    /// The page's indexes are missing, or have proved false.
    by_place: bool,
    /// Where the rows of the last look begin.
    recent: usize,
}

impl Ledger {
    /// Moves the rows that it has to where the page now has them, and says whether `look` follows on from them.
    /// With `needs_proof`, places alone do not show that: it must also know one of the rows by its text.
    pub fn meets(&mut self, look: &Look, needs_proof: bool) -> bool {
        let run = look.run();
        let is_rising = run.windows(2).all(|pair| pair[0].index < pair[1].index);
        let has_places = run.iter().all(|row| row.place.1 > row.place.0);
        let is_indexed = is_rising && run.iter().all(|row| row.index.is_some());
        self.by_place |= has_places && (!is_indexed || self.has_other_numbering(&run));
        let (Some((last, _)), Some(first)) = (self.body.last(), run.first()) else { return true };
        if !self.by_place {
            return first.index <= last.index.map(|index| index.saturating_add(1));
        }
        let Some(shift) = self.shift(&run).or((!needs_proof).then_some(0)) else { return false };
        for (row, _) in self.body.iter_mut().filter(|_| shift != 0) {
            row.place = (row.place.0.saturating_add(shift), row.place.1.saturating_add(shift));
        }
        self.body
            .last()
            .is_some_and(|(last, _)| first.place.0 < last.place.1 + (last.place.1 - last.place.0) / 2)
    }

    /// Some lists count from the first row that they draw.
    fn has_other_numbering(&self, run: &[&Row]) -> bool {
        let recent = &self.body[self.recent.min(self.body.len())..];
        let is_renumbered = |now: &&Row| {
            recent
                .iter()
                .any(|(row, _)| row.place == now.place && row.cells == now.cells && row.index != now.index)
        };
        !self.by_place && run.iter().take(2).filter(|row| row.place.1 > row.place.0).any(is_renumbered)
    }

    /// How far rows have moved, as they do when a list measures those above them. None if no row is known again.
    fn shift(&self, run: &[&Row]) -> Option<i32> {
        let (mut before, mut now) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, Vec<_>>::new());
        for (row, _) in &self.body[self.recent.min(self.body.len())..] {
            before.entry(&row.cells).or_default().push(row.place.0);
        }
        run.iter()
            .filter(|row| !row.is_blank())
            .for_each(|row| now.entry(&row.cells).or_default().push(row.place.0));
        let mut shifts = Vec::new();
        for (cells, places) in &now {
            let Some(earlier) = before.get(cells) else { continue };
            if places.iter().any(|place| earlier.iter().any(|other| (place - other).abs() <= SLACK)) {
                return Some(0);
            }
            shifts.extend(
                (places.len() == 1 && earlier.len() == 1).then(|| (earlier[0], places[0] - earlier[0])),
            );
        }
        shifts.into_iter().min().map(|(_, shift)| shift)
    }

    /// What it has for the same row.
    pub fn earlier(&self, row: &Row) -> Option<&Row> {
        let at = match self.by_place {
            true => self.body.partition_point(|(it, _)| it.place.1 <= row.middle()),
            false => self.body.partition_point(|(it, _)| it.index < row.index),
        };
        let is_same =
            |it: &&Row| if self.by_place { it.place.0 <= row.middle() } else { it.index == row.index };
        self.body.get(at).map(|(it, _)| it).filter(is_same)
    }

    /// Takes the rows of a look that it has met, in place of all that it has from there on.
    pub fn add(&mut self, look: &Look, is_placeholder: impl Fn(&Row) -> bool) {
        if look.rows.iter().any(|row| row.band != Band::Body) {
            self.fixed = look.rows.iter().filter(|row| row.band != Band::Body).cloned().collect();
        }
        let run = look.run();
        let Some(first) = run.first() else { return };
        let count = self.body.len();
        self.recent = match self.by_place {
            true => self.body.partition_point(|(row, _)| row.middle() < first.place.0),
            false => self.body.partition_point(|(row, _)| row.index < first.index),
        };
        // A heading that has stuck to the top is missing from its own place, and a row that is past may be emptied.
        let is_filled = |row: &&&Row| !row.is_blank() && !is_placeholder(row);
        let filled: Vec<_> = run.iter().filter(is_filled).map(|row| row.place).collect();
        let is_missing = |row: &Row| {
            let next = filled.partition_point(|place| place.1 <= row.place.0 + SLACK);
            (row.is_sticky || row.place.1 <= look.at[1])
                && row.place.1 > row.place.0
                && !row.is_blank()
                && filled.get(next).is_none_or(|place| place.0 >= row.place.1 - SLACK)
        };
        let by_place = self.by_place;
        let kept: Vec<_> =
            self.body.drain(self.recent..).filter(|(row, _)| by_place && is_missing(row)).collect();
        let is_kept = |row: &Row| {
            let next = kept.partition_point(|(it, _)| it.place.1 <= row.middle());
            kept.get(next).is_some_and(|(it, _)| it.place.0 <= row.middle())
        };
        self.body.extend(run.iter().filter(|row| !is_kept(row)).map(|&row| (row.clone(), look.at[1])));
        if !kept.is_empty() {
            self.body.extend(kept);
            self.body[self.recent..].sort_by_key(|(row, _)| row.place.0);
        }
        let added = self.body.iter().skip(count).flat_map(|(row, _)| &row.cells);
        self.bytes += added.map(|cell| cell.1.len() + 4).sum::<usize>();
    }
}
