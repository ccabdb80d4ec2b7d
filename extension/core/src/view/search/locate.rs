//! Finds the one element that a target names.

use lendtab_protocol::{Query, Semantic};

use crate::view::capture::messages::{Facts, Relation};
use crate::view::sight::Unseen;
use crate::view::text::matching::{fold, places, plain};
use crate::view::tree::page::{NodeId, Page};
use crate::view::tree::role::{Role, Traits};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum LocateError {
    None,
    Several(Vec<NodeId>),
    BadSelector(String),
}

/// How well a text answers to what was asked for, from worst to best.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum MatchQuality {
    Part,
    Hint,
    OtherCase,
    Exact,
}

struct WantedText {
    exact: String,
    folded: String,
}

impl WantedText {
    fn new(text: &str) -> Self {
        let exact = plain(text);
        Self { folded: fold(&exact), exact }
    }

    fn fit(&self, text: &str) -> Option<MatchQuality> {
        let text = plain(text);
        // A label's colon or asterisk is not part of what it says.
        let bare = text.trim_end_matches([':', '*', ' ', '：']);
        if text == self.exact || bare == self.exact {
            Some(MatchQuality::Exact)
        } else if fold(bare) == self.folded {
            Some(MatchQuality::OtherCase)
        } else {
            (!self.folded.is_empty() && fold(&text).contains(&self.folded)).then_some(MatchQuality::Part)
        }
    }
}

impl Page {
    /// For an action. A twin that is merely transparent is as good a match, since hovering may show it.
    pub fn locate(&self, query: &Query) -> Result<NodeId, LocateError> {
        self.locate_among(query, &|_| true)
    }

    /// For a condition: what a person sees comes first, however well the rest matches.
    pub fn locate_seen(&self, query: &Query) -> Result<NodeId, LocateError> {
        match self.locate_among(query, &|id| self.is_seen_as(id, query)) {
            Err(LocateError::None) => self.locate(query),
            found => found,
        }
    }

    /// The control that input on an element reaches, or else the element.
    pub fn receiver(&self, id: NodeId) -> NodeId {
        if self.is_control(id) {
            return id;
        }
        let mut around = self.ancestors(id).take_while(|&outer| self.frame_of(outer) == self.frame_of(id));
        around.find(|&outer| self.takes_clicks(outer)).unwrap_or(id)
    }

    /// The one match that a press would set something off on, if the others are only words.
    pub fn only_control(&self, matches: &[NodeId]) -> Option<NodeId> {
        let is_label = |id| self.referring(id, Relation::Label).next().is_some();
        let acts =
            |&id: &NodeId| self.takes_clicks(self.receiver(id)) || self.self_and_ancestors(id).any(is_label);
        let mut controls = matches.iter().copied().filter(acts);
        controls.next().filter(|_| controls.next().is_none())
    }

    /// The controls that would match best, were it not for the role.
    pub fn in_other_roles(&self, semantic: &Semantic) -> Vec<NodeId> {
        let has_words = [&semantic.name, &semantic.label, &semantic.text].iter().any(|part| part.is_some());
        if semantic.role.is_none() || !has_words {
            return Vec::new();
        }
        self.semantic_matches(&Semantic { role: None, ..semantic.clone() }, &|id| self.is_control(id))
    }

    /// Whether a person sees the element, and the text by which it was asked for.
    pub fn is_seen_as(&self, id: NodeId, query: &Query) -> bool {
        let text = if let Query::Semantic(semantic) = query { semantic.text.as_deref() } else { None };
        let shows = |text| WantedText::new(text).fit(&self.seen_text(id)).is_some();
        self.is_seen(id) && (self.tag(id) == "input" || text.is_none_or(shows))
    }

    /// Whether a pointer could be brought to it.
    fn is_in_reach(&self, id: NodeId) -> bool {
        !self.has(id, Facts::INERT) && self.unseen_by_pointer(id).is_none_or(|why| why == Unseen::Transparent)
    }

    fn locate_among(&self, query: &Query, admits: &dyn Fn(NodeId) -> bool) -> Result<NodeId, LocateError> {
        let matches = match query {
            Query::Ref(reference) => return self.node_of(*reference).ok_or(LocateError::None),
            Query::Selector(_) => match &self.selector_error {
                Some(error) => return Err(LocateError::BadSelector(error.clone())),
                None => {
                    let marked = self.nodes().filter(|&id| self.has(id, Facts::MARKED) && admits(id));
                    best(marked.map(|id| (self.is_visible(id), id)))
                }
            },
            Query::Semantic(semantic) => self.semantic_matches(semantic, admits),
        };
        match matches[..] {
            [] => Err(LocateError::None),
            [only] => Ok(only),
            _ => Err(LocateError::Several(matches)),
        }
    }

