//! The one language of conditions: for `assert`, `wait`, a request for help, `--require` and `--expect`.

mod reading;
#[cfg(test)]
mod tests;
mod words;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Value, json};

use crate::{Query, Semantic};

/// What must be true of a tab. As JSON it is an object whose keys all hold.
#[derive(Debug, Clone, PartialEq)]
pub enum Contract {
    All(Vec<Contract>),
    Any(Vec<Contract>),
    Not(Box<Contract>),
    Check(Check),
}

/// One fact about a tab.
#[derive(Debug, Clone, PartialEq)]
pub enum Check {
    Text(String),
    /// A part, in which `*` is a wildcard.
    Url(String),
    UrlContains(String),
    /// A regular expression.
    UrlMatches(String),
    Title(String),
    Element(Query, Quality),
    Response(Response),
    NoConsoleErrors,
    NetworkIdle,
}

/// What is asked of the elements that a query names.
#[derive(Debug, Clone, PartialEq)]
pub enum Quality {
    Shows,
    /// The least and the most that show.
    Count(u32, Option<u32>),
    State(&'static str),
    Value(String),
    Contains(String),
}

/// As in `POST /orders 201`.
#[derive(Debug, Clone, PartialEq)]
pub struct Response {
    pub method: Option<String>,
    /// A part, in which `*` is a wildcard.
    pub url: String,
    /// Such as `201` or `2xx`. Without one, the latest such request must have succeeded.
    pub status: Option<String>,
}

impl Contract {
    pub const MOST_BYTES: usize = 64 * 1024;
    pub const MOST_CHECKS: usize = 50;
    pub const DEEPEST: usize = 8;

    /// One contract that holds when each of `parts` does; none if there are none.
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
    pub fn checks(&self) -> Vec<&Check> {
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
            Self::Check(Check::Text(text)) => ("text", json!(text)),
            Self::Check(Check::Url(part)) => ("url", json!(part)),
            Self::Check(Check::UrlContains(part)) => ("url_contains", json!(part)),
            Self::Check(Check::UrlMatches(pattern)) => ("url_matches", json!(pattern)),
            Self::Check(Check::Title(part)) => ("title", json!(part)),
            Self::Check(Check::Response(response)) => ("response", response.to_string().into()),
            Self::Check(Check::NoConsoleErrors) => ("no_console_errors", true.into()),
            Self::Check(Check::NetworkIdle) => ("network_idle", true.into()),
            Self::Check(Check::Element(query, quality)) => return element_json(query, quality),
        };
        json!({ key: value })
    }
}

fn element_json(query: &Query, quality: &Quality) -> Value {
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
        Quality::Shows => {}
        Quality::Count(least, None) => set("count", format!(">={least}")),
        Quality::Count(least, Some(most)) if least == most => set("count", least.to_string()),
        Quality::Count(least, Some(most)) => set("count", format!("{least}..{most}")),
        Quality::State(state) => set("state", (*state).into()),
        Quality::Value(value) => set("value", value.clone()),
        Quality::Contains(part) => set("contains", part.clone()),
    }
    object
}

impl Serialize for Contract {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_json().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Contract {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_json(&Value::deserialize(deserializer)?).map_err(|it| serde::de::Error::custom(it.message))
    }
}
