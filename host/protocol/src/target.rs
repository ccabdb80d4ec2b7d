use std::fmt;

use clap::Args;
use serde::{Deserialize, Serialize};

use crate::text::{one_line, quote};
use crate::{Error, Reason, RefId, Result};

// The ways to name an element, as typed. A doc comment here would become the help of its commands.
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub struct Target {
    /// A ref such as e3, or CSS
    pub target: Option<String>,
    /// The target, as a ref
    #[arg(long = "ref", id = "ref", value_name = "REF")]
    #[serde(rename = "ref")]
    pub reference: Option<String>,
    /// The target, as CSS
    #[arg(long, value_name = "CSS")]
    pub selector: Option<String>,
    /// The target, by role
    #[arg(long)]
    pub role: Option<String>,
    /// The target, by accessible name
    #[arg(long)]
    pub name: Option<String>,
    /// The target, by its field's label
    #[arg(long)]
    pub label: Option<String>,
    /// The target, by visible text
    #[arg(long, value_name = "TEXT")]
    pub by_text: Option<String>,
}

/// One way of naming an element.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Query {
    Ref(RefId),
    Selector(String),
    Semantic(Semantic),
}

/// An element as a person would describe it. Every part that is given must match.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Semantic {
    pub role: Option<String>,
    pub name: Option<String>,
    pub label: Option<String>,
    pub text: Option<String>,
}

impl Query {
    /// `e3` and `@e3` are refs; anything else is CSS.
    pub fn from_positional(text: &str) -> Self {
        parse_ref(text).map_or_else(|| Self::Selector(text.into()), Self::Ref)
    }
}

fn parse_ref(text: &str) -> Option<RefId> {
    let text = text.trim();
    let digits = text.strip_prefix('@').unwrap_or(text).strip_prefix('e')?;
    digits.starts_with(|c: char| c.is_ascii_digit()).then(|| digits.parse().ok())?
}

impl Target {
    /// The element named, if any.
    pub fn optional(&self) -> Result<Option<Query>> {
        let invalid = |message: String| Error::new(Reason::InvalidArgument, message);
        let by_ref = self.reference.as_deref().map(|text| {
            parse_ref(text).ok_or_else(|| invalid(format!("{} is not a ref such as e3", quote(text))))
        });
        let semantic = Semantic {
            role: self.role.clone(),
            name: self.name.clone(),
            label: self.label.clone(),
            text: self.by_text.clone(),
        };
        let ways = [
            self.target.as_deref().map(Query::from_positional),
            by_ref.transpose()?.map(Query::Ref),
            self.selector.clone().map(Query::Selector),
            (semantic != Semantic::default()).then_some(Query::Semantic(semantic)),
        ];
        let mut given = ways.into_iter().flatten();
        match (given.next(), given.next()) {
            (Some(first), Some(second)) => {
                Err(invalid(format!("the target is given twice: {first} and {second}"))
                    .with_hint("Name the target in one way only."))
            }
            (query, _) => Ok(query),
        }
    }

    pub fn required(&self) -> Result<Query> {
        self.optional()?.ok_or_else(|| Error::new(Reason::MissingTarget, "no target was given"))
    }
}

impl fmt::Display for Query {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Ref(id) => write!(f, "@e{id}"),
            Self::Selector(css) => f.write_str(&one_line(css)),
            Self::Semantic(Semantic { role, name, label, text }) => {
                let parts = [("role", role), ("name", name), ("label", label), ("by-text", text)];
                let flags: Vec<_> = parts
                    .into_iter()
                    .filter_map(|(flag, value)| Some(format!("--{flag} {}", quote(value.as_ref()?))))
                    .collect();
                f.write_str(&flags.join(" "))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_positional_is_a_ref_with_or_without_its_sign() {
        assert_eq!(Query::from_positional("e16"), Query::Ref(16));
        assert_eq!(Query::from_positional("@e16"), Query::Ref(16));
        for css in ["em", "e", "e+1", "e1 a", "#e1"] {
            assert_eq!(Query::from_positional(css), Query::Selector(css.into()));
        }
    }

    #[test]
    fn exactly_one_way_is_needed() {
        let twice = Target { target: Some("e1".into()), role: Some("link".into()), ..Default::default() };
        assert_eq!(twice.required().unwrap_err().reason, Reason::InvalidArgument);
        assert_eq!(Target::default().required().unwrap_err().reason, Reason::MissingTarget);
    }
}
