//! Choosing from an ARIA list as a person would: open it, narrow it by typing if need be, and click the option.

#[cfg(test)]
mod tests;

use lendtab_protocol::text::quote;
use lendtab_protocol::{Error, Reason, RefId, Result};

use super::choose::{self, Wanted};
use super::control::{Choice, Control};
use crate::view::{NodeId, Page};
use crate::widgets::chips;
use crate::widgets::lists::{self, Earlier};

/// How often a list is scrolled in search of an option.
const MAX_SCROLLS: usize = 100;
/// A list with more than this left to draw is not scrolled through once typing has found nothing.
const FEW_UNDRAWN: usize = 100;

/// What to do next. The page is captured again after each move but the last.
#[derive(Debug, PartialEq)]
pub enum Move {
    ClickOwner,
    PressArrowDown,
    TypeWanted,
    /// Puts back what the box held.
    Untype,
    /// Scrolls to an option at the edge of those that are drawn.
    Reveal(NodeId),
    /// Puts back what the box held, and then fails.
    Restore(Error),
    /// [`Combobox::check_chosen`] then says whether it took.
    ClickOption(NodeId, Choice),
    /// It is chosen already, and a click would undo that.
    Keep(Choice),
}

#[derive(Debug)]
enum Stage {
    Closed,
    Open,
    Nudged,
    /// With why the option was not found before typing.
    Narrowed(Error),
    /// With the option that was scrolled to last.
    Scrolled {
        is_down: bool,
        edge: Choice,
        times: usize,
    },
}

/// What a list offers at one moment.
#[derive(Default)]
struct Offer {
    options: Vec<(NodeId, Choice)>,
    /// How many more it has room for, above and below.
    undrawn: [usize; 2],
    takes_several: bool,
}

pub struct Combobox<'a> {
    owner: RefId,
    description: &'a str,
    wanted: Wanted<'a>,
    is_listbox: bool,
    /// A click on a chosen option would clear it.
    toggles: bool,
    takes_typing: bool,
    /// What is wanted was drawn in the owner's box from the start.
    was_in_box: bool,
    /// It was there as a chip.
    had_chip: bool,
    earlier: Earlier,
    /// The options that have been on offer, and the refs of those that were last.
    met: Vec<Choice>,
    last_offered: Vec<RefId>,
    /// As in [`Offer`], when the list opened.
    undrawn: [usize; 2],
    stage: Stage,
}

pub fn takes_one(description: &str) -> Error {
    Error::new(Reason::SingleSelectValueCount, format!("{description} takes one value"))
}

