//! Choosing from an ARIA list as a person would: open it, narrow it by typing if need be, and click the option.

use lendtab_protocol::text::quote;
use lendtab_protocol::{Error, Reason, RefId, Result};

use super::choose::{self, Wanted, options_of, visible_options};
use super::control::{Choice, Control};
use crate::view::{NodeId, Page};

/// What to do next. The page is captured again after each move but the last.
#[derive(Debug, PartialEq)]
pub enum Move {
    ClickOwner,
    PressArrowDown,
    TypeWanted,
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
}

pub struct Combobox<'a> {
    owner: RefId,
    description: &'a str,
    wanted: Wanted<'a>,
    is_listbox: bool,
    /// A click on a chosen option would clear it.
    toggles: bool,
    takes_typing: bool,
    /// The options that showed before it was opened.
    unrelated: Vec<RefId>,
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
        if role != "combobox" && !is_listbox && page.attribute(node, "aria-haspopup").is_none() {
            return Err(Error::new(Reason::TargetNotSelect, format!("{description} has no options")));
        } else if several && is_listbox && !is("aria-multiselectable") {
            return Err(takes_one(description));
        }
        let is_open = is_listbox || is("aria-expanded");
        Ok(Self {
            owner: page.ref_of(node).unwrap_or_default(),
            description,
            wanted,
            is_listbox,
            toggles: several || is_listbox,
            takes_typing: control.kind().takes_text() && !control.read_only,
            unrelated: visible_options(page).filter(|_| !is_open).filter_map(|it| page.ref_of(it)).collect(),
            stage: if is_open { Stage::Open } else { Stage::Closed },
        })
    }

    /// Goes on with the element that the page has drawn in its owner's place.
    pub fn follow(&mut self, owner: RefId) {
        self.owner = owner;
    }

    /// The options that are on offer.
    pub fn choices(&self, page: &Page) -> Vec<Choice> {
        options_of(page, self.owner, &self.unrelated).into_iter().map(|(_, choice)| choice).collect()
    }

    pub fn next(&mut self, page: &Page) -> Result<Move> {
        self.next_among(options_of(page, self.owner, &self.unrelated))
    }

    fn next_among(&mut self, options: Vec<(NodeId, Choice)>) -> Result<Move> {
        let (nodes, mut choices): (Vec<_>, Vec<_>) = options.into_iter().unzip();
        let next;
        (next, self.stage) = match (&self.stage, choose::find(&choices, self.wanted)) {
            (Stage::Closed, _) => (Move::ClickOwner, Stage::Open),
            (Stage::Open, _) if choices.is_empty() => (Move::PressArrowDown, Stage::Nudged),
            (_, Ok(at)) if choices[at].selected && self.toggles => return Ok(Move::Keep(choices.remove(at))),
            (_, Ok(at)) => return Ok(Move::ClickOption(nodes[at], choices.remove(at))),
            (Stage::Narrowed(_), Err(miss)) if miss.reason == Reason::AmbiguousOption => {
                return Ok(Move::Restore(miss));
            }
            (Stage::Narrowed(miss), Err(_)) => return Ok(Move::Restore(miss.clone())),
            (_, Err(miss)) if self.takes_typing && miss.reason != Reason::AmbiguousOption => {
                (Move::TypeWanted, Stage::Narrowed(miss))
            }
            (_, Err(miss)) => return Err(miss),
        };
        Ok(next)
    }

    /// Fails if the clicked option is still on offer and not chosen. Gives a doubt if the choice shows nowhere.
    pub fn check_chosen(&self, page: &Page, option: RefId, choice: &Choice) -> Result<Option<String>> {
        let label = quote(&choice.label);
        let is_it =
            |it: &Choice| (&it.label, &it.value, &it.group) == (&choice.label, &choice.value, &choice.group);
        let redrawn = || options_of(page, self.owner, &self.unrelated).into_iter().find(|(_, it)| is_it(it));
        let itself = page.node_of(option).filter(|&node| is_it(&choose::choice_at(page, node)));
        match itself.or_else(|| Some(redrawn()?.0)).filter(|&node| page.is_visible(node)) {
            Some(node) if page.selected(node) || self.shows(page, &choice.label, 0) => Ok(None),
            Some(_) => Err(Error::new(Reason::StateUnchanged, format!("{label} was clicked but not chosen"))),
            // A choice may be drawn beside the box, as a chip.
            None if choice.selected || self.shows(page, &choice.label, 2) => Ok(None),
            None => Ok(Some(format!("{} does not show {label}", self.description))),
        }
    }

    /// Whether the owner, or the text of what lies up to `levels` round it, shows a label.
    fn shows(&self, page: &Page, label: &str, levels: usize) -> bool {
        let owner = page.node_of(self.owner).filter(|_| !self.is_listbox);
        let mut around = std::iter::successors(owner, |&node| page.parent(node)).skip(1).take(levels);
        owner.is_some_and(|node| page.describe(node).contains(label))
            || around.any(|node| page.text(node).replace('\n', " ").contains(label))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The moves made for "Kale", if the list offers these labels in turn. A label with a star is chosen.
    fn moves(takes_typing: bool, toggles: bool, lists: &[&[&str]]) -> Vec<String> {
        let (wanted, unrelated, stage) = (Wanted::Value("Kale"), Vec::new(), Stage::Closed);
        let mut combobox = Combobox {
            owner: 1,
            description: "",
            wanted,
            is_listbox: false,
            toggles,
            takes_typing,
            unrelated,
            stage,
        };
        let option = |text: &&str| {
            let label = text.trim_end_matches('*').to_owned();
            (NodeId(0), Choice { selected: text.ends_with('*'), label, ..Default::default() })
        };
        let name = |list: &&[&str]| match combobox.next_among(list.iter().map(option).collect()) {
            Ok(Move::Restore(miss)) => format!("Restore: {}", miss.message),
            Ok(next) => format!("{next:?}").split('(').next().unwrap().into(),
            Err(miss) => format!("{:?}", miss.reason),
        };
        lists.iter().map(name).collect()
    }

    #[test]
    fn it_is_opened_by_a_click_then_by_a_key_and_then_narrowed() {
        assert_eq!(moves(true, false, &[&[], &["Kale"]]), ["ClickOwner", "ClickOption"]);
        assert_eq!(
            moves(true, false, &[&[], &[], &["Leek"], &["Kale"]]),
            ["ClickOwner", "PressArrowDown", "TypeWanted", "ClickOption"]
        );
    }

    #[test]
    fn a_miss_undoes_the_typing_and_lists_the_options_from_before_it() {
        assert_eq!(moves(false, false, &[&[], &["Leek"]]), ["ClickOwner", "OptionNotFound"]);
        let last = moves(true, false, &[&[], &["Leek"], &[]]).pop().unwrap();
        assert!(last.starts_with("Restore") && last.contains("Leek"), "{last}");
    }

    #[test]
    fn a_chosen_option_is_clicked_only_where_that_cannot_clear_it() {
        assert_eq!(moves(false, true, &[&[], &["Kale*"]])[1], "Keep");
        assert_eq!(moves(false, false, &[&[], &["Kale*"]])[1], "ClickOption");
    }
}
