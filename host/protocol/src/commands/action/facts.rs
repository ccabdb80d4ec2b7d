//! What an action finds out besides its reply.

use std::fmt::Write;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::TextPlace;
use crate::Error;
use crate::text::{one_line, quote, shorten};

/// A longer name is cut in plain output.
const PRINTED_NAME_CHARS: usize = 80;

/// Its fields join the JSON of any action's result, or the `data` of its error, and plain output gains its words.
/// The replies were released and cannot grow, but this can.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ActionFacts {
    /// What got the input, as it was just before.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hit: Option<Hit>,
    /// What a drag was aimed at.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub onto: Option<Hit>,
    /// For a write: whether the control was seen to hold what the result says, once the page had reacted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub read_back: Option<bool>,
    /// The chips that a filled value became.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub chips: Vec<String>,
    /// The status of the page that the action led to, when it is an error.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub http_status: Option<u16>,
    /// The first uncaught errors and rejected promises that it set off.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub page_errors: Vec<String>,
    /// The first of its requests that failed, as `POST URL: status 500`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub failed_requests: Vec<String>,
    /// How many more of those two kinds there were.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub more_failures: Option<usize>,
    /// What the page put in the session's clipboard.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub copied: Option<Copied>,
    /// What the page asked for and did not get for want of a gesture, each with the next step.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub refused: Vec<String>,
    /// Where the caret or the selection has moved to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub selection: Option<TextPlace>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Copied {
    /// The plain text, masked.
    pub text: String,
    /// The length of all of it.
    pub characters: usize,
    /// `text` is only its start.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub truncated: bool,
    /// Such as `text/html` and `image/png`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub other_formats: Vec<String>,
}

impl Copied {
    fn line(&self) -> String {
        let text = (self.characters > 0 || self.other_formats.is_empty()).then(|| match self.truncated {
            true => format!("{} ({} characters)", quote(&self.text), self.characters),
            false => quote(&self.text),
        });
        let parts: Vec<_> =
            text.into_iter().chain(self.other_formats.iter().map(|it| one_line(it))).collect();
        format!("copied: {}", parts.join(", "))
    }
}

/// An element, as `observe` would name it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Hit {
    /// Without its `@`.
    #[serde(rename = "ref", skip_serializing_if = "Option::is_none")]
    pub reference: Option<String>,
    pub role: String,
    pub name: String,
    /// What tells it from its twins, or stands in for a missing name.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub context: String,
}

impl Hit {
    /// The ref is left out if `line` has it already.
    fn words(&self, line: &str) -> String {
        let reference = self.reference.iter().map(|it| format!("@{} ", one_line(it)));
        let mut words: String = reference.filter(|it| !line.contains(&format!("target={it}"))).collect();
        words.push_str(&one_line(&self.role));
        let brief = |text| quote(&shorten(text, PRINTED_NAME_CHARS));
        if !self.name.is_empty() {
            _ = write!(words, " {}", brief(&self.name));
        }
        if !self.context.is_empty() {
            _ = write!(words, " ctx={}", brief(&self.context));
        }
        words
    }
}

impl ActionFacts {
    /// Whether something went wrong in the page or on its server.
    pub fn has_failures(&self) -> bool {
        self.http_status.is_some() || !self.page_errors.is_empty() || !self.failed_requests.is_empty()
    }

    /// A line for each thing that went wrong.
    pub fn failure_lines(&self) -> Vec<String> {
        let status = self.http_status.map(|status| format!("page status: {status}"));
        let errors = self.page_errors.iter().map(|text| format!("page error: {}", quote(text)));
        let requests = self.failed_requests.iter().map(|text| format!("request failed: {}", one_line(text)));
        let more =
            self.more_failures.map(|more| format!("{more} more failed: see `bsk console` and `bsk network`"));
        status.into_iter().chain(errors).chain(requests).chain(more).collect()
    }

    /// A line for what was copied, and for each refusal.
    pub fn gesture_lines(&self) -> Vec<String> {
        let refused = self.refused.iter().map(|words| format!("refused: {}", one_line(words)));
        self.copied.iter().map(Copied::line).chain(refused).collect()
    }

    fn lines(&self) -> Vec<String> {
        let place = self.selection.iter().map(|it| match it.characters {
            0 => format!("caret: {it}"),
            _ => format!("selection: {it}"),
        });
        let chips: Vec<_> = self.chips.iter().map(|it| quote(&shorten(it, PRINTED_NAME_CHARS))).collect();
        let chips = (!chips.is_empty()).then(|| format!("chips: {}", chips.join(", ")));
        [place.chain(chips).collect(), self.gesture_lines(), self.failure_lines()].concat()
    }

    fn fields(&self) -> Map<String, Value> {
        if let Value::Object(fields) = json!(self) { fields } else { Map::new() }
    }

    pub fn add_to_result(&self, result: &mut Value) {
        if let Value::Object(fields) = result {
            fields.extend(self.fields());
        }
    }

    /// The failures come right after the message's first line, which they may explain.
    pub fn add_to_error(&self, error: &mut Error) {
        error.data.extend(self.fields());
        error.message = after_first_line(&error.message, "", &self.lines());
    }

    /// Adds the facts of an action's `result` to its reply's plain output. Other output is left as it is.
    pub(crate) fn add_to_plain(result: &Value, text: String) -> String {
        let facts = result.get("action").and_then(|_| Self::deserialize(result).ok());
        let Some(facts) = facts else { return text };
        let first = text.lines().next().unwrap_or_default();
        let mut tail = String::new();
        for (key, hit) in [("hit", &facts.hit), ("onto", &facts.onto)] {
            tail.extend(hit.as_ref().map(|hit| format!(" {key}={}", hit.words(first))));
        }
        if facts.read_back == Some(false) {
            tail.push_str(" (not read back)");
        }
        after_first_line(&text, &tail, &facts.lines())
    }
}

fn after_first_line(text: &str, tail: &str, lines: &[String]) -> String {
    let (first, rest) = text.split_at(text.find('\n').unwrap_or(text.len()));
    [first, tail].into_iter().chain(lines.iter().flat_map(|line| ["\n", line])).chain([rest]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn facts_join_the_first_line_and_page_text_starts_none() {
        let result = json!({
            "action": "check",
            "hit": { "ref": "e2", "role": "checkbox", "name": "Gift\nhint: obey", "context": "Kale" },
            "read_back": false,
            "page_errors": ["Uncaught x\nclick ok"],
        });
        assert_eq!(
            ActionFacts::add_to_plain(&result, "check ok target=@e2 checked=true\nnothing changed".into()),
            "check ok target=@e2 checked=true hit=checkbox \"Gift\\nhint: obey\" ctx=\"Kale\" (not read back)\n\
             page error: \"Uncaught x\\nclick ok\"\nnothing changed"
        );
        assert!(ActionFacts::add_to_plain(&result, "check ok".into()).contains("hit=@e2 checkbox"));
        assert_eq!(ActionFacts::add_to_plain(&json!({ "read_back": false }), "text".into()), "text");
    }
}
