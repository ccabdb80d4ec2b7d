//! Searching a page's text, names and values.

use std::ops::Range;

use lendtab_protocol::commands::Match;
use lendtab_protocol::text::quote;
use lendtab_protocol::{Error, Reason, Result};
use regex_lite::{Regex, RegexBuilder};

use crate::view::capture::messages::Relation;
use crate::view::text::matching::{comparable, places};
use crate::view::text::unseen::marked;
use crate::view::tree::page::{NodeId, Page};
use crate::view::tree::role::{Role, Traits};

/// How many bytes of text are given on each side of a match.
pub(crate) const CONTEXT: usize = 80;

/// What to look for, in any case.
pub enum Pattern {
    Text(String),
    Regex(Regex),
}

impl Pattern {
    pub fn new(text: &str, is_regex: bool) -> Result<Self> {
        if !is_regex {
            return Ok(Self::Text(comparable(text)));
        }
        let built =
            RegexBuilder::new(text).case_insensitive(true).multi_line(true).size_limit(1 << 18).build();
        built.map(Self::Regex).map_err(|cause| {
            Error::new(
                Reason::InvalidArgument,
                format!("{} is not a regular expression: {cause}", quote(text)),
            )
            .with_hint("Leave out --regex to search for the text as it is.")
        })
    }

    pub(crate) fn places(&self, text: &str) -> Vec<Range<usize>> {
        match self {
            Self::Text(wanted) => places(text, wanted),
            Self::Regex(regex) => {
                regex.find_iter(text).map(|found| found.range()).filter(|at| !at.is_empty()).collect()
            }
        }
    }
}

/// An element that matched, and where in the page's text if that is what matched.
#[derive(Debug, Clone)]
pub struct SearchHit {
    pub node: NodeId,
    place: Option<Range<usize>>,
}

impl Page {
    /// The visible matches in reading order. With a role, each is the nearest element of that role, and
    /// empty text finds them all.
    pub fn find(&self, pattern: &Pattern, role: Option<&str>) -> Vec<SearchHit> {
        let role = role.map(|role| role.trim().to_ascii_lowercase());
        let holder = |inner: NodeId| match &role {
            Some(role) => self.self_and_ancestors(inner).find(|&outer| self.has_role(outer, role)),
            None => {
                self.self_and_ancestors(inner).take(8).find(|&outer| self.takes_clicks(outer)).or(Some(inner))
            }
        };
        let in_text = pattern.places(&self.page_text().text).into_iter().filter_map(|place| {
            Some(SearchHit { node: holder(self.element_around(&place))?, place: Some(place) })
        });
        let wants_all = role.is_some() && matches!(pattern, Pattern::Text(text) if text.is_empty());
        let in_label = self.nodes().filter(|&id| {
            self.is_visible(id)
                && role.as_ref().is_none_or(|role| self.has_role(id, role))
                && (wants_all || self.label_texts(id).any(|text| !pattern.places(&text).is_empty()))
        });
        let mut found: Vec<_> = in_text.chain(in_label.map(|node| SearchHit { node, place: None })).collect();
        found.sort_by_key(|found| found.node);
        found.dedup_by_key(|found| found.node);
        // A field says more than the label that names it.
        let nodes: Vec<_> = found.iter().map(|found| found.node).collect();
        found.retain(|found| {
            let field =
                self.self_and_ancestors(found.node).take(3).find_map(|outer| self.labelled_field(outer));
            field.is_none_or(|field| field == found.node || nodes.binary_search(&field).is_err())
        });
        found
    }

    fn labelled_field(&self, label: NodeId) -> Option<NodeId> {
        self.referring(label, Relation::Label).next()
    }

    /// What `observe` says of an element that is not in the page's text.
    fn label_texts(&self, id: NodeId) -> impl Iterator<Item = String> {
        let role = self.role_of(id);
        let is_named =
            self.is_control(id) || role == Role::Img || role.is(Traits::GROUP | Traits::GROUP_IF_NAMED);
        let texts = is_named.then(|| {
            let label = self.label(id).into_owned();
            let is_option = |&inner: &NodeId| self.tag(inner) == "option";
            let is_drop_down = self.tag(id) == "select" && role == Role::Combobox;
            let options = self.subtree(id).take_while(move |_| is_drop_down).filter(is_option);
            let placeholder = self.non_blank_attribute(id, "placeholder").map(String::from);
            // What an editor holds is in the page's text.
            let value = self.value(id).filter(|_| self.node(id).editor_part.is_none());
            let own = [label.name, label.hint].into_iter().chain(value).chain(placeholder);
            own.chain(options.map(|option| self.option_text(option)))
        });
        texts.into_iter().flatten().chain(self.marker_title(id))
    }

    /// A match as it is reported, once its element has a ref.
    pub fn report(&self, found: &SearchHit) -> Match {
        let (id, label) = (found.node, self.label(found.node));
        let around = found.place.as_ref().map(|place| self.text_around(id, place)).unwrap_or_default();
        let is_plain_text = label.name.is_empty() && !self.is_control(id) && !around.is_empty();
        let reference = format!("e{}", self.ref_of(id).unwrap_or_default());
        let line = if is_plain_text {
            let role = if matches!(label.role, "generic" | "none") { "text" } else { label.role };
            format!("@{reference} {role} {}", quote(&around))
        } else if around.is_empty()
            || label.name.contains(&around)
            || (self.node(id).editor_part.is_some() && self.text(id) == around)
            || (label.name == self.text(id) && !self.is_seen(id))
        {
            self.describe(id)
        } else {
            format!("{} in {}", self.describe(id), quote(&around))
        };
        Match { reference, role: label.role.into(), name: label.name.clone(), context: around, line }
    }

    /// The match with the rest of its line or table row, as far as that is short.
    fn text_around(&self, id: NodeId, place: &Range<usize>) -> String {
        let page_text = self.page_text();
        let text = &page_text.text;
        let row = self.self_and_ancestors(id).take(6).find(|&outer| self.role_of(outer) == Role::Row);
        let bounds = row.map(|row| page_text.span(row)).unwrap_or_else(|| {
            let start = text[..place.start].rfind('\n').map_or(0, |at| at + 1);
            start..text[place.end..].find('\n').map_or(text.len(), |at| place.end + at)
        });
        let on_boundary = |mut at: usize| {
            while !text.is_char_boundary(at) {
                at -= 1;
            }
            at
        };
        let start = on_boundary(place.start.saturating_sub(CONTEXT).max(bounds.start));
        let end =
            on_boundary((place.end.min(place.start + 2 * CONTEXT) + CONTEXT).min(bounds.end).max(start));
        let cut = |is_cut| if is_cut { "…" } else { "" };
        let middle = page_text.with_unseen_as(start..end, marked);
        let middle = middle.trim().replace('\n', if row.is_some() { " | " } else { " " });
        format!("{}{middle}{}", cut(start > bounds.start), cut(end < bounds.end))
    }
}
