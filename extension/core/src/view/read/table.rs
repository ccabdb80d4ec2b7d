//! A table as rows of cells, and as CSV.

use crate::view::grids::rows::Grid;
use crate::view::search::locate::LocateError;
use crate::view::text::tidy::tidy;
use crate::view::tree::page::{NodeId, Page};
use crate::view::tree::role::Role;

/// Spans repeat their text, so a small page could otherwise ask for any amount.
const MAX_BYTES: usize = 24_000_000;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Table {
    /// All of one length. A cell that spans is repeated in each place it covers.
    pub rows: Vec<Vec<String>>,
    /// Rows were left out for size.
    pub partial: bool,
}

impl Page {
    /// The table that `within` is, holds or is part of; with none given, the page's only table.
    pub fn locate_table(&self, within: Option<NodeId>) -> Result<NodeId, LocateError> {
        let root = within.unwrap_or(NodeId::ROOT);
        let is_table = |id: NodeId| self.role_of(id).is_table() || self.tag(id) == "table";
        if is_table(root) {
            return Ok(self.table_parts(root)[0]);
        }
        let tables = self.subtree(root).filter(|&id| self.role_of(id).is_table() && self.is_visible(id));
        let mut tables: Vec<_> = tables.map(|table| self.table_parts(table)[0]).collect();
        tables.sort_unstable();
        tables.dedup();
        // One that holds another is there for layout.
        let holds_next = |at: usize| tables.get(at + 1).is_some_and(|&next| self.contains(tables[at], next));
        let data: Vec<_> = (0..tables.len()).filter(|&at| !holds_next(at)).map(|at| tables[at]).collect();
        let in_page_proper = |&id: &NodeId| !self.ancestors(id).any(|outer| self.role(outer) == "navigation");
        let data = Some(Vec::from_iter(data.iter().copied().filter(in_page_proper)))
            .filter(|it| !it.is_empty())
            .unwrap_or(data);
        match data[..] {
            [] => self
                .ancestors(root)
                .find(|&outer| is_table(outer))
                .map(|table| self.table_parts(table)[0])
                .ok_or(LocateError::None),
            [only] => Ok(only),
            _ => Err(LocateError::Several(data)),
        }
    }

    pub fn table(&self, table: NodeId) -> Table {
        self.cells_of(&self.grid(table, false), |cell| self.cell_text(cell))
    }

    /// A row for each of the grid's, as far as the size limit allows.
    pub(crate) fn cells_of(&self, grid: &Grid, text_of: impl Fn(NodeId) -> String) -> Table {
        let mut out = Table::default();
        // By column: the text that reaches down from above, and for how many more rows.
        let mut hanging: Vec<(String, usize)> = vec![Default::default(); grid.columns.keys().len()];
        let mut bytes = 0;
        for row in &grid.rows {
            let mut column = 0;
            for &(cell, key) in &row.cells {
                column = match key.and_then(|key| grid.columns.keys().binary_search(&key).ok()) {
                    Some(own) => own,
                    None => column + hanging.iter().skip(column).take_while(|(_, rows)| *rows > 0).count(),
                };
                let columns = self.column_span(cell);
                let rows = self
                    .span(cell, ["rowspan", "aria-rowspan"])
                    .map_or(1, |rows| if rows == 0 { usize::MAX } else { rows });
                let text = text_of(cell);
                if (text.len() + size_of::<String>()).saturating_mul(columns) + column * size_of::<String>()
                    > MAX_BYTES
                {
                    out.partial = true;
                    break;
                }
                hanging.resize(hanging.len().max(column + columns), Default::default());
                hanging[column..column + columns].fill((text, rows));
                column += columns;
            }
            bytes += hanging.iter().filter(|(_, rows)| *rows > 0).map(|(text, _)| text.len()).sum::<usize>();
            out.partial |= bytes + (out.rows.len() + 1) * hanging.len() * 4 > MAX_BYTES;
            if out.partial {
                break;
            }
            let take = |(text, rows): &mut (String, usize)| {
                let cell = if *rows > 0 { text.clone() } else { String::new() };
                *rows = rows.saturating_sub(1);
                cell
            };
            let cells: Vec<_> = hanging.iter_mut().map(take).collect();
            out.rows.push(cells);
        }
        let width = out.rows.last().map_or(0, Vec::len);
        out.rows.iter_mut().for_each(|row| row.resize(width, String::new()));
        out
    }

    /// Its text, with the values of its fields; failing that, the names of its images.
    pub(crate) fn cell_text(&self, cell: NodeId) -> String {
        let is_field =
            |&id: &NodeId| matches!(self.tag(id), "input" | "select" | "textarea") && self.is_visible(id);
        // A box that selects the whole column is no heading for it, but its name is.
        let is_heading = self.role_of(cell) == Role::ColumnHeader;
        let state = |id| self.checked(id).filter(|_| !is_heading).map(|checked| checked.to_string());
        let values =
            self.subtree(cell).filter(is_field).filter_map(|id| self.value(id).or_else(|| state(id)));
        let text = tidy(&values.fold(self.marked_text(cell), |text, value| text + " " + &value));
        if text.is_empty() { tidy(&self.compute_name(cell, true)) } else { text }
    }
}

impl Table {
    /// A row to a line, safe to print and to open in a spreadsheet.
    pub(crate) fn to_csv(&self) -> String {
        let line = |row: &Vec<String>| row.iter().map(|cell| csv_cell(cell)).collect::<Vec<_>>().join(",");
        self.rows.iter().map(line).collect::<Vec<_>>().join("\n")
    }
}

fn csv_cell(cell: &str) -> String {
    let cell = lendtab_protocol::text::one_line(cell);
    let cell = cell.trim();
    let is_number = |rest: &str| rest.chars().all(|c| c.is_ascii_digit() || ".,%".contains(c));
    let is_formula = cell.starts_with(['=', '@', '＝', '＠'])
        || cell.strip_prefix(['+', '-', '＋', '－']).is_some_and(|rest| !is_number(rest));
    let guarded = if is_formula { format!("'{cell}") } else { cell.into() };
    // Some spreadsheets split on semicolons.
    if guarded.contains([',', '"', ';']) { format!("\"{}\"", guarded.replace('"', "\"\"")) } else { guarded }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cell_never_becomes_a_formula() {
        let cells = ["=1+1", "@SUM(A1)", "+cmd|x", "-2+3", "\t=1", "a;=1", "-5.5", "+3%", "say \"hi\", ok"];
        let expected = [
            "'=1+1",
            "'@SUM(A1)",
            "'+cmd|x",
            "'-2+3",
            "'=1",
            "\"a;=1\"",
            "-5.5",
            "+3%",
            r#""say ""hi"", ok""#,
        ];
        assert_eq!(cells.map(csv_cell), expected);
    }
}
