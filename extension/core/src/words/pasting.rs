//! Whether a paste has gone in.

/// Whether `after` has the letters and digits of `pasted` once more than `before` had, or in place of others.
/// Editors turn lists, Markdown and cells into their own structure, so nothing else can be compared.
pub fn has_gained(before: &str, pasted: &str, after: &str) -> bool {
    let letters =
        |text: &str| text.chars().filter(|c| c.is_alphanumeric()).collect::<String>().to_lowercase();
    let (before, pasted, after) = (letters(before), letters(pasted), letters(after));
    !pasted.is_empty()
        && (after == pasted || after.matches(&pasted).count() > before.matches(&pasted).count())
}
