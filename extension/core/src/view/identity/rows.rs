//! The row, list item or card that a control belongs to, as the texts in it.

use std::rc::Rc;

use foldhash::{HashMap, HashMapExt};
use lendtab_protocol::text::shorten;

use super::counters::{marked, steady, unmarked};
use super::{PRINTED_CHARS, Reading};
use crate::view::text::tidy::{excerpt, tidy};
use crate::view::tree::label::Label;
use crate::view::tree::page::{NodeId, Page, WalkEvent};
use crate::view::tree::role::{Role, Traits};

const MAX_LEVELS: usize = 12;
/// A larger box is a part of the page, and no record.
const MAX_CARD_NODES: usize = 120;
/// How much of a row is read.
const MAX_PIECES: usize = 40;
const MAX_PIECE_CHARS: usize = 200;

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Row {
    /// In the capture that it was read from.
    pub node: NodeId,
    pub pieces: Vec<String>,
    /// Some of its text is not that of a twin, and so may tell it from the next row.
    is_telling: bool,
}

impl Row {
    fn of_text(node: NodeId, text: &str) -> Rc<Self> {
        Rc::new(Self { node, pieces: vec![tidy(text)], is_telling: true })
    }

    /// A row may gain a text or lose one. With one text in place of another, it shows something else.
    pub fn goes_on_as(&self, other: &Self, reading: Reading) -> bool {
        let read = |row: &Self| -> Vec<String> {
            match reading {
                Reading::Exact => row.pieces.clone(),
                Reading::WithoutCounters => {
                    row.pieces.iter().map(|it| steady(it)).filter(|it| !it.is_empty()).collect()
                }
            }
        };
        let is_within = |few: &[String], many: &[String]| {
            let mut rest = many.iter();
            few.iter().all(|piece| rest.any(|it| it == piece))
        };
        self.pieces == other.pieces || {
            let (old, new) = (read(self), read(other));
            is_within(&old, &new) || is_within(&new, &old)
        }
    }

    /// Its first words that are in no other row.
    pub fn key(&self, uses: &HashMap<&String, usize>) -> Option<&String> {
        self.pieces.iter().find(|&piece| has_letters(piece) && uses.get(piece) == Some(&1))
    }

    /// Its texts, or if they are long, its first one and those that `other` lacks.
    pub fn summary_against(&self, other: &Self) -> String {
        let is_short = self.pieces.iter().map(|piece| piece.len() + 3).sum::<usize>() <= PRINTED_CHARS;
        let told = self.pieces.iter().enumerate();
        let told = told.filter(|&(index, piece)| is_short || index == 0 || !other.pieces.contains(piece));
        let told: Vec<_> = told.map(|(_, piece)| shorten(&unmarked(piece), PRINTED_CHARS / 2)).collect();
        shorten(&told.join(" | "), 2 * PRINTED_CHARS)
    }
}

fn has_letters(text: &str) -> bool {
    text.contains(char::is_alphabetic)
}

/// Finds the rows of one page, reading each once.
pub(super) struct Rows<'a> {
    page: &'a Page,
    /// For each control that has twins, the one before it and the one after.
    twins: HashMap<NodeId, [Option<NodeId>; 2]>,
    /// By the row, and by whether the values of its fields count.
    read: HashMap<(NodeId, bool), Rc<Row>>,
}

impl<'a> Rows<'a> {
    pub fn new(page: &'a Page) -> Self {
        let (mut latest, mut twins) = (HashMap::new(), HashMap::<_, [_; 2]>::new());
        for (id, label) in page.control_labels() {
            let caption = if label.name.is_empty() { &label.hint } else { &label.name };
            if let Some(previous) = latest.insert((label.role, caption), *id) {
                twins.entry(previous).or_default()[1] = Some(*id);
                twins.entry(*id).or_default()[0] = Some(previous);
            }
        }
        Self { page, twins, read: HashMap::new() }
    }

