//! A condition in plain words.

use std::fmt;

use super::{Condition, ElementPredicate, Predicate, ResponsePattern};
use crate::text::{quote, shorten};
use crate::{Query, Semantic};

const MAX_QUOTE_CHARS: usize = 200;

fn quoted(text: &str) -> String {
    quote(&shorten(text, MAX_QUOTE_CHARS))
}

impl Predicate {
    /// What it says, or with `holds` false the opposite.
    pub fn words(&self, holds: bool) -> String {
        let either = |yes, no| if holds { yes } else { no };
        let (has, is) = (either("has", "lacks"), either("is", "is not"));
        let shows = either("shows", "does not show");
        match self {
            Self::Text(text) => format!("the text {} {shows}", quoted(text)),
            Self::Url(part) | Self::UrlContains(part) => format!("the URL {has} {}", quoted(part)),
            Self::UrlMatches(pattern) => {
                format!("the URL {} {}", either("matches", "does not match"), quoted(pattern))
            }
            Self::Title(part) => format!("the title {has} {}", quoted(part)),
            Self::Response(response) => {
                let kind = if response.status.is_some() { "response" } else { "successful response" };
                format!("there is {} {kind} {}", either("a", "no"), quoted(&response.to_string()))
            }
            Self::NoConsoleErrors => format!("the console has {}", either("no errors", "an error")),
            Self::NetworkIdle => format!("the network {is} idle"),
            Self::Element(query, quality) => {
                let it = subject(query);
                match quality {
                    ElementPredicate::Shows => format!("{it} {shows}"),
                    ElementPredicate::Count(least, most) => {
                        format!("the count of {it} {is} {}", amount(*least, *most))
                    }
                    ElementPredicate::State(state) => format!("{it} {is} {state}"),
                    ElementPredicate::Value(value) => format!("the value of {it} {is} {}", quoted(value)),
                    ElementPredicate::Contains(part) => format!("{it} {has} {}", quoted(part)),
                }
            }
        }
    }
}

fn subject(query: &Query) -> String {
    let Query::Semantic(Semantic { role, name, label, text }) = query else {
        return shorten(&query.to_string(), MAX_QUOTE_CHARS);
    };
    let mut words = crate::text::one_line(role.as_deref().unwrap_or("the element"));
    for (lead, part) in [(" ", name), (" labelled ", label), (" with the text ", text)] {
        part.iter().for_each(|part| words.extend([lead, &quoted(part)]));
    }
    words
}

fn amount(least: u32, most: Option<u32>) -> String {
    match most {
        None => format!("at least {least}"),
        Some(most) if most == least => most.to_string(),
        Some(most) if least == 0 => format!("at most {most}"),
        Some(most) => format!("from {least} to {most}"),
    }
}

impl Condition {
    /// A negation is carried inwards, so that each fact reads as a sentence.
    fn words(&self, holds: bool, nested: bool) -> String {
        let (parts, needs_all) = match self {
            Self::Check(check) => return check.words(holds),
            Self::Not(inner) => return inner.words(!holds, nested),
            Self::All(parts) => (parts, holds),
            Self::Any(parts) => (parts, !holds),
        };
        let each: Vec<_> = parts.iter().map(|part| part.words(holds, true)).collect();
        let joined = each.join(if needs_all { " and " } else { " or " });
        if nested && parts.len() > 1 { format!("({joined})") } else { joined }
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.words(true, false))
    }
}

impl fmt::Display for ResponsePattern {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.method.iter().try_for_each(|method| write!(f, "{method} "))?;
        f.write_str(&self.url)?;
        self.status.iter().try_for_each(|status| write!(f, " {status}"))
    }
}