impl<'a> Combobox<'a> {
    /// `several` says that `wanted` is one of several values.
    pub fn new(
        page: &Page,
        (node, description): (NodeId, &'a str),
        control: &Control,
        wanted: Wanted<'a>,
        several: bool,
    ) -> Result<Self> {
        let (role, is) = (page.role(node), |name| page.attribute(node, name) == Some("true"));
        let is_listbox = role == "listbox";
        if !lists::has_list(page, node) {
            return Err(Error::new(Reason::TargetNotSelect, format!("{description} has no options")));
        } else if several && is_listbox && !is("aria-multiselectable") {
            return Err(takes_one(description));
        }
        let is_open = is_listbox
            || page.is_in_state(node, "expanded")
            || (role == "menu"
                && page.attribute(node, "aria-expanded").is_none()
                && page.attribute(node, "aria-haspopup").is_none());
        Ok(Self {
            owner: page.ref_of(node).unwrap_or_default(),
            description,
            wanted,
            is_listbox,
            toggles: several || is_listbox,
            takes_typing: control.kind().takes_text() && !control.read_only,
            was_in_box: !is_open && chips::is_in_box(page, node, wanted.text()),
            had_chip: role == "combobox" && chips::has_chip(page, node, wanted.text()),
            earlier: (!is_open).then(|| lists::shown_refs(page)),
            met: Vec::new(),
            last_offered: Vec::new(),
            undrawn: [0, 0],
            stage: if is_open { Stage::Open } else { Stage::Closed },
        })
    }

    /// Goes on with the element that the page has drawn in its owner's place.
    pub fn follow(&mut self, owner: RefId) {
        self.owner = owner;
    }

    fn options(&self, page: &Page) -> Vec<(NodeId, Choice)> {
        let nodes = lists::offered(page, self.owner, &self.earlier);
        nodes.into_iter().map(|node| (node, choose::choice_at(page, node))).collect()
    }

    /// The options that are on offer.
    pub fn choices(&self, page: &Page) -> Vec<Choice> {
        self.options(page).into_iter().map(|(_, choice)| choice).collect()
    }

    pub fn next(&mut self, page: &Page) -> Result<Move> {
        if matches!(self.stage, Stage::Closed) {
            return self.next_among(Offer::default());
        }
        let options = self.options(page);
        let nodes: Vec<_> = options.iter().map(|&(node, _)| node).collect();
        self.last_offered = nodes.iter().filter_map(|&node| page.ref_of(node)).collect();
        let takes_several = nodes.first().is_some_and(|&node| lists::takes_several(page, node));
        self.next_among(Offer { options, undrawn: lists::undrawn(page, &nodes), takes_several })
    }

    fn next_among(&mut self, offer: Offer) -> Result<Move> {
        let (nodes, mut choices): (Vec<_>, Vec<_>) = offer.options.into_iter().unzip();
        let toggles = self.toggles || offer.takes_several || self.was_in_box;
        if matches!(self.stage, Stage::Open | Stage::Nudged) {
            self.undrawn = offer.undrawn;
        }
        let next;
        (next, self.stage) = match (&self.stage, choose::find(&choices, self.wanted)) {
            (Stage::Closed, _) => (Move::ClickOwner, Stage::Open),
            (Stage::Open, _) if choices.is_empty() => (Move::PressArrowDown, Stage::Nudged),
            (_, Ok(at)) if (choices[at].selected && toggles) || self.had_chip => {
                return Ok(Move::Keep(choices.remove(at)));
            }
            (_, Ok(at)) => return Ok(Move::ClickOption(nodes[at], choices.remove(at))),
            // Some lists leave out what has been chosen.
            (_, Err(miss)) if miss.reason == Reason::OptionNotFound && self.had_chip => {
                let label = self.wanted.text().to_owned();
                return Ok(Move::Keep(Choice {
                    value: label.clone(),
                    label,
                    selected: true,
                    ..Default::default()
                }));
            }
            (Stage::Narrowed(_), Err(miss)) if miss.reason == Reason::AmbiguousOption => {
                return Ok(Move::Restore(miss));
            }
            // Some narrow by a value that a person does not see.
            (Stage::Narrowed(_), Err(_)) if (1..=FEW_UNDRAWN).contains(&self.undrawn.iter().sum()) => {
                self.takes_typing = false;
                (Move::Untype, Stage::Open)
            }
            (Stage::Narrowed(miss), Err(_)) => return Ok(Move::Restore(self.with_gap(miss.clone()))),
            (_, Err(miss)) if self.takes_typing && miss.reason != Reason::AmbiguousOption => {
                (Move::TypeWanted, Stage::Narrowed(miss))
            }
            (_, Err(miss)) if miss.reason == Reason::OptionNotFound && self.undrawn != [0, 0] => {
                return self.scroll(&nodes, choices, miss);
            }
            (_, Err(miss)) => return Err(miss),
        };
        Ok(next)
    }

    /// Goes down a list that draws only some of its options, and then up.
    fn scroll(&mut self, nodes: &[NodeId], choices: Vec<Choice>, miss: Error) -> Result<Move> {
        let (Some(first), Some(last)) = (choices.first(), choices.last()) else { return Err(miss) };
        self.met.extend(choices.iter().filter(|it| !self.met.contains(it)).cloned().collect::<Vec<_>>());
        let (is_down, times) = match &self.stage {
            Stage::Scrolled { times: MAX_SCROLLS, .. } => return Err(self.with_gap(miss)),
            Stage::Scrolled { is_down, edge, .. }
                if if *is_down { edge == last && self.undrawn[0] == 0 } else { edge == first } =>
            {
                return Err(choose::find(&self.met, self.wanted).err().unwrap_or(miss));
            }
            Stage::Scrolled { is_down, edge, times } => (*is_down && edge != last, times + 1),
            _ => (true, 0),
        };
        let at = if is_down { nodes.len() - 1 } else { 0 };
        self.stage = Stage::Scrolled { is_down, edge: choices[at].clone(), times };
        Ok(Move::Reveal(nodes[at]))
    }

    fn with_gap(&self, mut miss: Error) -> Error {
        if miss.reason == Reason::OptionNotFound && self.undrawn != [0, 0] {
            miss.message += ", and more that the list draws only as it scrolls";
        }
        miss
    }

    /// Whether its list shows, and is not one that always does.
    pub fn is_left_open(&self, page: &Page) -> bool {
        let Some(owner) = page.node_of(self.owner).filter(|_| !self.is_listbox) else { return false };
        let offered = self.last_offered.iter().filter_map(|&it| page.node_of(it));
        let mut shown = offered
            .chain(
                lists::offered(page, self.owner, &self.earlier)
                    .into_iter()
                    .filter(|&it| lists::is_option(page, it)),
            )
            .filter(|&it| page.is_seen(it));
        match self.earlier {
            _ if page.is_in_state(owner, "collapsed") => false,
            Some(_) => page.is_in_state(owner, "expanded") || shown.next().is_some(),
            None => shown.any(|option| lists::floats(page, option, owner)),
        }
    }

    /// Fails if the clicked option is still on offer and not chosen. Gives a doubt if the choice shows nowhere.
    pub fn check_chosen(&self, page: &Page, option: RefId, choice: &Choice) -> Result<Option<String>> {
        let label = quote(&choice.label);
        let is_it =
            |it: &Choice| (&it.label, &it.value, &it.group) == (&choice.label, &choice.value, &choice.group);
        let redrawn = || self.options(page).into_iter().find(|(_, it)| is_it(it));
        let itself = page.node_of(option).filter(|&node| is_it(&choose::choice_at(page, node)));
        let is_in_box =
            || page.node_of(self.owner).is_some_and(|it| chips::is_in_box(page, it, &choice.label));
        match itself.or_else(|| Some(redrawn()?.0)).filter(|&node| page.is_seen(node)) {
            Some(node) if choose::choice_at(page, node).selected || self.shows(page, &choice.label, 0) => {
                Ok(None)
            }
            Some(node) if !lists::is_option(page, node) => {
                Ok(Some(format!("{label} is not marked as chosen")))
            }
            Some(_) if !self.is_listbox && is_in_box() => Ok(None),
            Some(_) => Err(Error::new(Reason::StateUnchanged, format!("{label} was clicked but not chosen"))),
            // A choice may be drawn beside the box, as a chip.
            None if choice.selected || self.shows(page, &choice.label, 2) || is_in_box() => Ok(None),
            None if self.was_in_box => Err(Error::new(
                Reason::StateUnchanged,
                format!("{label} was chosen, and the click cleared it"),
            )),
            None => Ok(Some(format!("{} does not show {label}", self.description))),
        }
    }

    /// Whether the list marks this choice as made.
    pub fn is_marked(&self, page: &Page, choice: &Choice) -> bool {
        self.choices(page).iter().any(|it| it.selected && it.label == choice.label)
    }

    /// Whether the owner, or the text of what lies up to `levels` round it, shows a label.
    fn shows(&self, page: &Page, label: &str, levels: usize) -> bool {
        let owner = page.node_of(self.owner).filter(|_| !self.is_listbox);
        let mut around = std::iter::successors(owner, |&node| page.parent(node)).skip(1).take(levels);
        owner.is_some_and(|node| has_words(&page.describe(node), label))
            || around.any(|node| has_words(&page.text(node).replace('\n', " "), label))
    }
}

/// "Bed 25" does not show "Bed 2".
fn has_words(text: &str, label: &str) -> bool {
    let runs_on = |end: Option<char>, next: Option<char>| {
        end.zip(next).is_some_and(|(a, b)| {
            (a.is_ascii_digit() && b.is_ascii_digit()) || (a.is_lowercase() && b.is_lowercase())
        })
    };
    text.match_indices(label).any(|(at, _)| {
        !runs_on(text[..at].chars().next_back(), label.chars().next())
            && !runs_on(label.chars().next_back(), text[at + label.len()..].chars().next())
    })
}
