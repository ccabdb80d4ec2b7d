//! Choosing options in selects and in ARIA comboboxes.

use lendtab_core::input::aim::Need;
use lendtab_core::input::choose::{self, options_of, visible_options};
use lendtab_core::input::control::{Choice, Control, Kind};
use lendtab_core::input::keys::Chord;
use lendtab_core::input::step::Step;
use lendtab_core::view::Page;
use lendtab_protocol::text::quote;
use lendtab_protocol::{Error, Query, Reason, Result};

use super::{Action, Reach, vanished};
use crate::targets::Element;

fn takes_one(element: &Element) -> Error {
    Error::new(Reason::SingleSelectValueCount, format!("{} takes one value", element.description))
}

impl Action<'_> {
    pub async fn select_native(
        &mut self,
        element: &Element,
        select: &Control,
        values: &[String],
    ) -> Result<(bool, Vec<Choice>)> {
        if values.len() != 1 && !select.multiple {
            return Err(takes_one(element));
        }
        let indexes = values.iter().map(|value| Ok(choose::find(&select.options, value)? as u32));
        let indexes = indexes.collect::<Result<Vec<_>>>()?;
        let choice = vec![Step::Choose { indexes: indexes.clone() }.into()];
        // Asked before the focus moves, so that a Deny leaves the page untouched.
        self.clear_plan(element.frame, &choice, Some(element.reference)).await?;
        self.focus(element, Need::Typing, true).await?;
        let wanted = select.options.iter().zip(0..).filter(|(_, index)| indexes.contains(index));
        let wanted: Vec<_> = wanted.map(|(option, _)| Choice { selected: true, ..option.clone() }).collect();
        self.perform(element.frame, choice).await?;
        let readable = self.look_again(None).await?;
        let Some(after) = self.contents(element).await? else { return Ok((readable, wanted)) };
        let held: Vec<_> = after.options.into_iter().filter(|option| option.selected).collect();
        if held.iter().map(|it| &it.value).ne(wanted.iter().map(|it| &it.value)) {
            self.doubt(format!("{} went back on the choice", element.description))?;
        }
        Ok((readable, held))
    }

    /// The browser draws a closed select's list itself, so a click on one of its options becomes a choice.
    pub async fn click_closed_option(&mut self, option: Option<&Element>) -> Result<Option<Reach>> {
        let Some(option) = option.filter(|option| self.page.role(option.node) == "option") else {
            return Ok(None);
        };
        let mut around = std::iter::successors(Some(option.node), |&node| self.page.parent(node));
        let Some(owner) = around.find(|&node| self.page.role(node) == "combobox") else { return Ok(None) };
        let label = self.page.name(option.node);
        let owner = self.tab.element(&mut self.page, owner).await?;
        let Some(select) = self.contents(&owner).await?.filter(|it| it.kind() == Kind::Select) else {
            return Ok(None);
        };
        let reach = self.aim(&owner, Need::Click, None).await?;
        self.select_native(&owner, &select, &[label]).await?;
        Ok(Some(reach))
    }

    /// Opens a combobox as a person would, narrows it by typing if need be, and clicks the option.
    pub async fn select_aria(
        &mut self,
        element: &Element,
        control: &Control,
        wanted: &str,
        several: bool,
    ) -> Result<Choice> {
        let owner = self.page.node_of(element.reference).ok_or_else(|| vanished(element))?;
        let role = self.page.role(owner).to_owned();
        if role != "combobox" && role != "listbox" && self.page.attribute(owner, "aria-haspopup").is_none() {
            return Err(Error::new(
                Reason::TargetNotSelect,
                format!("{} has no options", element.description),
            ));
        }
        if several && role == "listbox" && self.page.attribute(owner, "aria-multiselectable") != Some("true")
        {
            return Err(takes_one(element));
        }
        let is_open = role == "listbox" || self.page.attribute(owner, "aria-expanded") == Some("true");
        let unrelated = if is_open {
            vec![]
        } else {
            visible_options(&self.page).filter_map(|it| self.page.ref_of(it)).collect()
        };
        let options = |page: &Page| options_of(page, element.reference, &unrelated);
        let query = Query::Ref(element.reference);
        if !is_open {
            self.click(element).await?;
            self.look_again(Some(&query)).await?;
        }
        let find = |page: &Page| {
            let (nodes, choices): (Vec<_>, Vec<_>) = options(page).into_iter().unzip();
            choose::find(&choices, wanted).map(|index| (nodes[index], choices[index].clone()))
        };
        if options(&self.page).is_empty() {
            self.press(element.frame, &Chord::plain("ArrowDown"), 0).await?;
            self.look_again(Some(&query)).await?;
        }
        let mut found = find(&self.page);
        if found.is_err() && control.kind().takes_text() && !control.read_only {
            self.write(element, control, wanted, false).await?;
            self.look_again(Some(&query)).await?;
            found = find(&self.page).or(found);
            if found.is_err() {
                self.write(element, control, &control.value, false).await?;
            }
        }
        let (node, choice) = found?;
        if choice.selected && (several || role == "listbox") {
            return Ok(choice);
        }
        let option = self.tab.element(&mut self.page, node).await?;
        self.click(&option).await?;
        self.look_again(Some(&query)).await?;
        let left_open = self.page.node_of(option.reference).filter(|&node| self.page.is_visible(node));
        let label = quote(&choice.label);
        match left_open {
            Some(node) if self.page.selected(node) || self.shows(element, &choice.label, 0) => {}
            Some(_) => {
                return Err(Error::new(
                    Reason::StateUnchanged,
                    format!("{label} was clicked but not chosen"),
                ));
            }
            // A choice may be drawn beside the box, as a chip.
            None if choice.selected || self.shows(element, &choice.label, 2) => {}
            None => self.doubt(format!("{} does not show {label}", element.description))?,
        }
        Ok(choice)
    }

    /// Whether the owner, or the text of what lies up to `levels` round it, shows a label.
    fn shows(&self, element: &Element, label: &str, levels: usize) -> bool {
        let owner = self.page.node_of(element.reference).filter(|&node| self.page.role(node) != "listbox");
        let mut around = std::iter::successors(owner, |&node| self.page.parent(node)).skip(1).take(levels);
        owner.is_some_and(|node| self.page.describe(node).contains(label))
            || around.any(|node| self.page.text(node).replace('\n', " ").contains(label))
    }

    /// A list may act on a choice without keeping it, so that is a failure only if nothing else happened.
    fn doubt(&self, doubt: String) -> Result<()> {
        if self.is_as_found() && self.unseen.requests == 0 {
            return Err(Error::new(Reason::StateUnchanged, doubt));
        }
        if !self.has_left() {
            self.tab.call.note(doubt);
        }
        Ok(())
    }
}
