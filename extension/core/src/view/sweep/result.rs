//! The rows that a sweep has gathered, and what it must say of those that it lacks.

use std::collections::{BTreeMap, BTreeSet};

use super::look::Row;
use super::route::{Ending, FEED_GROWTHS, Sweep};
use super::strips::snap;
use crate::view::grids::rows::Band;
use crate::view::read::markdown::table_lines;
use crate::view::read::table::Table;
use crate::view::tree::portion::{Share, Total};

#[derive(Debug, Default)]
pub struct Gathered {
    pub table: Table,
    /// Without those of the header.
    pub row_count: usize,
    /// Why it is not the whole list. Empty if it is.
    pub shortfalls: Vec<String>,
    /// The last capture has all of it.
    pub is_all_drawn: bool,
    is_table: bool,
}

impl Sweep {
    /// Why there may be rows that it has not seen.
    pub fn shortfalls(&self) -> Vec<String> {
        let count = match self.ending {
            Ending::RowLimit(limit) => limit,
            _ => self.ledger.body.len(),
        };
        let share = match self.last.total {
            Some(total @ (Total::Stated(all) | Total::About(all)))
                if all > count && self.growths < FEED_GROWTHS =>
            {
                Share(count, total).to_string()
            }
            _ => count.to_string(),
        };
        let ending = match self.ending {
            Ending::End => self.unmet_total().map(|_| {
                format!(
                    "scrolling gave only {share} rows: the others may be on further pages, or folded away"
                )
            }),
            Ending::RowLimit(_) => {
                Some(format!("stopped at the limit of {share} rows, and the list goes on: raise --max-rows"))
            }
            Ending::SizeLimit => Some(format!("stopped after {share} rows, at the limit of 12 MB of text")),
            Ending::TimeLimit => Some(format!(
                "stopped after {share} rows, as the time ran out before the list's end: raise --timeout"
            )),
            Ending::Stuck => Some(format!("stopped after {share} rows: the list would not scroll further")),
            Ending::Loading => Some(format!("stopped after {share} rows: more were still loading")),
        };
        let unloaded =
            self.ledger.body.iter().take(count).filter(|(row, _)| self.readiness.is_placeholder(row)).count();
        let others = [
            self.lacks_start.then(|| "the list kept growing upwards, so its first rows are left out".into()),
            (self.gaps > 0).then(|| "rows that the page never drew are left out".into()),
            (unloaded > 0).then(|| format!("{unloaded} of the rows had not loaded")),
        ];
        ending.into_iter().chain(others.into_iter().flatten()).collect()
    }

    pub fn finish(self) -> Gathered {
        let (mut shortfalls, look) = (self.shortfalls(), &self.last);
        let limit = if let Ending::RowLimit(limit) = self.ending { limit } else { usize::MAX };
        let is_all_drawn = !self.went_across
            && limit == usize::MAX
            && look.body().filter(|row| !row.is_blank()).count()
                >= self.ledger.body.iter().filter(|(row, _)| !row.is_blank()).count()
            && look.room.is_none();
        let (above, below): (Vec<_>, Vec<_>) =
            self.ledger.fixed.into_iter().partition(|row| row.band < Band::Body);
        let body = self.ledger.body.into_iter().take(limit).map(|(row, _)| row);
        let mut rows: Vec<Row> = above.into_iter().chain(body).chain(below).collect();
        rows.retain(|row| look.is_table || !row.is_blank());
        let mut keys = BTreeSet::new();
        for (key, _) in rows.iter_mut().flat_map(|row| &mut row.cells) {
            *key = if look.is_placed { snap(&mut keys, *key) } else { *key };
            keys.insert(*key);
        }
        if let Some(stated) = look.stated_columns.filter(|&stated| stated > keys.len()) {
            shortfalls.push(format!("scrolling gave only {} of {stated} columns", keys.len()));
        }
        let row_count = rows.iter().filter(|row| row.band != Band::Header).count();
        let cells = |row: Row| {
            let mut cells: BTreeMap<_, _> = row.cells.into_iter().filter(|cell| !cell.1.is_empty()).collect();
            keys.iter().map(|key| cells.remove(key).unwrap_or_default()).collect()
        };
        let table = Table { rows: rows.into_iter().map(cells).collect(), partial: !shortfalls.is_empty() };
        Gathered { table, row_count, shortfalls, is_all_drawn, is_table: look.is_table }
    }
}

impl Gathered {
    /// Lines of Markdown: a table, or a list with a row to an item.
    pub fn lines(&self) -> Vec<String> {
        if self.is_table {
            return table_lines(&self.table.rows);
        }
        let item = |row: &Vec<String>| {
            let cells: Vec<_> = row.iter().map(String::as_str).filter(|cell| !cell.is_empty()).collect();
            let text = cells.join(if cells.iter().any(|cell| cell.contains('\n')) { "\n\n" } else { " | " });
            let line = |(at, line): (usize, &str)| {
                format!(
                    "{}{line}",
                    if at == 0 {
                        "- "
                    } else if line.is_empty() {
                        ""
                    } else {
                        "  "
                    }
                )
            };
            text.lines().enumerate().map(line).collect::<Vec<_>>()
        };
        self.table.rows.iter().flat_map(item).collect()
    }
}