    /// The row of an element that is not told from the rest by its name, and how many levels up it is.
    pub fn of(&mut self, id: NodeId, label: &Label) -> Option<(Rc<Row>, usize)> {
        let (page, twins) = (self.page, self.twins.get(&id).copied());
        let around = || page.self_and_ancestors(id).take(MAX_LEVELS).enumerate();
        let is_small = |outer| page.subtree(outer).len() <= MAX_CARD_NODES;
        let items = around().filter(|&(_, outer)| match page.role_of(outer) {
            Role::Row => true,
            Role::ListItem => is_small(outer) || twins.is_some(),
            Role::Article => twins.is_some(),
            _ => false,
        });
        let card = twins.and_then(|twins| {
            let is_own = |outer| !twins.iter().flatten().any(|&twin| page.contains(outer, twin));
            around().take_while(|&(_, outer)| is_own(outer) && is_small(outer)).last()
        });
        let mut rows = items.chain(card).map(|(levels, outer)| (self.read(outer, id), levels));
        match rows.find(|(row, _)| row.is_telling) {
            Some((row, levels)) => {
                let lead = row.pieces.iter().find(|piece| has_letters(piece)).map(|it| unmarked(it));
                let says_lead = lead.is_some_and(|lead| {
                    label.name.contains(&lead) && (label.name != lead || page.role_of(id) != Role::Button)
                });
                (twins.is_some() || !says_lead).then_some((row, levels))
            }
            None if !label.context.is_empty() => {
                Some((Row::of_text(id, label.context.rsplit(" > ").next()?), 1))
            }
            None if label.name.is_empty() && page.role_of(id).is(Traits::CHECKABLE) => {
                Some((Row::of_text(id, page.text_beside(id)?), 1))
            }
            None => None,
        }
    }

    /// `outer` as the row of `control`. To a text field, values are what it is there to change.
    pub fn read(&mut self, outer: NodeId, control: NodeId) -> Rc<Row> {
        let key = (outer, !self.page.is_text_field(control));
        if !self.read.contains_key(&key) {
            self.read.insert(key, Rc::new(self.gather(outer, key.1)));
        }
        self.read[&key].clone()
    }

    fn gather(&self, outer: NodeId, with_values: bool) -> Row {
        let page = self.page;
        let mut row = Row { node: outer, pieces: Vec::new(), is_telling: false };
        let (mut walk, mut in_phrase, mut twin_until) = (page.walk(outer), false, 0);
        while let Some(step) = walk.next().filter(|_| row.pieces.len() < MAX_PIECES) {
            let (WalkEvent::Enter(id) | WalkEvent::Leave(id)) = step;
            in_phrase &= !page.breaks_line(id) && !page.is_control(id);
            if matches!(step, WalkEvent::Leave(_)) || !page.is_visible(id) {
                continue;
            }
            // Fields are alike from row to row, but their values are not.
            if self.twins.contains_key(&id) && !page.is_text_field(id) && page.role_of(id) != Role::Row {
                twin_until = twin_until.max(page.node(id).end);
            }
            let text = match page.role_of(id) {
                _ if page.is_text(id) => Some(excerpt(page.text(id), MAX_PIECE_CHARS)),
                _ if page.is_text_field(id) => {
                    walk.skip_children();
                    page.value(id).filter(|_| with_values).map(|it| excerpt(&it, MAX_PIECE_CHARS))
                }
                _ if id == outer => page.non_blank_attribute(id, "aria-label").map(tidy),
                _ if page.shows_counter(id) => {
                    walk.skip_children();
                    Some(marked(&excerpt(page.text(id), MAX_PIECE_CHARS)))
                }
                Role::Img => page.non_blank_attribute(id, "alt").map(tidy),
                role if stands_apart(role) => {
                    walk.skip_children();
                    None
                }
                _ => None,
            };
            let Some(text) = text.filter(|text| !text.is_empty()) else { continue };
            row.is_telling |= id.0 >= twin_until && text.contains(char::is_alphanumeric);
            // A number means what the words beside it say.
            match row.pieces.last_mut() {
                Some(last) if in_phrase && !(has_letters(last) && has_letters(&text)) => {
                    let is_tight = last.ends_with(['(', '[']) || text.starts_with([')', ']', '%']);
                    last.extend([if is_tight { "" } else { " " }, &text]);
                }
                _ => row.pieces.push(text),
            }
            in_phrase = !page.is_text_field(id);
        }
        row
    }
}

/// Whether what is inside is another record, a choice, or a passing message.
fn stands_apart(role: Role) -> bool {
    use Role::*;
    role.is_dialog()
        || role.is(Traits::RANGE)
        || matches!(role, Row | Article | Combobox | Listbox | Menu | Tooltip | Alert | Status)
}
