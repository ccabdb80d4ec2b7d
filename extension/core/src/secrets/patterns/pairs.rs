//! Secrets that their surroundings name: in URLs, JSON, scripts and quoted headers.

use super::names::{SAMPLE_BYTES, Source, is_opaque, is_secret, looks_random};
use crate::secrets::spans::{Span, head, run_end, starts_word};

const MAX_NAME_BYTES: usize = 64;
/// As they are in plain text, in JSON inside JSON to two depths, and in an attribute.
const QUOTES: [&str; 5] = [r#"\\\""#, "\\\"", "\"", "'", "&quot;"];

fn is_token_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"-_.".contains(&byte)
}

/// Splits off the name with which `text` ends.
fn split_name(text: &str) -> (&str, &str) {
    let name =
        text.bytes().rev().take(MAX_NAME_BYTES).take_while(|&it| is_token_byte(it) || b"[]".contains(&it));
    text.split_at(text.len() - name.count())
}

/// The value from `start` on, if `name` makes it a secret. Only then is all of it read.
fn value_of(
    text: &str,
    name: &str,
    start: usize,
    source: Source,
    length: impl Fn(&str) -> usize,
) -> Option<Span> {
    let sample = head(&text[start..], SAMPLE_BYTES);
    let is_secret = !name.is_empty() && is_secret(name, &sample[..length(sample)], source);
    is_secret.then(|| start..start + length(&text[start..]))
}

fn ends_parameter(c: char) -> bool {
    c.is_whitespace() || "&#;\"'<>)\\`".contains(c)
}

/// `?token=…`, also as a fragment, a form body or a cookie.
pub fn parameter(text: &str, equals: usize) -> Option<Span> {
    let (before, name) = split_name(&text[..equals]);
    let name = match name.strip_prefix("u0026") {
        Some(name) => name,
        None if before.is_empty()
            || before.ends_with(['?', '&', '#', ';', '"'])
            || before.ends_with("; ") =>
        {
            name
        }
        // `user%5Bpassword%5D`
        None if before.ends_with('%') && name == "5D" => split_name(&before[..before.len() - 1]).1,
        None => return None,
    };
    value_of(text, name, equals + 1, Source::Url, |rest| rest.find(ends_parameter).unwrap_or(rest.len()))
}

/// The same inside a URL that is itself a parameter: `%3Ftoken%3D…`.
pub fn encoded_parameter(text: &str, percent: usize) -> Option<Span> {
    text.get(percent..percent + 3).filter(|escape| escape.eq_ignore_ascii_case("%3D"))?;
    let (before, name) = split_name(&text[..percent]);
    let name = name.get(2..).filter(|_| before.ends_with('%'))?;
    let length = |rest: &str| {
        let end = rest.char_indices().find(|&(at, c)| ends_parameter(c) || rest[at..].starts_with("%26"));
        end.map_or(rest.len(), |(at, _)| at)
    };
    value_of(text, name, percent + 3, Source::Url, length)
}

/// `"token": "…"`, `token = '…'` or `data-token="…"`.
pub fn quoted(text: &str, sign: usize) -> Option<Span> {
    let after = &text[sign + 1..];
    let after = after.strip_prefix(' ').unwrap_or(after);
    let quote = QUOTES.into_iter().find(|quote| after.starts_with(quote))?;
    // In `textbox "Password:" [empty]` the quote ends a name, and begins no value.
    if after[quote.len()..].starts_with(' ') {
        return None;
    }
    let before = text[..sign].strip_suffix(' ').unwrap_or(&text[..sign]);
    let (before, source) = match before.strip_suffix(quote) {
        // `observe` writes a field as `"Name" ="value"`, and the probe has judged those.
        Some(_) if text.as_bytes()[sign] == b'=' => return None,
        Some(before) => (before, Source::Data),
        None => (before, Source::Code),
    };
    let length = |rest: &str| {
        let mut ends = rest.match_indices(quote).map(|(at, _)| at);
        // At each depth a backslash takes twice as many to write.
        let backslash = quote.matches('\\').count() + 1;
        let end =
            ends.find(|&at| (at - rest[..at].trim_end_matches('\\').len()).is_multiple_of(2 * backslash));
        let value = &rest[..end.unwrap_or(rest.len())];
        value.find('\n').unwrap_or(value.len())
    };
    value_of(text, split_name(before).1, text.len() - after.len() + quote.len(), source, length)
}

/// `https://name:…@host`
pub fn url_password(text: &str, colon: usize) -> Option<Span> {
    let rest = head(text[colon..].strip_prefix("://")?, SAMPLE_BYTES);
    let authority = rest.split(|c: char| c.is_whitespace() || "/?#\"'<>\\,".contains(c)).next()?;
    let (user, _) = authority.rsplit_once('@')?;
    let start = colon + "://".len();
    Some(start + user.find(':')? + 1..start + user.len()).filter(|password| !password.is_empty())
}

/// A fragment that is nothing but a key.
pub fn fragment(text: &str, hash: usize) -> Option<Span> {
    let span = hash + 1..run_end(text, hash + 1, |byte| is_token_byte(byte) && byte != b'.');
    let key = &text[span.clone()];
    let follows_url = text[..hash].ends_with(|c: char| c.is_ascii_alphanumeric() || c == '/');
    let has_both_cases = || key.contains(char::is_uppercase) && key.contains(char::is_lowercase);
    (follows_url && key.len() >= 20 && has_both_cases() && looks_random(key)).then_some(span)
}

/// A JSON Web Token, wherever it stands.
pub fn json_web_token(text: &str, at: usize) -> Option<Span> {
    if !text[at..].starts_with("eyJ") || !starts_word(text, at) {
        return None;
    }
    let sample = head(&text[at..], 8 * SAMPLE_BYTES);
    let header = run_end(sample, 0, |byte| is_token_byte(byte) && byte != b'.');
    sample[header..].starts_with(".eyJ").then(|| at..run_end(text, at, is_token_byte))
}

/// What follows `Bearer` or `Basic` where a page prints a header.
pub fn credentials(text: &str, at: usize) -> Option<Span> {
    let scheme = ["Bearer ", "Basic "].into_iter().find(|scheme| text[at..].starts_with(scheme))?;
    let start = at + scheme.len();
    let span = start..run_end(text, start, |byte| is_token_byte(byte) || b"+/=~".contains(&byte));
    is_opaque(&text[span.clone()]).then_some(span)
}
