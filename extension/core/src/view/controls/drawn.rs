//! State that a page only draws: bold among plain siblings, a line through, a class, a marker with a title.

use std::collections::BTreeMap;

use super::state_classes::{extra_class, states_in};
use crate::view::capture::messages::Facts;
use crate::view::capture::signs::Signs;
use crate::view::text::lettering::Lettering;
use crate::view::text::tidy::{excerpt, words};
use crate::view::tree::page::{ControlKind, Drawn, NodeId, Page};
use crate::view::tree::role::{Role, Traits};

/// Anything larger is a part of the page, and no item.
const MAX_ITEM_NODES: usize = 160;
/// Anything longer is prose, in which bold is emphasis.
const MAX_ITEM_BYTES: usize = 400;
const MAX_WRAPPER_NODES: usize = 12;
const MAX_MARKER_SIDE: i32 = 64;
const MAX_NOTE_CHARS: usize = 40;
/// A longer title is data for programs, or help.
const MAX_TITLE_CHARS: usize = 60;
const STATED: [&str; 7] =
    ["checked", "selected", "pressed", "current", "expanded", "ascending", "descending"];

impl Page {
    pub(crate) fn drawn(&self) -> &Drawn {
        self.worked_out(&self.drawn, || {
            let mut drawn = Drawn::default();
            let mut editor_end = 0;
            for id in self.nodes().filter(|&id| self.is_visible(id)) {
                if self.is_editor(id) || self.tag(id) == "pre" {
                    editor_end = editor_end.max(self.node(id).end);
                }
                if id.0 >= editor_end {
                    self.note_state_class(id, &mut drawn);
                    self.note_marker(id, &mut drawn);
                    for series in self.series_in(id) {
                        if !self.note_bold(&series, Signs::BOLD, &mut drawn) {
                            self.note_bold(&series, Signs::BOLD | Signs::MEDIUM, &mut drawn);
                        }
                        self.note_odd_class(&series, &mut drawn);
                        self.note_common_markers(&series, &mut drawn);
                    }
                }
            }
            drawn
        })
    }

    /// The notes for its line, or for the end of its text if it has no line.
    pub(crate) fn drawn_notes(&self, id: NodeId) -> Vec<String> {
        let drawn = self.drawn();
        let bold = drawn.bold.contains(&id).then(|| "bold".into());
        let class = drawn.classes.get(&id).map(|class| format!("class: {class}"));
        [bold, self.struck_note(id).map(String::from), class].into_iter().flatten().collect()
    }

    pub(crate) fn is_struck(&self, text: NodeId) -> bool {
        self.parent(text).is_some_and(|outer| self.has_sign(outer, Signs::STRUCK))
    }

    /// The title of a marker, unless all of the items around it have the same.
    pub(crate) fn marker_title(&self, id: NodeId) -> Option<String> {
        let title =
            self.non_blank_attribute(id, "title").filter(|_| self.drawn().markers.get(&id) == Some(&true));
        title.map(|title| excerpt(title, MAX_TITLE_CHARS))
    }

