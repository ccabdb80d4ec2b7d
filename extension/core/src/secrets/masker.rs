//! Applies the patterns and the known values to text and to the outcome of a call.

use std::borrow::Cow;

use lendtab_protocol::wire::Outcome;
use lendtab_protocol::wire::pdf::CELL_GAP;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::known::{KnownSecrets, Needle};
use super::ordinary::Ordinary;
use super::patterns::names::Source;
use super::patterns::{by_shape, names, numbers, split};
use super::spans::{MASK, Span, hide};
use crate::wrapped::{Rejoined, is_hyphen};

/// The field of a result that holds a screenshot or a piece of a file.
const BINARY_FIELD: &str = "data";
/// The field of a result whose keys and numbers come from the page.
const PAGE_DATA_FIELD: &str = "value";

/// `text` without whatever shows by its own shape that it is a secret.
pub fn mask(text: &str) -> Cow<'_, str> {
    Masker::default().text(text)
}

/// Masks by shape, and also the values that are known to be secret.
#[derive(Debug, Default)]
pub struct Masker {
    needles: Vec<Needle>,
}

/// An attribute whose value a selector tests, with the others that can make it a secret.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct TestedAttribute {
    pub tag: String,
    pub others: Vec<(String, String)>,
    pub name: String,
    pub value: String,
    /// What selectors are shown in its place.
    pub seen_as: Option<String>,
}

