//! Putting a table's row on one line when its cells wrap. Such a row is drawn cell by cell.

use super::pieces::{Piece, is_figure};

/// The most from one line of a cell to the next, in ems.
const MAX_LEADING: f64 = 1.6;
/// How closely lines and cells align, in ems.
const TOLERANCE: f64 = 0.35;

/// Lines that are drawn one under the other.
type Stack<'a> = &'a [Piece];

pub fn unwrap(mut pieces: Vec<Piece>) -> Vec<Piece> {
    pieces.sort_by_key(|piece| piece.order);
    let stacks: Vec<Stack> = pieces.chunk_by(continues).collect();
    let mut unwrapped = Vec::with_capacity(pieces.len());
    let rows: Vec<_> = stacks.chunk_by(|one, next| is_beside(one, next)).collect();
    for (index, row) in rows.iter().enumerate() {
        // A bullet or a number beside a paragraph makes no table.
        let is_item = row.len() == 2 && row[0].len() == 1 && row[0][0].text.chars().count() <= 3;
        let is_row = |index: usize| rows.get(index).is_some_and(|row| row.len() > 1);
        let is_alone = !is_row(index.wrapping_sub(1)) && !is_row(index + 1);
        let tall = || row.iter().filter(|stack| stack.len() > 1);
        let lists_figures = tall().any(|stack| stack.iter().all(|line| is_figure(&line.text)));
        // These are the columns of a whole table.
        let is_table = tall().count() > 1 && (is_alone || lists_figures);
        if row.len() == 1 || is_item || is_table {
            unwrapped.extend(row.concat());
            continue;
        }
        let baseline = row.iter().map(|cell| cell[0].baseline).fold(f64::INFINITY, f64::min);
        unwrapped.extend(row.iter().map(|cell| {
            let (left, right) = extent(cell);
            let text = Vec::from_iter(cell.iter().map(|line| line.text.as_str())).join(&WRAP.to_string());
            Piece { text, left, right, baseline, ..cell[0].clone() }
        }));
    }
    unwrapped
}

/// Stands where a cell's line ended, until the line is written.
pub const WRAP: char = '\n';

fn continues(above: &Piece, below: &Piece) -> bool {
    let is_near = |one: f64, other: f64| (one - other).abs() < TOLERANCE * above.size;
    (0.5..MAX_LEADING).contains(&((below.baseline - above.baseline) / above.size))
        && (is_near(above.left, below.left)
            || is_near(above.right, below.right)
            || is_near(above.left.midpoint(above.right), below.left.midpoint(below.right)))
}

/// Side by side, and aligned at the top, the middle or the bottom.
fn is_beside(one: Stack, next: Stack) -> bool {
    let is_level = |line: fn(Stack) -> f64| (line(one) - line(next)).abs() < TOLERANCE * one[0].size;
    let ((left, right), (next_left, _)) = (extent(one), extent(next));
    // A heading above a row's first cell ends as that cell would, but has not run out of room.
    let has_wrapped = one.windows(2).all(|lines| lines[0].right - left > (next_left - left) / 2.0);
    right < next_left
        && (is_level(|it| it[0].baseline)
            || is_level(|it| it[0].baseline.midpoint(it[it.len() - 1].baseline))
            || (has_wrapped && is_level(|it| it[it.len() - 1].baseline)))
}

fn extent(stack: Stack) -> (f64, f64) {
    stack.iter().fold((f64::INFINITY, f64::NEG_INFINITY), |(left, right), it| {
        (left.min(it.left), right.max(it.right))
    })
}
