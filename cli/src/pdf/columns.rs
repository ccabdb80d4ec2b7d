//! Telling columns, which are read one after the other, from a table, which is read across.
//!
//! Both have a gutter. Nearly every producer draws columns one by one and a table row by row, so that decides,
//! unless the text itself plainly says otherwise.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use super::pieces::{Piece, Row, is_figure, is_right_to_left, leading, median, rows};

/// In ems.
const MIN_GUTTER: f64 = 0.7;
/// A line this far from the next, in ems, is a header or a footer and belongs to no column.
const APART: f64 = 2.0;
/// A line of running text has at least this many characters, and most cells have fewer.
const PROSE_CHARS: f64 = 22.0;
const MAX_CELL_LINES: usize = 12;
const MAX_GUTTERS_TRIED: usize = 24;
const MAX_DEPTH: usize = 12;

/// Blocks with no columns in them.
pub fn in_reading_order(pieces: Vec<Piece>) -> Vec<Vec<Piece>> {
    let (mut blocks, mut pending) = (Vec::new(), vec![(pieces, 0)]);
    while let Some((pieces, depth)) = pending.pop() {
        let mut rows = rows(pieces);
        let Some((gutter, span)) = (depth < MAX_DEPTH).then(|| tallest_columns(&rows)).flatten() else {
            blocks.push(rows.concat());
            continue;
        };
        let below = rows.split_off(span.end).concat();
        let (left, right) = rows.split_off(span.start).into_iter().flatten().partition(|it| it.left < gutter);
        let mut sides: [Vec<Piece>; 2] = [left, right];
        if sides.iter().all(|side| reads_from_right(side)) {
            sides.reverse();
        }
        let [first, second] = sides;
        let parts = [below, second, first, rows.concat()];
        pending.extend(parts.into_iter().filter(|part| !part.is_empty()).map(|part| (part, depth + 1)));
    }
    blocks
}

fn reads_from_right(pieces: &[Piece]) -> bool {
    pieces.iter().filter(|it| it.text.contains(is_right_to_left)).count() * 2 > pieces.len()
}

/// A place in the gutter, and the rows that it runs through.
fn tallest_columns(rows: &[Row]) -> Option<(f64, Range<usize>)> {
    let em = median(rows.iter().flatten().map(|piece| piece.size));
    let mut found = Vec::new();
    for edge in common_left_edges(rows) {
        let gutter = edge - MIN_GUTTER * em..edge - 0.1 * em;
        let is_clear = |row: &Row| row.iter().all(|it| it.right <= gutter.start || it.left >= gutter.end);
        let mut start = 0;
        for run in rows.split(|row| !is_clear(row)) {
            let span = without_margins(rows, start..start + run.len());
            let parts = drawn_in_turn(rows, span.clone());
            for (index, part) in parts.iter().enumerate() {
                let mut beside =
                    [index.wrapping_sub(1), index + 1].into_iter().filter_map(|it| parts.get(it));
                if are_drawn_as_columns(&rows[part.clone()], gutter.end)
                    && !beside
                        .any(|other| are_table_rows(&rows[part.clone()], &rows[other.clone()], gutter.end))
                {
                    found.push((gutter.end, part.clone()));
                }
            }
            found.extend(flow_as_columns(&rows[span.clone()], gutter.end).then_some((gutter.end, span)));
            start += run.len() + 1;
        }
    }
    found.into_iter().min_by_key(|(_, span)| Reverse(span.len()))
}

fn common_left_edges(rows: &[Row]) -> Vec<f64> {
    let mut counts: BTreeMap<i64, usize> = BTreeMap::new();
    rows.iter().flatten().for_each(|piece| *counts.entry(piece.left.floor() as i64).or_default() += 1);
    let mut edges: Vec<_> = counts.into_iter().skip(1).filter(|&(_, count)| count > 1).collect();
    edges.sort_by_key(|&(_, count)| Reverse(count));
    edges.into_iter().take(MAX_GUTTERS_TRIED).map(|(edge, _)| edge as f64).collect()
}

fn orders(rows: &[Row]) -> impl Iterator<Item = usize> {
    rows.iter().flatten().map(|piece| piece.order)
}

