//! Whether two controls that look alike stand in the same surroundings, and so are about the same thing.

use std::collections::HashMap;

use lendtab_protocol::RefId;

use super::counters::steady;
use crate::view::tree::page::{NodeId, Page, WalkEvent};
use crate::view::tree::role::{Role, Traits};

/// A longer text has to be exactly the same, counters included.
const MAX_STEADY_BYTES: usize = 2000;
/// A box round a heading with more in it is a part of the page, and heads nothing outside itself.
const MAX_HEADER_NODES: usize = 24;
/// Fewer controls are the buttons of a step or a record, whatever their box is called.
const MIN_BAR_CONTROLS: usize = 3;
const MIN_MENU_LINES: usize = 4;

pub(super) enum Likeness {
    Different,
    Same,
    /// Nothing has changed inside this box, but that says too little unless the page has merely refilled it.
    SameWithin(NodeId),
}

/// An element of the earlier page, and the one in its place in the later.
type Pair = [NodeId; 2];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Question {
    HasSameText,
    ReadsTheSame,
    IsSameMenu,
    HasSameCaptions,
    IsBar,
    StandsAlone,
    HasSameLead,
}

pub(super) struct Comparison<'a> {
    pages: [&'a Page; 2],
    /// For each page, the boxes that have a heading, with that heading. Sorted.
    headings: [Vec<(NodeId, NodeId)>; 2],
    /// The field that the agent is writing in, whose value may differ.
    written: Option<RefId>,
    /// Many twins share each box.
    answers: HashMap<(Question, Pair), bool>,
}

impl<'a> Comparison<'a> {
    pub fn new(before: &'a Page, now: &'a Page, written: Option<RefId>) -> Self {
        let pages = [before, now];
        Self { pages, headings: pages.map(Page::headed_boxes), written, answers: HashMap::new() }
    }

    /// `old` and `new` are equally deep in their frames, and `row` is that of `new`.
    pub fn judge(&mut self, old: NodeId, new: NodeId, row: Option<NodeId>) -> Likeness {
        let [before, now] = self.pages;
        let mut way: Vec<Pair> = before.way_out(old).zip(now.way_out(new)).map(Into::into).collect();
        let mut dialogs = way.iter().filter(|[_, outer]| now.role_of(*outer).is_dialog());
        if dialogs.any(|&pair| !self.ask(Question::HasSameText, pair)) {
            return Likeness::Different;
        }
        if now.leads_elsewhere(new) {
            return Likeness::Same;
        }
        // The site's own bars are the same under any heading.
        let bar = way.iter().position(|&pair| self.ask(Question::IsBar, pair));
        way.truncate(bar.map_or(way.len(), |at| at + 1));
        if !way.windows(2).all(|step| self.has_same_heading(step[0], step[1])) {
            return Likeness::Different;
        }
        let is_navigation = |at: usize| now.role_of(way[at][1]) == Role::Navigation;
        if bar.is_some_and(|at| is_navigation(at) && self.ask(Question::HasSameCaptions, way[at])) {
            return Likeness::Same;
        }

        let outer = way.iter().skip(1).take_while(|&&pair| self.ask(Question::ReadsTheSame, pair));
        let same = &way[..=outer.count()];
        let widest = same[same.len() - 1];
        let is_same = bar.is_some_and(|at| at < same.len())
            || same[1..].iter().any(|&pair| Some(pair[1]) == row || self.ask(Question::StandsAlone, pair))
            || same.iter().any(|pair| now.is_own_record(pair[1]))
            || way.get(same.len()).is_some_and(|&pair| self.ask(Question::IsSameMenu, pair))
            || (same.len() > 1 && self.ask(Question::HasSameLead, widest));
        match widest[1] {
            _ if is_same => Likeness::Same,
            outer if outer == new => Likeness::Different,
            outer => Likeness::SameWithin(outer),
        }
    }

    fn ask(&mut self, question: Question, pair: Pair) -> bool {
        if let Some(&answer) = self.answers.get(&(question, pair)) {
            return answer;
        }
        let ([before, now], [old, new]) = (self.pages, pair);
        let answer = match question {
            Question::ReadsTheSame => is_same(before.text(old), now.text(new)) && self.has_same_values(pair),
            Question::HasSameText => before.text(old) == now.text(new),
            Question::IsSameMenu => {
                let is_record = matches!(now.role_of(new), Role::Row | Role::ListItem | Role::Article);
                !is_record
                    && self.ask(Question::StandsAlone, pair)
                    && self.ask(Question::HasSameCaptions, pair)
                    && self.has_same_values(pair)
                    && self.has_same_entries(pair)
            }
            Question::HasSameCaptions => before.captions(old).eq(now.captions(new)),
            Question::IsBar => now.is_bar(new),
            Question::StandsAlone => now.stands_alone(new),
            // A form or a panel with words of its own is about those, and about what is said just before it.
            Question::HasSameLead => {
                (now.captions(new).next().is_some() || now.subtree(new).any(|id| now.is_text_field(id)))
                    && is_same(before.lead(old), now.lead(new))
            }
        };
        self.answers.insert((question, pair), answer);
        answer
    }

    fn has_same_values(&self, [old, new]: Pair) -> bool {
        let [before, now] = self.pages;
        let is_written = |id| self.written.is_some() && before.ref_of(id) == self.written;
        let mut fields = before.fields(old).zip(now.fields(new));
        fields.all(|(one, other)| is_written(one) || before.value(one) == now.value(other))
    }

