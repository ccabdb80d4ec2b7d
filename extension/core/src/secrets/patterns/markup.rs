//! Tokens in HTML that a reader of the page never sees: hidden inputs and meta tags.

use super::names::{Source, is_opaque, is_secret};
use crate::secrets::spans::{Span, run_end};

const MAX_ATTRIBUTES: usize = 32;

/// Whether a hidden input's value is a token rather than a setting.
pub fn is_hidden_token(name: &str, value: &str) -> bool {
    is_secret(name, value, Source::Url) || (value.len() >= 16 && !value.contains(' ') && is_opaque(value))
}

/// The secret value of the tag that opens at `at`.
pub fn hidden_value(text: &str, at: usize) -> Option<Span> {
    let tag = ["<input ", "<meta "].into_iter().find(|tag| text[at..].starts_with(tag))?;
    let attributes: Vec<_> = attributes(text, at + tag.len()).take(MAX_ATTRIBUTES).collect();
    let span =
        |wanted: &str| attributes.iter().find(|(name, _)| *name == wanted).map(|(_, span)| span.clone());
    let get = |wanted: &str| span(wanted).map(|span| &text[span]);
    let name = ["name", "property", "http-equiv", "id"].into_iter().find_map(get).unwrap_or_default();
    let value = span(if tag == "<meta " { "content" } else { "value" }).filter(|value| !value.is_empty())?;
    let secret = match get("type") {
        _ if tag == "<meta " => is_secret(name, &text[value.clone()], Source::Data),
        Some(kind) if kind.eq_ignore_ascii_case("hidden") => is_hidden_token(name, &text[value.clone()]),
        kind => kind.is_some_and(|kind| kind.eq_ignore_ascii_case("password")),
    };
    secret.then_some(value)
}

/// Each attribute's name and the place of its value. A tag that was cut ends with the text.
fn attributes(text: &str, mut at: usize) -> impl Iterator<Item = (&str, Span)> {
    let is_plain = |byte: u8| !byte.is_ascii_whitespace() && !b"<>".contains(&byte);
    std::iter::from_fn(move || {
        let start = run_end(text, at, |byte| byte.is_ascii_whitespace());
        let end = run_end(text, start, |byte| is_plain(byte) && byte != b'=');
        let value = match text.as_bytes()[end..] {
            [b'=', quote @ (b'"' | b'\''), ..] => {
                let close = run_end(text, end + 2, |byte| byte != quote);
                at = text.len().min(close + 1);
                end + 2..close
            }
            [b'=', ..] => {
                at = run_end(text, end + 1, is_plain);
                end + 1..at
            }
            _ => {
                at = end;
                end..end
            }
        };
        (end > start).then(|| (&text[start..end], value))
    })
}
