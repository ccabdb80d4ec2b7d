//! Joining glyphs into pieces of a line, and pieces into rows. Distances are in ems unless they are places.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use hayro_interpret::kurbo::Affine;
use lendtab_protocol::wire::pdf::{UNSEEN_END, UNSEEN_START};
use unicode_bidi::{BidiClass, bidi_class};

use super::glyphs::Glyph;

/// A wider gap between two letters is a space.
pub const WORD_GAP: f64 = 0.14;
/// A wider one may be between cells or columns.
const PIECE_GAP: f64 = 0.8;
/// How far a subscript or a superscript is from the baseline.
const SCRIPT_SHIFT: f64 = 0.5;
const RAISED: f64 = 0.2;

/// Text with no wide gap in it, turned so that it runs from left to right.
#[derive(Debug, Clone)]
pub struct Piece {
    pub text: String,
    pub left: f64,
    pub right: f64,
    pub baseline: f64,
    pub size: f64,
    /// Its place in the order of drawing.
    pub order: usize,
    pub follows_space: bool,
}

/// Pieces on one baseline, from left to right.
pub type Row = Vec<Piece>;

pub fn is_right_to_left(c: char) -> bool {
    !c.is_ascii() && matches!(bidi_class(c), BidiClass::R | BidiClass::AL)
}

/// The pieces in each direction of writing, the commonest first. Unseen text stands apart from what it lies over.
pub fn by_direction(glyphs: &[Glyph]) -> Vec<Vec<Piece>> {
    let mut groups: BTreeMap<(bool, i32), Vec<&Glyph>> = BTreeMap::new();
    glyphs.iter().for_each(|glyph| groups.entry((!glyph.is_seen, glyph.angle)).or_default().push(glyph));
    let mut groups = Vec::from_iter(groups);
    groups.sort_by_key(|((is_unseen, _), glyphs)| (*is_unseen, Reverse(glyphs.len())));
    let pieces = |((is_unseen, angle), glyphs): ((bool, i32), Vec<&Glyph>)| {
        let mut pieces = join(&glyphs, Affine::rotate(-f64::from(angle).to_radians()));
        for piece in pieces.iter_mut().filter(|_| is_unseen) {
            piece.text = format!("{UNSEEN_START}{}{UNSEEN_END}", piece.text);
        }
        pieces
    };
    groups.into_iter().map(pieces).filter(|pieces| !pieces.is_empty()).collect()
}

fn join(glyphs: &[&Glyph], upright: Affine) -> Vec<Piece> {
    let draws_spaces = glyphs.iter().filter(|glyph| glyph.text == " ").count() * 50 > glyphs.len();
    let mut pieces: Vec<Piece> = Vec::new();
    let (mut follows_space, mut last) = (false, None::<&Glyph>);
    let words = glyphs.chunk_by(|one, next| {
        one.text != " " && next.text != " " && one.end.distance(next.start) < one.size / 2.0
    });
    let spaced = words.flat_map(|word| {
        let spacing = if draws_spaces { letter_spacing(word) } else { 0.0 };
        word.iter().enumerate().map(move |(index, &glyph)| (glyph, if index == 0 { 0.0 } else { spacing }))
    });
    for (glyph, spacing) in spaced {
        if glyph.text == " " {
            follows_space = true;
            continue;
        }
        let (start, end) = (upright * glyph.start, upright * glyph.end);
        let follows_space = std::mem::take(&mut follows_space);
        // Drawing a letter twice makes it bold.
        let is_twin = |last: &Glyph| {
            last.text == glyph.text
                && last.start.distance(glyph.start) < glyph.start.distance(glyph.end) / 4.0
        };
        let previous = last.replace(glyph);
        if previous.is_some_and(is_twin) {
            continue;
        }
        let size = glyph.size.max(f64::EPSILON);
        // A line is put into the order of reading as a whole, later.
        let text: String = match glyph.text.contains(is_right_to_left) {
            true => glyph.text.chars().rev().collect(),
            false => glyph.text.clone(),
        };
        if let Some(piece) = pieces.last_mut() {
            let em = piece.size.max(size);
            let gap = (start.x - piece.right - spacing) / em;
            // Where spaces are drawn, a gap without one is no space between words.
            let is_set_apart = draws_spaces && glyph.starts_run && !follows_space && gap > WORD_GAP;
            if (start.y - piece.baseline).abs() < SCRIPT_SHIFT * em && gap.abs() < PIECE_GAP && !is_set_apart
            {
                if gap > WORD_GAP || (follows_space && gap > WORD_GAP / 4.0) {
                    piece.text.push(' ');
                }
                // An exponent or a footnote's number is no further digit.
                let is_digit = |c: char| c.is_ascii_digit();
                if piece.baseline - start.y > RAISED * em
                    && piece.text.ends_with(is_digit)
                    && text.starts_with(is_digit)
                    && previous.is_some_and(|it| it.size > size * 1.1)
                {
                    piece.text.push('^');
                }
                push_letter(&mut piece.text, &text, gap < -WORD_GAP);
                piece.right = piece.right.max(end.x);
                if size > piece.size {
                    (piece.size, piece.baseline) = (size, start.y);
                }
                continue;
            }
        }
        let (left, right, order) = (start.x.min(end.x), start.x.max(end.x), pieces.len());
        pieces.push(Piece { text, left, right, baseline: start.y, size, order, follows_space });
    }
    pieces
}