    /// A menu may gain entries or lose some, and their badges may change. It may not trade one for another.
    fn has_same_entries(&self, pair: Pair) -> bool {
        let mut lists = [0, 1].map(|side| self.pages[side].entries(pair[side]));
        lists.sort_by_key(Vec::len);
        let mut many = lists[1].iter();
        lists[0].iter().all(|entry| many.any(|it| it == entry))
    }

    /// Whether the last heading before `inner` in `outer` is the same in both pages.
    fn has_same_heading(&mut self, inner: Pair, outer: Pair) -> bool {
        let found = [0, 1].map(|side| {
            let headings = &self.headings[side];
            let earlier = &headings[..headings.partition_point(|&it| it < (outer[side], inner[side]))];
            earlier.last().filter(|it| it.0 == outer[side]).map(|it| it.1)
        });
        match found {
            [Some(old), Some(new)] => self.ask(Question::ReadsTheSame, [old, new]),
            [old, new] => old.is_none() && new.is_none(),
        }
    }
}

fn is_same(old: &str, new: &str) -> bool {
    let is_same_line = |(old, new)| old == new || steady(old) == steady(new);
    old == new
        || (old.len().max(new.len()) <= MAX_STEADY_BYTES
            && old.lines().count() == new.lines().count()
            && old.lines().zip(new.lines()).all(is_same_line))
}

impl Page {
    /// The element and those round it, as far as the root of its frame.
    pub(super) fn way_out(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        self.self_and_ancestors(id).take_while(move |&it| self.node(it).document == self.node(id).document)
    }

    fn headed_boxes(&self) -> Vec<(NodeId, NodeId)> {
        let is_header = |&id: &NodeId| {
            matches!(self.role_of(id), Role::Heading | Role::Generic | Role::Banner)
                && self.subtree(id).len() <= MAX_HEADER_NODES
        };
        let mut boxes = Vec::new();
        for heading in self.nodes().filter(|&id| self.role_of(id) == Role::Heading && self.is_visible(id)) {
            let headers = [heading].into_iter().chain(self.ancestors(heading).take(2).take_while(is_header));
            boxes.extend(headers.filter_map(|header| Some((self.parent(header)?, heading))));
        }
        boxes.sort_unstable();
        boxes
    }

    /// Whether it is a link whose address says what it does.
    fn leads_elsewhere(&self, id: NodeId) -> bool {
        let Some(target) = self.link_target(id).filter(|to| to.starts_with("http")) else { return false };
        let (address, fragment) = target.split_once('#').unwrap_or((target, ""));
        Some(address) != self.document_of(id).url.split('#').next() || fragment.contains('/')
    }

    fn is_bar(&self, id: NodeId) -> bool {
        matches!(self.role_of(id), Role::Navigation | Role::Banner | Role::ContentInfo)
            && self.subtree(id).filter(|&inner| self.is_control(inner)).nth(MIN_BAR_CONTROLS - 1).is_some()
    }

    /// Whether it is a record or a sidebar, which says for itself what its controls are about.
    fn stands_alone(&self, id: NodeId) -> bool {
        let is_in_content = |outer| matches!(self.role_of(outer), Role::Main | Role::Article | Role::Form);
        match self.role_of(id) {
            Role::Row | Role::ListItem | Role::Article => self.captions(id).next().is_some(),
            Role::TabList | Role::Tree | Role::MenuBar => true,
            role if role.is_dialog() => true,
            _ if self.ancestors(id).any(is_in_content) => false,
            Role::Complementary => true,
            _ => {
                let mut tops: Vec<_> = self.subtree(id).filter(|&it| self.is_control(it)).take(32).collect();
                tops.dedup_by(|next, last| self.node(*next).rect.y < self.node(*last).rect.bottom());
                tops.len() >= MIN_MENU_LINES && self.fields(id).next().is_none()
            }
        }
    }

    /// Whether a control is a whole row, as a mail in a list is.
    fn is_own_record(&self, id: NodeId) -> bool {
        matches!(self.label(id).role, "row" | "clickable" | "draggable" | "link")
            && self.text(id).contains('\n')
    }

    /// The texts in a box that belong to none of its controls.
    fn captions(&self, root: NodeId) -> impl Iterator<Item = &str> {
        let mut walk = self.walk(root);
        std::iter::from_fn(move || {
            loop {
                let WalkEvent::Enter(id) = walk.next()? else { continue };
                if id != root && (self.takes_clicks(id) || self.tag(id) == "label") {
                    walk.skip_children();
                } else if self.is_text(id) && self.text(id).contains(char::is_alphanumeric) {
                    return Some(self.text(id));
                }
            }
        })
    }

    /// The words of the controls in a box, without numbers that stand in elements of their own.
    fn entries(&self, root: NodeId) -> Vec<String> {
        let words = |control| {
            let is_badge =
                |text| self.parent(text).is_some_and(|it| it != control && self.is_bare_number(it));
            let texts = self.subtree(control).filter(|&id| self.is_text(id) && !is_badge(id));
            texts.map(|id| self.text(id)).collect()
        };
        self.subtree(root).filter(|&id| self.takes_clicks(id)).map(words).collect()
    }

    fn fields(&self, root: NodeId) -> impl Iterator<Item = NodeId> {
        let has_value = |id| self.is_text_field(id) || self.role_of(id).is(Traits::RANGE);
        self.subtree(root).filter(move |&id| self.is_control(id) && has_value(id))
    }

    /// The text before an element, in the nearest box that has any.
    fn lead(&self, id: NodeId) -> &str {
        let page_text = self.page_text();
        let before = |outer| page_text.text[page_text.span(outer).start..page_text.span(id).start].trim();
        self.way_out(id).map(before).find(|text| !text.is_empty()).unwrap_or_default()
    }
}
