//! Where a value stood in a page before it was entered as a secret. Hiding a password such as "sunflower" there
//! would spoil the page, and give the password away.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::spans::{Span, head, tail};

const MAX_PLACES: usize = 200;
const MAX_VALUES: usize = 50;
const NEIGHBOUR_BYTES: usize = 24;
/// Our outputs set these around a page's words, or escape them.
const MARKUP: &str = "\"'\\<>&*_`|[]()#";

/// The word, or the rest of the word, on each side of a value. Empty at the edge of its text.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Neighbours(String, String);

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Ordinary(BTreeMap<String, BTreeSet<Neighbours>>);

impl std::fmt::Debug for Ordinary {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "the places of {} values", self.0.len())
    }
}

impl Ordinary {
    /// Notes each place of `value` in a page's texts.
    pub fn note<'a>(&mut self, value: &str, texts: impl Iterator<Item = &'a str>) {
        let value = value.trim();
        if value.is_empty() || self.0.len() >= MAX_VALUES {
            return;
        }
        let places = texts.flat_map(|text| {
            text.match_indices(value).map(move |(at, _)| {
                let (before, after) = sides(text, &(at..at + value.len()));
                let is_break = |c: char| c.is_whitespace() || MARKUP.contains(c);
                let (before, after) = (before.rsplit(is_break).next(), after.split(is_break).next());
                Neighbours(before.unwrap_or_default().into(), after.unwrap_or_default().into())
            })
        });
        let places: BTreeSet<_> = places.collect();
        if !places.is_empty() {
            self.0.insert(value.into(), places.into_iter().take(MAX_PLACES).collect());
        }
    }

    pub(super) fn places_of(&self, value: &str, with_bare: bool) -> Vec<Neighbours> {
        self.0.get(value).into_iter().flatten().filter(|it| with_bare || !it.is_bare()).cloned().collect()
    }
}

impl Neighbours {
    fn is_bare(&self) -> bool {
        self.0.is_empty() && self.1.is_empty()
    }

    /// Whether `span` of an output stands as the value did in the page.
    pub(super) fn surround(&self, text: &str, span: &Span) -> bool {
        let (before, after) = sides(text, span);
        if !self.is_bare() {
            return before.ends_with(&self.0) && after.starts_with(&self.1);
        }
        let is_edge = |c: Option<char>| c.is_none_or(|c| c == '\n' || c == '-' || MARKUP.contains(c));
        // That is how a field's value is written.
        is_edge(before.chars().last()) && is_edge(after.chars().next()) && !before.ends_with("=\"")
    }
}

fn sides<'a>(text: &'a str, span: &Span) -> (&'a str, &'a str) {
    let (before, after) =
        (tail(&text[..span.start], 4 * NEIGHBOUR_BYTES), head(&text[span.end..], 4 * NEIGHBOUR_BYTES));
    let is_blank = |c: char| c.is_whitespace() && c != '\n';
    (
        tail(before.trim_end_matches(is_blank), NEIGHBOUR_BYTES),
        head(after.trim_start_matches(is_blank), NEIGHBOUR_BYTES),
    )
}
