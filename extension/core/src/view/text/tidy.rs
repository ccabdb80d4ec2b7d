//! Collapsing white space, and cutting text to length.

/// Characters that say nothing as text: zero-width spaces, soft hyphens and the glyphs of icon fonts.
pub(crate) fn is_invisible(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{200b}' | '\u{feff}' | '\u{e000}'..='\u{f8ff}' | '\u{f0000}'..)
}

/// Appends `text` with each stretch of white space as one space, and none at the start of a line.
pub(crate) fn push_collapsed(out: &mut String, text: &str) {
    let mut after_space = out.is_empty() || out.ends_with([' ', '\n']);
    // Stretches that need no change are copied whole.
    let mut kept = 0;
    for (at, c) in text.char_indices() {
        if c.is_ascii_graphic() || !(c.is_whitespace() || is_invisible(c)) {
            after_space = false;
        } else if c == ' ' && !after_space {
            after_space = true;
        } else {
            out.push_str(&text[kept..at]);
            kept = at + c.len_utf8();
            if c.is_whitespace() && !std::mem::replace(&mut after_space, true) {
                out.push(' ');
            }
        }
    }
    out.push_str(&text[kept..]);
}

/// `text` on one line, trimmed, with single spaces.
pub(crate) fn tidy(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    push_collapsed(&mut out, text);
    out.truncate(out.trim_end().len());
    out
}

/// About `limit` characters from the start of `text`, tidied and cut between words where possible.
pub(crate) fn excerpt(text: &str, limit: usize) -> String {
    let Some((end, _)) = text.char_indices().nth(limit) else { return tidy(text) };
    let cut = text[..end].rfind(char::is_whitespace).filter(|&space| space > end / 2).unwrap_or(end);
    tidy(&text[..cut]) + "…"
}

pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// `text` in pieces of at most `limit` bytes, each ending after a space where there is one.
pub(crate) fn pieces(mut text: &str, limit: usize) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let mut end = text.len();
        if end > limit {
            end = (1..=limit).rev().find(|&at| text.is_char_boundary(at)).unwrap_or(end);
            end = text[..end].rfind(' ').filter(|&space| space > end / 2).map_or(end, |space| space + 1);
        }
        let piece;
        (piece, text) = text.split_at(end);
        (!piece.is_empty()).then_some(piece)
    })
}
