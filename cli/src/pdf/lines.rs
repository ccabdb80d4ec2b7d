//! Writing a block as lines, with a mark between cells and an empty line between paragraphs.

use std::ops::Range;

use lendtab_protocol::wire::pdf::{CELL_GAP, UNSEEN_END, UNSEEN_START};
use unicode_bidi::{Level, ParagraphBidiInfo};
use unicode_normalization::UnicodeNormalization;

use super::cells::WRAP;
use super::pieces::{Piece, Row, WORD_GAP, is_right_to_left, leading, median, rows};

/// In ems. A narrower gap is between cells only if a row nearby has it too.
const SURE_CELL_GAP: f64 = 2.5;
/// Justified text has such gaps under each other by chance, so they must align too.
const STRETCHED_SPACE: Range<f64> = 0.8..1.6;
const NEAR_ROWS: usize = 4;
/// How much more than the usual leading sets a paragraph apart.
const PARAGRAPH_GAP: f64 = 1.35;

pub fn write(pieces: Vec<Piece>) -> String {
    let rows = rows(pieces);
    let usual = median(rows.windows(2).map(|pair| leading(&pair[0], &pair[1]))).clamp(1.0, 2.0);
    let rows: Vec<_> = (0..rows.len()).map(|index| cells(&rows, index)).collect();
    let (mut text, mut last) = (String::new(), None::<&Row>);
    for table in rows.chunk_by(|above, below| above.len() > 1 && below.len() > 1) {
        let columns = columns(table);
        for (index, row) in table.iter().enumerate() {
            if let Some(above) = last.replace(row) {
                text.push_str(if index == 0 && leading(above, row) > usual * PARAGRAPH_GAP {
                    "\n\n"
                } else {
                    "\n"
                });
            }
            text.push_str(&line(row, columns.as_deref()));
        }
    }
    without_leaders(&without_leaders(&text, ". . . . ."), ".......").nfc().collect()
}

/// Shortens the rows of dots that lead to a page number.
fn without_leaders(text: &str, leader: &str) -> String {
    let mut parts = text.split(leader);
    let first = parts.next().unwrap_or_default().to_owned();
    let rest = parts.map(|part| part.trim_start_matches(['.', ' '])).filter(|part| !part.is_empty());
    rest.fold(first, |text, part| {
        text + if part.starts_with(char::is_whitespace) { "..." } else { "... " } + part
    })
}

/// A row with the pieces of each cell joined.
fn cells(rows: &[Row], index: usize) -> Row {
    let has_gaps = |row: &&Row| row.len() > 1;
    let above = rows[..index].iter().rev().take(NEAR_ROWS).take_while(has_gaps);
    let neighbours = above.chain(rows[index + 1..].iter().take(NEAR_ROWS).take_while(has_gaps));
    let shared: Vec<_> = neighbours.flat_map(|row| row.windows(2)).collect();
    let mut cells: Row = Vec::new();
    for piece in &rows[index] {
        let Some(cell) = cells.last_mut() else {
            cells.push(piece.clone());
            continue;
        };
        let gap = (piece.left - cell.right) / cell.size.max(piece.size);
        let is_shared = || {
            let is_near = |one: f64, other: f64| (one - other).abs() < 0.1 * piece.size;
            let mut overlapping =
                shared.iter().filter(|it| it[0].right < piece.left && cell.right < it[1].left);
            let is_aligned = |it: &Piece| is_near(it.left, piece.left) || is_near(it.right, piece.right);
            overlapping.any(|it| {
                !STRETCHED_SPACE.contains(&gap) || is_aligned(&it[1]) || is_near(it[0].right, cell.right)
            })
        };
        let is_bullet = cell.text.chars().count() == 1 && "•◦▪■●‣·\u{f0b7}".contains(&cell.text);
        let is_numbering = rows[index].len() == 2 && cell.text.len() <= 3 && cell.text.ends_with(['.', ')']);
        if !is_bullet && !is_numbering && (gap > SURE_CELL_GAP || (gap > WORD_GAP && is_shared())) {
            cells.push(piece.clone());
            continue;
        }
        let is_apart = gap.abs() > WORD_GAP || (piece.follows_space && piece.order == cell.order + 1);
        cell.text.extend([if is_apart { " " } else { "" }, &piece.text]);
        (cell.right, cell.order) = (cell.right.max(piece.right), piece.order);
    }
    cells
}

/// Where each column ends, if the cells fall into as many columns as the fullest row has. Empty cells then show.
fn columns(table: &[Row]) -> Option<Vec<f64>> {
    let mut spans: Vec<_> = table.iter().flatten().map(|cell| cell.left..cell.right).collect();
    spans.sort_by(|one, other| one.start.total_cmp(&other.start));
    let mut ends: Vec<f64> = Vec::new();
    for span in spans {
        match ends.last_mut().filter(|end| span.start <= **end) {
            Some(end) => *end = end.max(span.end),
            None => ends.push(span.end),
        }
    }
    (table.iter().map(Vec::len).max() == Some(ends.len())).then_some(ends)
}

fn line(row: &Row, column_ends: Option<&[f64]>) -> String {
    let mut cells: Vec<String> = Vec::new();
    for cell in row {
        let column = column_ends.map_or(0, |ends| ends.partition_point(|&end| end < cell.left));
        cells.resize(cells.len().max(column), String::new());
        let lines: Vec<_> = cell.text.split(WRAP).map(in_order_of_reading).collect();
        cells.push(lines.join(" ").replace(&format!("{UNSEEN_END} {UNSEEN_START}"), " "));
    }
    cells.resize(cells.len().max(column_ends.map_or(0, <[_]>::len)), String::new());
    cells.join(&CELL_GAP.to_string())
}

/// Glyphs lie from left to right, whatever their script. Reordering them for display once more undoes that.
fn in_order_of_reading(shown: &str) -> String {
    let from_right = shown.chars().filter(|&c| is_right_to_left(c)).count();
    if from_right == 0 {
        return shown.into();
    }
    if shown.contains(UNSEEN_START) {
        let inner = shown.replace([UNSEEN_START, UNSEEN_END], "");
        return format!("{UNSEEN_START}{}{UNSEEN_END}", in_order_of_reading(&inner));
    }
    let letters = shown.chars().filter(|c| c.is_alphabetic()).count();
    let level = if from_right * 2 > letters { Level::rtl() } else { Level::ltr() };
    ParagraphBidiInfo::new(shown, Some(level)).reorder_line(0..shown.len()).into_owned()
}