/// The room that a word leaves after each of its letters, as a heading may.
fn letter_spacing(word: &[&Glyph]) -> f64 {
    let are_letters = |pair: &&[&Glyph]| pair.iter().all(|it| it.text.starts_with(char::is_alphabetic));
    let gaps: Vec<_> =
        word.windows(2).filter(are_letters).map(|pair| pair[0].end.distance(pair[1].start)).collect();
    let usual = if gaps.len() > 1 { median(gaps.into_iter()) } else { 0.0 };
    if (WORD_GAP / 2.0..0.5).contains(&(usual / word[0].size)) { usual } else { 0.0 }
}

/// TeX draws an accent as a glyph of its own, and then the letter under it.
fn push_letter(text: &mut String, letter: &str, overlaps: bool) {
    const ACCENTS: &str = "`´ˆ˜¯˘˙¨˚˝ˇ¸˛";
    const MARKS: &str =
        "\u{300}\u{301}\u{302}\u{303}\u{304}\u{306}\u{307}\u{308}\u{30a}\u{30b}\u{30c}\u{327}\u{328}";
    let mark = |accent: Option<char>| {
        let accent = accent.filter(|_| overlaps)?;
        ACCENTS.chars().zip(MARKS.chars()).find_map(|(it, mark)| (it == accent).then_some(mark))
    };
    if let Some(mark) = mark(text.chars().next_back()) {
        text.pop();
        text.push_str(if letter == "ı" { "i" } else { letter });
        text.push(mark);
    } else if let Some(mark) = mark(letter.chars().next()) {
        text.push(mark);
    } else {
        text.push_str(letter);
    }
}

/// From the top down.
pub fn rows(mut pieces: Vec<Piece>) -> Vec<Row> {
    pieces.sort_by(|one, other| one.baseline.total_cmp(&other.baseline));
    let mut rows: Vec<Row> = Vec::new();
    for piece in pieces {
        let is_level = |first: &Piece| {
            let em = first.size.max(piece.size).min(first.size.min(piece.size) * 1.5);
            piece.baseline - first.baseline < SCRIPT_SHIFT * em
        };
        match rows.last_mut().filter(|row| is_level(&row[0])) {
            Some(row) => row.push(piece),
            None => rows.push(vec![piece]),
        }
    }
    for row in &mut rows {
        row.sort_by(|one, other| one.left.total_cmp(&other.left));
        // A shadow, or bold that is made by drawing twice.
        row.dedup_by(|next, last| {
            next.text == last.text
                && next.left - last.left < (last.right - last.left) / 4.0
                && next.left - last.left < last.size / 4.0
        });
    }
    rows
}

/// From one baseline to the next.
pub fn leading(above: &Row, below: &Row) -> f64 {
    (below[0].baseline - above[0].baseline) / above[0].size.min(below[0].size)
}

pub fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values.get(values.len().saturating_sub(1) / 2).copied().unwrap_or_default()
}

pub fn is_figure(text: &str) -> bool {
    text.chars().filter(char::is_ascii_digit).count() > text.chars().filter(|c| c.is_alphabetic()).count()
}
