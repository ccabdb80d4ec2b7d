//! Comparing texts as a reader would: whatever their case, their spacing and the way that accents are written.

use std::borrow::Cow;
use std::ops::Range;

use unicode_normalization::UnicodeNormalization;

use super::tidy::tidy;
use super::unseen::without_invisibles;

/// `text` for comparing: in lower case and on one line, with every byte offset unchanged.
pub(crate) fn fold(text: &str) -> String {
    let lower = |c: char| match c {
        '\n' => ' ',
        c if c.is_ascii() => c.to_ascii_lowercase(),
        c => c.to_lowercase().next().filter(|lower| lower.len_utf8() == c.len_utf8()).unwrap_or(c),
    };
    text.chars().map(lower).collect()
}

/// `text` with each accent joined to its letter.
pub(crate) fn composed(text: &str) -> Cow<'_, str> {
    // The first character that combines with another is U+0300.
    if text.chars().all(|c| c < '\u{300}') { text.into() } else { text.nfc().collect::<String>().into() }
}

/// `text` tidied and composed, in its own case.
pub(crate) fn plain(text: &str) -> String {
    tidy(&composed(&without_invisibles(text)))
}

/// The same for any two texts that read the same.
pub(crate) fn comparable(text: &str) -> String {
    fold(&plain(text))
}

/// Where `text` has `wanted`, which is [`comparable`], with its accents all composed or all apart.
pub(crate) fn places(text: &str, wanted: &str) -> Vec<Range<usize>> {
    let (folded, apart) = (fold(text), wanted.nfd().collect::<String>());
    let spellings = [Some(wanted).filter(|it| !it.is_empty()), Some(&*apart).filter(|&it| it != wanted)];
    let found = spellings.into_iter().flatten().flat_map(|spelling| folded.match_indices(spelling));
    found.map(|(at, found)| at..at + found.len()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn either_spelling_of_an_accent_finds_both() {
        let text = "CAFÉ, Cafe\u{301}, cafe, 한 \u{1112}\u{1161}\u{11ab}";
        for wanted in ["café", " CAFE\u{301}"] {
            let found: Vec<_> = places(text, &comparable(wanted)).into_iter().map(|at| &text[at]).collect();
            assert_eq!(found, ["CAFÉ", "Cafe\u{301}"]);
        }
        assert_eq!(places(text, &comparable("한")).len(), 2);
        assert_eq!(places(text, ""), []);
    }
}