    /// Whether it has this role, as ARIA names it or as we print it.
    pub(crate) fn has_role(&self, id: NodeId, role: &str) -> bool {
        self.shown_role(id) == role || Role::parse(role) == Some(self.role_of(id))
    }

    fn semantic_matches(&self, semantic: &Semantic, admits: &dyn Fn(NodeId) -> bool) -> Vec<NodeId> {
        let role = semantic.role.as_deref().map(|role| role.trim().to_ascii_lowercase());
        let [name, label, text] = [&semantic.name, &semantic.label, &semantic.text]
            .map(|part| part.as_deref().map(WantedText::new));
        let candidates = match (&text, &role) {
            (Some(text), None) => self.elements_with_text(text),
            _ => self.nodes().collect(),
        };
        let modal = self.overlay().filter(|overlay| overlay.is_modal);
        let ranked = candidates.into_iter().filter_map(|id| {
            if role.as_ref().is_some_and(|role| !self.has_role(id, role)) {
                return None;
            }
            let fits = [
                name.as_ref()
                    .map_or(Some(MatchQuality::Exact), |name| self.name_fit(id, name, role.is_some()))?,
                label.as_ref().map_or(Some(MatchQuality::Exact), |label| self.label_fit(id, label))?,
                text.as_ref().map_or(Some(MatchQuality::Exact), |text| text.fit(self.display_text(id)))?,
            ];
            let reachable = modal.is_none_or(|modal| self.contains(modal.root, id)) && self.is_in_reach(id);
            // Asked for by name alone, a button is meant rather than the cell or heading around it.
            let is_control = text.is_none() && self.is_control(id);
            admits(id).then_some(((self.is_visible(id), fits.into_iter().min(), reachable, is_control), id))
        });
        best(ranked)
    }

    fn name_fit(&self, id: NodeId, wanted: &WantedText, role_given: bool) -> Option<MatchQuality> {
        let named_by_content = self.role_of(id).is(Traits::CELL) || self.role_of(id) == Role::Row;
        if named_by_content && !role_given && !self.is_control(id) {
            return None;
        }
        let as_printed = self.is_control(id).then(|| {
            let label = self.label(id);
            // A hint that fits whole comes before a part of a name, but after a whole name.
            let by_hint = || wanted.fit(&label.hint).map(|fit| fit.min(MatchQuality::Hint));
            let by_own_words = label.own_words.as_ref().and_then(|own| wanted.fit(&own.text));
            wanted.fit(&label.name).max(by_own_words).or_else(by_hint)
        });
        wanted.fit(&self.name_if_shown(id)).max(as_printed.flatten())
    }

    fn label_fit(&self, id: NodeId, wanted: &WantedText) -> Option<MatchQuality> {
        let field = self.represented_control(id);
        let role = self.role_of(field);
        let is_field = role.is(Traits::RANGE | Traits::CHECKABLE)
            || (role.is(Traits::WIDGET) && !role.is(Traits::NAME_FROM_CONTENT));
        let is_labelled = self.related(field, Relation::Label).next().is_some()
            || (self.is_control(id) && self.has_aria_name(field));
        if !(is_field || is_labelled) {
            return None;
        }
        let name = self.name_if_shown(field);
        wanted.fit(if name.is_empty() { self.text_beside(id)? } else { &name })
    }

    /// The text on an element, which for an `input` button is its value.
    pub(crate) fn display_text(&self, id: NodeId) -> &str {
        let is_button = self.tag(id) == "input" && self.role_of(id) == Role::Button;
        if is_button { self.attribute(id, "value").unwrap_or_default() } else { self.text(id) }
    }

    /// The innermost elements that show this text, or the controls whose whole text it is.
    fn elements_with_text(&self, wanted: &WantedText) -> Vec<NodeId> {
        let around = places(&self.page_text().text, &wanted.folded).into_iter().map(|place| {
            let inner = self.element_around(&place);
            let mut same_text = self
                .self_and_ancestors(inner)
                .take_while(|&outer| self.text(outer).len() == self.text(inner).len());
            same_text.find(|&outer| self.takes_clicks(outer)).unwrap_or(inner)
        });
        let buttons = self.nodes().filter(|&id| self.tag(id) == "input" && self.is_visible(id));
        let mut found: Vec<_> = around.chain(buttons).collect();
        found.sort_unstable();
        found.dedup();
        found
    }
}

/// The elements that share the highest rank.
fn best<R: Ord + Copy>(ranked: impl Iterator<Item = (R, NodeId)>) -> Vec<NodeId> {
    let ranked: Vec<_> = ranked.collect();
    let top = ranked.iter().map(|&(rank, _)| rank).max();
    ranked.into_iter().filter(|&(rank, _)| Some(rank) == top).map(|(_, id)| id).collect()
}
