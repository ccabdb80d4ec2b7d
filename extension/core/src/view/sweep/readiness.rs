//! Tells rows that have yet to load from rows that are there.

use std::collections::BTreeSet;

use super::ledger::Ledger;
use super::look::{Look, Row};

/// After this many waits in vain, rows that merely look alike are taken as they are.
const MAX_VAIN_WAITS: u32 = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Doubt {
    None,
    /// Some cells look alike.
    Slight,
    /// Whole rows do, or the view is not filled.
    Fair,
    /// The page says that it is loading, or shows what has stood in for rows before.
    Strong,
}

#[derive(Debug, Default)]
pub(super) struct Readiness {
    /// The shapes of the rows and cells that showed before anything was scrolled.
    at_first: BTreeSet<String>,
    /// Those, and the shapes that have outlasted a wait.
    real: BTreeSet<String>,
    /// The shapes of rows, and of cells, that have given way to others.
    placeholder_rows: BTreeSet<String>,
    placeholder_cells: BTreeSet<String>,
    vain_waits: u32,
    long_vain_waits: u32,
}

/// Text without its figures, so that `Loading row 7` is like `Loading row 80`.
fn shape_of(text: &str) -> String {
    let mut last = ' ';
    let digits = text.chars().take(200).map(|c| if c.is_ascii_digit() { '0' } else { c });
    digits.filter(|&c| std::mem::replace(&mut last, c) != '0' || c != '0').collect()
}

fn cell_shapes(row: &Row) -> impl Iterator<Item = String> {
    row.cells.iter().map(|cell| shape_of(&cell.1))
}

fn shape(row: &Row) -> String {
    let cells = row.cells.iter().filter(|cell| !cell.1.is_empty());
    cells.map(|cell| shape_of(&cell.1)).collect::<Vec<_>>().join("\t")
}

impl Readiness {
    pub fn new(first: &Look) -> Self {
        let shown = first.body().filter(|row| !row.is_blank() && row.place.0 < first.at[1] + first.view[1]);
        let at_first: BTreeSet<_> = shown.flat_map(|row| cell_shapes(row).chain([shape(row)])).collect();
        Self { real: at_first.clone(), at_first, ..Default::default() }
    }

    pub fn is_placeholder(&self, row: &Row) -> bool {
        let (rows, cells) = (&self.placeholder_rows, &self.placeholder_cells);
        row.is_busy
            || (!rows.is_empty() && rows.contains(&shape(row)))
            || (!cells.is_empty() && cell_shapes(row).any(|shape| cells.contains(&shape)))
    }

    pub fn trust_cells(&mut self, look: &Look) {
        self.real.extend(look.shown().into_iter().filter(|row| row.cells.len() > 1).flat_map(cell_shapes));
    }

    /// Takes a look that stayed as it was for as long as it was waited on.
    pub fn waited_in_vain(&mut self, look: &Look) {
        self.vain_waits += 1;
        self.real.extend(look.shown().into_iter().filter(|row| !row.is_blank()).map(shape));
    }

    pub fn gave_up(&mut self) {
        self.long_vain_waits += 1;
    }

    /// Compares rows with what they said before. Returns whether that has revealed a placeholder: one shape that has
    /// given way in several places.
    pub fn learn<'a>(&mut self, pairs: impl Iterator<Item = (&'a Row, &'a Row)>) -> bool {
        let (mut rows, mut cells) = (Vec::new(), Vec::new());
        for (before, now) in pairs.filter(|(_, now)| !now.is_blank()) {
            let text_now = |key| now.cells.iter().find(|cell| cell.0 == key).map(|cell| &cell.1);
            let changed = before
                .cells
                .iter()
                .filter_map(|(key, old)| Some((old, text_now(*key).filter(|&new| new != old)?)));
            let count = cells.len();
            cells.extend(
                changed
                    .map(|(old, new)| (shape_of(old), shape_of(new)))
                    .filter(|(old, new)| old != new)
                    .map(|it| it.0),
            );
            rows.extend((cells.len() > count).then(|| shape(before)));
        }
        let common = |mut shapes: Vec<String>| {
            let last = shapes.pop()?;
            ((last.is_empty() || !shapes.is_empty()) && shapes.iter().all(|it| *it == last)).then_some(last)
        };
        let cell = common(cells).filter(|shape| !shape.is_empty() && !self.at_first.contains(shape));
        common(rows).is_some_and(|shape| self.placeholder_rows.insert(shape))
            | cell.is_some_and(|shape| self.placeholder_cells.insert(shape))
    }

    /// Whether a row far from the view may load only once it is near.
    pub fn is_suspect(&self, row: &Row, next: Option<&Row>) -> bool {
        let is_repeated =
            || next.is_some_and(|next| shape(next) == shape(row)) && !self.real.contains(&shape(row));
        row.is_blank() || self.is_placeholder(row) || is_repeated()
    }

    pub fn doubt(&self, look: &Look, ledger: &Ledger) -> Doubt {
        let (run, (top, bottom)) = (look.run(), (look.at[1], look.at[1] + look.view[1]));
        let shown = look.shown();
        if look.is_busy || shown.iter().any(|row| self.is_placeholder(row)) {
            return if self.long_vain_waits < MAX_VAIN_WAITS { Doubt::Strong } else { Doubt::Slight };
        }
        let is_unfilled = match (run.first(), run.last(), look.room) {
            (Some(first), Some(last), Some(room)) => {
                let slack = (last.place.1 - last.place.0).max(look.view[1] / 4);
                first.place.0 > room.0.max(top) + slack || last.place.1 < room.1.min(bottom) - slack
            }
            (first, ..) => first.is_none(),
        };
        // Elements that have moved may still say what they said, and a canvas's table follows it late.
        let recent = || ledger.body.iter().rev().take(run.len());
        let is_stale = shown.len() > 2
            && recent().next().is_some_and(|(_, at)| top - at > look.view[1] / 4)
            && (look.room.is_some() || shown[0].place == (0, 0))
            && shown.iter().all(|row| recent().any(|(it, _)| it.cells == row.cells))
            && shown.iter().any(|row| row.place == (0, 0) || ledger.earlier(row).is_none());
        let is_new = |shape: String| !self.real.contains(&shape);
        let rows_alike =
            shown.windows(2).any(|pair| shape(pair[0]) == shape(pair[1]) && is_new(shape(pair[0])));
        let cells_alike = |pair: &[&Row]| {
            pair[0]
                .cells
                .iter()
                .zip(&pair[1].cells)
                .any(|(one, other)| one.1 == other.1 && is_new(shape_of(&one.1)))
        };
        if is_unfilled || is_stale || rows_alike || shown.iter().any(|row| row.is_blank()) {
            if self.vain_waits < MAX_VAIN_WAITS { Doubt::Fair } else { Doubt::Slight }
        } else if shown.windows(2).any(cells_alike) {
            Doubt::Slight
        } else {
            Doubt::None
        }
    }
}
