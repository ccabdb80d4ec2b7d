//! What a text is made of, which is all that many analyses need to know of it.

/// The most that a text has of a word.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Lettering {
    Blank,
    Symbols,
    Digits,
    Letters,
}

impl Lettering {
    pub fn of(text: &str) -> Self {
        match () {
            () if text.contains(char::is_alphabetic) => Self::Letters,
            () if text.contains(char::is_numeric) => Self::Digits,
            () if text.trim().is_empty() => Self::Blank,
            () => Self::Symbols,
        }
    }
}