impl Masker {
    pub fn new<'a>(known: impl IntoIterator<Item = &'a KnownSecrets>) -> Self {
        Self::with_exemptions(known, &Ordinary::default(), false)
    }

    /// Leaves a known value alone where it is `ordinary` text. Only in a page's own text (`in_page`) can it be that
    /// with no words beside it.
    pub fn with_exemptions<'a>(
        known: impl IntoIterator<Item = &'a KnownSecrets>,
        ordinary: &Ordinary,
        in_page: bool,
    ) -> Self {
        Self { needles: known.into_iter().flat_map(|known| known.needles(ordinary, in_page)).collect() }
    }

    pub fn text<'a>(&self, text: &'a str) -> Cow<'a, str> {
        hide(text, self.spans(text))
    }

    /// Where the secrets are.
    pub(crate) fn spans(&self, text: &str) -> Vec<Span> {
        let mut spans = by_shape(text);
        if text.contains("</") {
            spans.extend(split::numbers_in_markup(text));
        }
        self.needles.iter().for_each(|needle| spans.extend(needle.spans(text)));
        spans.extend(self.across_marks(text));
        spans
    }

    /// Known values that a view has put marks or escapes into.
    fn across_marks(&self, text: &str) -> Vec<Span> {
        const MARKS: [char; 4] = ['*', '~', '`', '\\'];
        if self.needles.is_empty()
            || ![" [rich]", " [editable]", "**", "~~"].iter().any(|it| text.contains(it))
        {
            return Vec::new();
        }
        let bare = text.replace(MARKS, "");
        let places: Vec<_> =
            (0..text.len()).filter(|&at| !MARKS.contains(&text.as_bytes()[at].into())).collect();
        let needles = self.needles.iter().map(|needle| needle.without(&MARKS));
        let found = needles.flat_map(|needle| needle.spans(&bare).collect::<Vec<_>>());
        let found =
            found.filter(|span| !span.is_empty()).map(|span| places[span.start]..places[span.end - 1] + 1);
        found.filter(|span| text[span.clone()].contains(MARKS)).collect()
    }

    /// For text from a printed page, where a line may end anywhere in a secret.
    pub fn printed_text(&self, text: &str) -> String {
        let spans_in = |text: &str| {
            let mut spans = by_shape(text);
            self.needles.iter().for_each(|needle| spans.extend(needle.spans(text)));
            spans
        };
        // Each of these keeps every offset.
        let mut spans = spans_in(&text.replace(CELL_GAP, "\n"));
        spans.extend(spans_in(&text.replace('\n', " ").replace(CELL_GAP, "\n")));
        for rejoined in [Rejoined::new(text, is_hyphen, true), Rejoined::new(text, |_| true, false)] {
            let whole = &rejoined.text;
            // The figures of two lines are two numbers, unless a hyphen joins them.
            let is_chance = |span: &Span| whole[span.clone()].bytes().all(|it| it.is_ascii_digit());
            let shaped = by_shape(whole).into_iter().filter(|span| !is_chance(span));
            let known = self.needles.iter().flat_map(|needle| needle.spans(whole));
            spans.extend(shaped.chain(known).filter_map(|span| rejoined.source(span)));
        }
        hide(text, spans).into_owned()
    }

    /// An attribute's value as `get-html` would show it, if that is not as it is.
    pub fn attribute(&self, attribute: &TestedAttribute) -> Option<String> {
        let escaped = |value: &str| value.replace('&', "&amp;").replace('"', "&quot;");
        let others = attribute.others.iter().map(|(name, value)| format!(" {name}=\"{}\"", escaped(value)));
        let lead = format!("<{}{} {}=\"", attribute.tag, others.collect::<String>(), attribute.name);
        let value = escaped(&attribute.value);
        let masked = self.text(&format!("{lead}{value}\">")).into_owned();
        // Every other quote is escaped, so the value stands between the last two.
        let shown =
            masked.strip_suffix("\">").and_then(|it| it.rsplit_once('"')).map_or(MASK, |(_, shown)| shown);
        (shown != value).then(|| shown.replace("&quot;", "\"").replace("&amp;", "&"))
    }

    /// Masks every string of a result, its notices or an error.
    pub fn outcome(&self, outcome: &mut Outcome) {
        if let Ok(answer) = outcome
            && let Some(value) = answer.result.get_mut(PAGE_DATA_FIELD)
        {
            self.page_data(value);
        }
        rewrite(outcome, &|text| {
            if let Cow::Owned(masked) = self.text(text) {
                *text = masked;
            }
        });
    }

    /// In a script's value a key can mark a secret, and a secret can be a key, a number or a very short string.
    fn page_data(&self, value: &mut Value) {
        let is_known = |text: &str| self.needles.iter().any(|needle| needle.is(text));
        match value {
            Value::String(text) if is_known(text) => *value = MASK.into(),
            Value::Number(number) => {
                let digits = number.to_string();
                if is_known(&digits) || numbers::card(&digits, 0).is_some() {
                    *value = MASK.into();
                }
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.page_data(item)),
            Value::Object(fields) => {
                for (key, mut field) in std::mem::take(fields) {
                    match field.as_str() {
                        Some(text) if names::is_secret(&key, text, Source::Data) => field = MASK.into(),
                        _ => self.page_data(&mut field),
                    }
                    fields.insert(self.text(&key).into(), field);
                }
            }
            _ => {}
        }
    }
}

/// Applies `change` to all the text of an outcome, and to none of its binary payload.
pub fn rewrite(outcome: &mut Outcome, change: &dyn Fn(&mut String)) {
    match outcome {
        Ok(answer) => {
            match &mut answer.result {
                Value::Object(fields) => {
                    let texts = fields.iter_mut().filter(|(key, _)| *key != BINARY_FIELD);
                    texts.for_each(|(_, field)| each_string(field, change));
                }
                other => each_string(other, change),
            }
            // Going through JSON covers whichever fields the notices have. Damaged ones are dropped.
            let mut notices = serde_json::json!(answer.notices);
            each_string(&mut notices, change);
            answer.notices = Deserialize::deserialize(&notices).unwrap_or_default();
        }
        Err(error) => {
            change(&mut error.message);
            error.hint = error.hint.take().map(|hint| {
                let mut hint = hint.into();
                change(&mut hint);
                hint.into()
            });
            error.data.values_mut().for_each(|field| each_string(field, change));
        }
    }
}

fn each_string(value: &mut Value, change: &dyn Fn(&mut String)) {
    match value {
        Value::String(text) => change(text),
        Value::Array(items) => items.iter_mut().for_each(|item| each_string(item, change)),
        Value::Object(fields) => fields.values_mut().for_each(|field| each_string(field, change)),
        _ => {}
    }
}