    /// A name is printed without marks, so a note says what they would.
    fn struck_note(&self, id: NodeId) -> Option<&'static str> {
        if !self.takes_clicks(id) || self.role_of(id) == Role::Row || self.node(id).editor_part.is_some() {
            return None;
        }
        let is_struck = |text| self.is_text(text) && self.is_struck(text);
        if self.subtree(id).len() > MAX_ITEM_NODES || !self.subtree(id).any(is_struck) {
            return None;
        }
        let is_own = |&text: &NodeId| self.ancestors(text).find(|&outer| self.is_control(outer)) == Some(id);
        let (struck, plain): (Vec<_>, Vec<_>) =
            self.worded_texts(id).filter(is_own).partition(|&it| is_struck(it));
        (!struck.is_empty()).then_some(if plain.is_empty() { "struck" } else { "partly struck" })
    }

    fn worded_texts(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        let says = |text| self.is_visible(text) && self.lettering(text) >= Lettering::Digits;
        self.subtree(id).filter(move |&text| self.is_text(text) && says(text))
    }

    /// The groups of like items among its children.
    fn series_in(&self, parent: NodeId) -> Vec<Vec<NodeId>> {
        let mut groups: Vec<Vec<NodeId>> = Vec::new();
        if self.children(parent).nth(1).is_none() {
            return groups;
        }
        let is_listed = |id| {
            matches!(
                self.role_of(id),
                Role::Row | Role::ListItem | Role::Option | Role::TreeItem | Role::Article
            )
        };
        for id in self.children(parent).filter(|&id| self.is_visible(id) && !self.is_text_field(id)) {
            if self.is_text(id) {
                if self.lettering(id) == Lettering::Letters {
                    return Vec::new();
                }
                continue;
            }
            let is_box = || self.role_of(id) == Role::Generic && self.has(id, Facts::BLOCK);
            if self.subtree(id).len() > MAX_ITEM_NODES
                || !(is_listed(id) || self.takes_clicks(id) || is_box())
            {
                continue;
            }
            let fits = |first| {
                self.are_alike(first, id) || (is_listed(id) && self.role_of(first) == self.role_of(id))
            };
            match groups.iter_mut().rev().take(4).find(|group| fits(group[0])) {
                Some(group) => group.push(id),
                None => groups.push(vec![id]),
            }
        }
        groups.retain(|group| {
            group.len() >= if is_listed(group[0]) || self.is_control(group[0]) { 2 } else { 3 }
        });
        groups
    }

    /// Returns whether letters of these weights set any item apart.
    fn note_bold(&self, series: &[NodeId], weights: Signs, drawn: &mut Drawn) -> bool {
        let is_heading =
            |id| matches!(self.role_of(id), Role::Heading | Role::ColumnHeader | Role::RowHeader);
        let is_bold = |&text: &NodeId| {
            self.parent(text).is_some_and(|outer| self.has_sign(outer, weights))
                && !self.ancestors(text).take(4).any(is_heading)
        };
        // Plain boxes are records only if each has several parts.
        let is_box = self.role_of(series[0]) == Role::Generic && !self.is_control(series[0]);
        let items = series.iter().filter(|&&item| {
            self.worded_texts(item).nth(usize::from(is_box)).is_some()
                && !self.children(item).any(|cell| self.role_of(cell) == Role::ColumnHeader)
        });
        let counts: Vec<_> =
            items.map(|&item| (item, self.worded_texts(item).filter(is_bold).count())).collect();
        let least = counts.iter().map(|&(_, count)| count).min().unwrap_or_default();
        if is_box && counts.len() < series.len() {
            return false;
        }
        let known = drawn.bold.len();
        // That is only how the page draws a state that it has stated.
        let is_news = |&id: &NodeId| {
            let states = self.states(id);
            !(states.contains(&"current") || (self.role_of(id) == Role::Tab && states.contains(&"selected")))
        };
        for &(item, _) in counts.iter().filter(|&&(_, count)| count > least) {
            let bold: Vec<_> = self.worded_texts(item).filter(is_bold).collect();
            let whole = self.text(item);
            let share: usize = bold.iter().map(|&text| self.text(text).len()).sum();
            let is_more_than_emphasis = self.worded_texts(item).next() == bold.first().copied()
                || share * 4 >= whole.len()
                || bold.iter().any(|&text| whole.lines().take(16).any(|line| line == self.text(text)));
            let is_told = self.self_and_ancestors(item).take(8).any(|outer| drawn.bold.contains(&outer));
            if is_told || whole.len() > MAX_ITEM_BYTES || !is_more_than_emphasis {
                continue;
            }
            let carrier = |text| match self.has_own_line(item) {
                true => item,
                false => {
                    let mut around = self.ancestors(text).take_while(|&outer| outer != item);
                    around.find(|&outer| self.is_control(outer)).unwrap_or(text)
                }
            };
            drawn.bold.extend(bold.into_iter().map(carrier).filter(is_news));
        }
        drawn.bold.len() > known
    }

    fn has_own_line(&self, id: NodeId) -> bool {
        let cells = || self.children(id).filter(|&cell| self.role_of(cell).is(Traits::CELL));
        self.takes_clicks(id) || (self.role_of(id) == Role::Row && cells().nth(1).is_some())
    }

    fn has_stated_state(&self, id: NodeId) -> bool {
        self.states(id).iter().any(|state| STATED.contains(state))
    }

    /// The element on whose line or text a class of this one is told.
    fn class_carrier(&self, id: NodeId) -> Option<NodeId> {
        let (role, size) = (self.role_of(id), self.subtree(id).len());
        if self.has_own_line(id) {
            return Some(id);
        }
        let is_item = size <= MAX_ITEM_NODES && (role == Role::ListItem || role.is(Traits::CELL));
        if !self.node(id).holds_control {
            let around = self.ancestors(id).take(2).find(|&outer| self.takes_clicks(outer));
            return around
                .filter(|&it| self.subtree(it).len() <= MAX_WRAPPER_NODES)
                .or(is_item.then_some(id));
        }
        let mut controls = self.subtree(id).take(MAX_ITEM_NODES).filter(|&inner| self.takes_clicks(inner));
        (is_item || size <= MAX_WRAPPER_NODES)
            .then(|| controls.next())?
            .filter(|_| is_item || controls.next().is_none())
    }

    fn note_state_class(&self, id: NodeId, drawn: &mut Drawn) {
        let Some(class) = self.non_blank_attribute(id, "class") else { return };
        let Some(carrier) = self.class_carrier(id) else { return };
        // A field's classes follow its focus.
        if self.is_text_field(carrier) || self.node(carrier).control == Some(ControlKind::Surface) {
            return;
        }
        let is_named_so =
            |state| words(self.text(carrier)).next().is_some_and(|it| it.eq_ignore_ascii_case(state));
        let is_said = |state: &'static str| match state {
            "disabled" => self.states(carrier).contains(&"disabled"),
            "active" | "selected" | "checked" | "pressed" | "current" | "on" => {
                self.has_stated_state(carrier)
            }
            // As in `<button class="done">Done</button>`.
            _ if is_named_so(state) => true,
            _ => self.checked(carrier) == Some(true) || self.attribute(carrier, "aria-sort").is_some(),
        };
        for state in states_in(class).filter(|&state| !is_said(state)) {
            let note = drawn.classes.entry(carrier).or_default();
            if !note.split(' ').any(|known| known == state) {
                note.extend([if note.is_empty() { "" } else { " " }, state]);
            }
        }
    }

    /// Among controls that are dressed in only two ways, those that have something more, or are the fewer.
    fn note_odd_class(&self, series: &[NodeId], drawn: &mut Drawn) {
        let is_toggle = |&id: &NodeId| {
            matches!(self.shown_role(id), "button" | "clickable") && !self.node(id).holds_control
        };
        if !series.iter().all(is_toggle) {
            return;
        }
        let mut kinds: BTreeMap<&str, Vec<NodeId>> = BTreeMap::new();
        for &id in series {
            kinds.entry(self.attribute(id, "class").unwrap_or_default().trim()).or_default().push(id);
        }
        let kinds = Vec::from_iter(kinds);
        let is_told = |&id: &NodeId| {
            self.has_stated_state(id)
                || self.attribute(id, "class").is_some_and(|class| states_in(class).next().is_some())
        };
        let [one, other] = &kinds[..] else { return };
        for ((class, odd), (usual, rest)) in [(one, other), (other, one)] {
            let adds = extra_class(usual, class).is_none();
            let alternates = odd.len() > 1
                && series
                    .windows(2)
                    .all(|it| odd.binary_search(&it[0]).is_ok() != odd.binary_search(&it[1]).is_ok());
            // An icon's class is its name.
            let is_icon = self.text(odd[0]).is_empty() && !adds;
            if let Some(extra) = extra_class(class, usual)
                && (adds || odd.len() < rest.len())
                && series.len() >= 3
                && !(alternates || is_icon || series.iter().any(is_told))
            {
                drawn.classes.extend(odd.iter().map(|&id| (id, excerpt(extra, MAX_NOTE_CHARS))));
            }
        }
    }

    fn is_marker(&self, id: NodeId) -> bool {
        let rect = self.node(id).rect;
        self.role_of(id) == Role::Generic
            && self
                .non_blank_attribute(id, "title")
                .is_some_and(|title| title.chars().nth(MAX_TITLE_CHARS).is_none())
            && rect.width.max(rect.height) <= MAX_MARKER_SIDE
            && !(self.is_control(id) || self.node(id).holds_control || self.has_aria_name(id))
            && !self.text(id).contains(char::is_alphanumeric)
    }

    fn note_marker(&self, id: NodeId, drawn: &mut Drawn) {
        if self.is_marker(id) {
            drawn.markers.entry(id).or_insert(true);
        }
    }

    /// What each of several items has tells none apart.
    fn note_common_markers(&self, series: &[NodeId], drawn: &mut Drawn) {
        let markers = |item| self.subtree(item).filter(|&id| self.is_marker(id) && self.is_visible(id));
        for first in markers(series[0]).take(4).filter(|_| series.len() >= 3) {
            let is_same = |&id: &NodeId| self.attribute(id, "title") == self.attribute(first, "title");
            let all: Option<Vec<_>> = series.iter().map(|&item| markers(item).find(is_same)).collect();
            drawn.markers.extend(all.into_iter().flatten().map(|id| (id, false)));
        }
    }
}
