//! The one language of conditions: for `assert`, `wait`, a request for help, `--require` and `--expect`.

mod display;
mod parse;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Value, json};

use crate::{Query, Semantic};

/// What must be true of a tab. As JSON it is an object whose keys all hold.
#[derive(Debug, Clone, PartialEq)]
pub enum Condition {
    All(Vec<Condition>),
    Any(Vec<Condition>),
    Not(Box<Condition>),
    Check(Predicate),
}

/// One fact about a tab.
#[derive(Debug, Clone, PartialEq)]
pub enum Predicate {
    Text(String),
    /// A part, in which `*` is a wildcard.
    Url(String),
    UrlContains(String),
    /// A regular expression.
    UrlMatches(String),
    Title(String),
    Element(Query, ElementPredicate),
    Response(ResponsePattern),
    NoConsoleErrors,
    NetworkIdle,
}

/// What is asked of the elements that a query names.
#[derive(Debug, Clone, PartialEq)]
pub enum ElementPredicate {
    Shows,
    /// The least and the most that show.
    Count(u32, Option<u32>),
    State(&'static str),
    Value(String),
    Contains(String),
}

/// As in `POST /orders 201`.
#[derive(Debug, Clone, PartialEq)]
pub struct ResponsePattern {
    pub method: Option<String>,
    /// A part, in which `*` is a wildcard.
    pub url: String,
    /// Such as `201` or `2xx`. Without one, the latest such request must have succeeded.
    pub status: Option<String>,
}

impl Condition {
    pub const MAX_BYTES: usize = 64 * 1024;
    pub const MAX_CHECKS: usize = 50;
    pub const MAX_DEPTH: usize = 8;

    /// One condition that holds when each of `parts` does; none if there are none.
    pub fn all_of(parts: Vec<Self>) -> Option<Self> {
        let mut flat = Vec::new();
        for part in parts {
            match part {
                Self::All(inner) => flat.extend(inner),
                other => flat.push(other),
            }
        }
        if flat.len() > 1 { Some(Self::All(flat)) } else { flat.pop() }
    }

    /// Its facts, in the order in which they are written.
    pub fn checks(&self) -> Vec<&Predicate> {
        match self {
            Self::All(parts) | Self::Any(parts) => parts.iter().flat_map(Self::checks).collect(),
            Self::Not(inner) => inner.checks(),
            Self::Check(check) => vec![check],
        }
    }

    pub fn to_json(&self) -> Value {
        let each = |parts: &[Self]| parts.iter().map(Self::to_json).collect::<Value>();
        let (key, value) = match self {
            Self::All(parts) => ("all", each(parts)),
            Self::Any(parts) => ("any", each(parts)),
            Self::Not(inner) => ("not", inner.to_json()),
            Self::Check(Predicate::Text(text)) => ("text", json!(text)),
            Self::Check(Predicate::Url(part)) => ("url", json!(part)),
            Self::Check(Predicate::UrlContains(part)) => ("url_contains", json!(part)),
            Self::Check(Predicate::UrlMatches(pattern)) => ("url_matches", json!(pattern)),
            Self::Check(Predicate::Title(part)) => ("title", json!(part)),
            Self::Check(Predicate::Response(response)) => ("response", response.to_string().into()),
            Self::Check(Predicate::NoConsoleErrors) => ("no_console_errors", true.into()),
            Self::Check(Predicate::NetworkIdle) => ("network_idle", true.into()),
            Self::Check(Predicate::Element(query, quality)) => return element_json(query, quality),
        };
        json!({ key: value })
    }
}

fn element_json(query: &Query, quality: &ElementPredicate) -> Value {
    let mut object = json!({});
    let mut set = |key: &str, text: String| object[key] = text.into();
    match query {
        Query::Ref(id) => set("ref", format!("e{id}")),
        Query::Selector(css) => set("selector", css.clone()),
        Query::Semantic(Semantic { role, name, label, text }) => {
            for (key, part) in [("role", role), ("name", name), ("label", label), ("by_text", text)] {
                part.iter().for_each(|part| set(key, part.clone()));
            }
        }
    }
    match quality {
        ElementPredicate::Shows => {}
        ElementPredicate::Count(least, None) => set("count", format!(">={least}")),
        ElementPredicate::Count(least, Some(most)) if least == most => set("count", least.to_string()),
        ElementPredicate::Count(least, Some(most)) => set("count", format!("{least}..{most}")),
        ElementPredicate::State(state) => set("state", (*state).into()),
        ElementPredicate::Value(value) => set("value", value.clone()),
        ElementPredicate::Contains(part) => set("contains", part.clone()),
    }
    object
}

impl Serialize for Condition {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_json().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Condition {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_json(&Value::deserialize(deserializer)?).map_err(|it| serde::de::Error::custom(it.message))
    }
}
