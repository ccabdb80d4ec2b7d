//! Stretches of text, and hiding them.

use std::borrow::Cow;
use std::ops::Range;

pub const MASK: &str = "•••";

pub type Span = Range<usize>;

/// `text` with [`MASK`] in the place of each stretch.
pub(crate) fn hide(text: &str, mut spans: Vec<Span>) -> Cow<'_, str> {
    if spans.is_empty() {
        return text.into();
    }
    spans.sort_by_key(|span| span.start);
    let (mut masked, mut done) = (String::with_capacity(text.len()), 0);
    for span in spans {
        if span.start >= done {
            masked.extend([&text[done..span.start], MASK]);
        }
        done = done.max(span.end);
    }
    (masked + &text[done..]).into()
}

/// Whether no letter or digit comes before `at`. The end of an escape, as in `\n` or `%20`, is neither.
pub fn starts_word(text: &str, at: usize) -> bool {
    match text.as_bytes()[..at] {
        [.., b'\\', b'n' | b't' | b'r'] | [.., b'%', b'2' | b'3', _] | [] => true,
        [.., before] => !before.is_ascii_alphanumeric(),
    }
}

/// Where the run of bytes that starts at `from` ends.
pub fn run_end(text: &str, from: usize, belongs: impl Fn(u8) -> bool) -> usize {
    from + text.as_bytes()[from..].iter().take_while(|&&byte| belongs(byte)).count()
}

/// At most `bytes` of the start of `text`.
pub fn head(text: &str, bytes: usize) -> &str {
    (0..=bytes.min(text.len())).rev().find_map(|end| text.get(..end)).unwrap_or_default()
}

/// At most `bytes` of its end.
pub fn tail(text: &str, bytes: usize) -> &str {
    (text.len().saturating_sub(bytes)..=text.len()).find_map(|start| text.get(start..)).unwrap_or_default()
}
