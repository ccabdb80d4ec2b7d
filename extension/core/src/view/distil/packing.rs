//! Fitting texts to lines.

use lendtab_protocol::text::push_quoted;

use crate::view::text::tidy::pieces;

/// Longer text goes on over several lines, so that a page of output can end anywhere.
pub(super) const MAX_LINE_BYTES: usize = 1000;

/// Texts quoted and side by side, on as few lines as will hold them.
pub(super) fn pack(texts: &[String]) -> Vec<String> {
    let mut lines = vec![String::new()];
    let parts =
        texts.iter().flat_map(|text| pieces(text, MAX_LINE_BYTES).chain(text.is_empty().then_some("")));
    for part in parts {
        match lines.last_mut() {
            Some(line) if line.is_empty() => {}
            Some(line) if line.len() + part.len() <= MAX_LINE_BYTES => line.push(' '),
            _ => lines.push(String::new()),
        }
        lines.last_mut().into_iter().for_each(|line| push_quoted(line, part));
    }
    lines
}

/// What stands between links without adding to them.
pub(super) fn is_punctuation(c: char) -> bool {
    " ,.;:|/()[]-–—·•›»、，。｜丨".contains(c)
}