/// Leaves out a running header and footer, which may be drawn at any time.
fn without_margins(rows: &[Row], mut span: Range<usize>) -> Range<usize> {
    let usual = median(rows[span.clone()].windows(2).map(|pair| leading(&pair[0], &pair[1])));
    let is_apart = |above: usize| leading(&rows[above], &rows[above + 1]) > APART.max(usual * 1.4);
    // A column's heading or last line is drawn right beside the rest of it.
    let stands_alone = |row: usize, next: usize| {
        let drawn = |row: usize| orders(&rows[row..=row]);
        !drawn(row).any(|one| drawn(next).any(|other| one.abs_diff(other) == 1))
    };
    if span.len() > 2 && is_apart(span.start) && stands_alone(span.start, span.start + 1) {
        span.start += 1;
    }
    if span.len() > 2 && is_apart(span.end - 2) && stands_alone(span.end - 1, span.end - 2) {
        span.end -= 1;
    }
    span
}

/// Cuts wherever all that is above was drawn before all that is below. Columns stay together, and a table's rows part.
fn drawn_in_turn(rows: &[Row], span: Range<usize>) -> Vec<Range<usize>> {
    let mut parts: Vec<(Range<usize>, Option<usize>)> = Vec::new();
    for index in span {
        let drawn = || orders(&rows[index..=index]);
        let (mut part, mut last) = (index..index + 1, drawn().max());
        while let Some((above, its_last)) = parts.pop_if(|(_, its_last)| *its_last > drawn().min()) {
            (part.start, last) = (above.start, last.max(its_last));
        }
        parts.push((part, last));
    }
    parts.into_iter().map(|(part, _)| part).collect()
}

/// A row whose cells wrap is drawn as columns are, but has other rows next to it.
fn are_table_rows(one: &[Row], other: &[Row], gutter: f64) -> bool {
    let ((_, cell), (before, next)) = (facing(one, gutter), facing(other, gutter));
    let (Some(first), Some(next)) = (cell.first(), next.first()) else { return false };
    let end = cell.iter().map(|it| it.right).fold(gutter, f64::max);
    let is_aligned = (next.left - first.left).abs() < first.size
        || (next.left.midpoint(next.right) - first.left.midpoint(end)).abs() < APART * first.size;
    let distance = leading(&one[one.len() - 1], &other[0]).max(leading(&other[other.len() - 1], &one[0]));
    one.len().max(other.len()) <= MAX_CELL_LINES && !before.is_empty() && is_aligned && distance < 2.0 * APART
}

/// The pieces that face each other across the gutter.
fn facing(rows: &[Row], gutter: f64) -> (Vec<&Piece>, Vec<&Piece>) {
    let left = rows.iter().filter_map(|row| row.iter().rfind(|it| it.left < gutter));
    let right = rows.iter().filter_map(|row| row.iter().find(|it| it.left >= gutter));
    (left.collect(), right.collect())
}

/// How often the drawing goes from one side to the other.
fn crossings(rows: &[Row], gutter: f64) -> usize {
    let mut drawn: Vec<_> = rows.iter().flatten().map(|it| (it.order, it.left >= gutter)).collect();
    drawn.sort_unstable();
    drawn.windows(2).filter(|pair| pair[0].1 != pair[1].1).count()
}

fn most(side: &[&Piece], test: fn(&str) -> bool) -> bool {
    side.iter().filter(|it| test(&it.text)).count() * 2 > side.len()
}

fn is_wordy(side: &[&Piece]) -> bool {
    median(side.iter().map(|it| it.text.chars().count() as f64)) >= PROSE_CHARS
}

fn are_drawn_as_columns(rows: &[Row], gutter: f64) -> bool {
    let (left, right) = facing(rows, gutter);
    let lines = left.len().min(right.len());
    if lines < 2
        || left[0].baseline > right[right.len() - 1].baseline
        || right[0].baseline > left[left.len() - 1].baseline
    {
        return false;
    }
    let (crossings, is_prose) = (crossings(rows, gutter), is_wordy(&left) && is_wordy(&right));
    // Some tables are drawn column by column, and some forms with all their labels first.
    let has_figures = most(&left, is_figure) || most(&right, is_figure);
    let has_labels = most(&left, |text| text.ends_with(':'));
    let is_grid =
        median(rows.iter().map(|row| row.len() as f64)) > 2.0 && !is_wordy(&left) && !is_wordy(&right);
    let is_table = lines * 10 >= rows.len() * 9 && (has_figures || has_labels || is_grid);
    // A figure or a footnote may be drawn out of turn.
    (crossings == 1 || (crossings * 5 <= lines && is_prose)) && !is_table
}

/// Running text in columns that is drawn straight across, line by line.
fn flow_as_columns(rows: &[Row], gutter: f64) -> bool {
    let (left, right) = facing(rows, gutter);
    let flows = |side: &[&Piece]| {
        side.len() > 2 && is_wordy(side) && most(side, |text| text.starts_with(char::is_lowercase))
    };
    flows(&left) && flows(&right) && crossings(rows, gutter) > left.len().min(right.len()) * 3 / 2
}
