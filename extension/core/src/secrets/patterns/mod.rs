//! Secrets that show by their shape or their surroundings. Each rule finds stretches of text to hide.

pub(super) mod markup;
pub(super) mod names;
pub(super) mod numbers;
mod pairs;
pub(super) mod split;

use crate::secrets::spans::{Span, starts_word};

/// One pass, in which each rule is tried only at the byte that can start it.
pub fn by_shape(text: &str) -> Vec<Span> {
    let (bytes, mut spans, mut at) = (text.as_bytes(), Vec::new(), 0);
    while at < bytes.len() {
        let found = match bytes[at] {
            b'=' => pairs::parameter(text, at).or_else(|| pairs::quoted(text, at)),
            b':' => pairs::url_password(text, at).or_else(|| pairs::quoted(text, at)),
            b'%' => pairs::encoded_parameter(text, at),
            b'#' => pairs::fragment(text, at),
            b'e' => pairs::json_web_token(text, at),
            b'B' => pairs::credentials(text, at),
            b'0'..=b'9' if starts_word(text, at) => numbers::secret_at(text, at),
            b'<' => {
                // The tag's other attributes are still to be looked at.
                spans.extend(markup::hidden_value(text, at));
                None
            }
            _ => None,
        };
        at = found.as_ref().map_or(at + 1, |span| span.end);
        spans.extend(found);
    }
    spans
}
