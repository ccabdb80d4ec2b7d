//! Choosing options in selects and in ARIA comboboxes.

use lendtab_core::input::aim::Need;
use lendtab_core::input::choose;
use lendtab_core::input::combobox::{Combobox, Move, takes_one};
use lendtab_core::input::control::{Choice, Control, Kind};
use lendtab_core::input::keys::Chord;
use lendtab_core::input::step::Step;
use lendtab_protocol::{Error, Query, Reason, Result};

use super::action::{Action, vanished};
use super::aiming::Reach;
use crate::page::targets::{self, Element};

impl Action<'_> {
    pub async fn select_native(
        &mut self,
        element: &Element,
        select: &Control,
        values: &[String],
    ) -> Result<(bool, Vec<Choice>)> {
        if values.len() != 1 && !select.multiple {
            return Err(takes_one(&element.description));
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
        let readable = self.capture_again(None).await?;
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
        let owner = targets::element(self.tab, &mut self.page, owner).await?;
        let Some(select) = self.contents(&owner).await?.filter(|it| it.kind() == Kind::Select) else {
            return Ok(None);
        };
        let reach = self.aim(&owner, Need::Click, None).await?;
        self.select_native(&owner, &select, &[label]).await?;
        Ok(Some(reach))
    }

    pub async fn select_aria(
        &mut self,
        element: &Element,
        control: &Control,
        wanted: &str,
        several: bool,
    ) -> Result<Choice> {
        let owner = self.page.node_of(element.reference).ok_or_else(|| vanished(element))?;
        let mut combobox =
            Combobox::new(&self.page, (owner, &element.description), control, wanted, several)?;
        let query = Query::Ref(element.reference);
        loop {
            match combobox.next(&self.page)? {
                Move::ClickOwner => _ = self.click(element).await?,
                Move::PressArrowDown => _ = self.press(element.frame, &Chord::plain("ArrowDown"), 0).await?,
                Move::TypeWanted => _ = self.write(element, control, wanted, false).await?,
                Move::Restore(miss) => {
                    self.write(element, control, &control.value, false).await?;
                    return Err(miss);
                }
                Move::Keep(choice) => return Ok(choice),
                Move::ClickOption(node, choice) => {
                    let option = targets::element(self.tab, &mut self.page, node).await?;
                    self.click(&option).await?;
                    self.capture_again(Some(&query)).await?;
                    let doubt = combobox.check_chosen(&self.page, option.reference, &choice)?;
                    return doubt.map_or(Ok(()), |doubt| self.doubt(doubt)).map(|()| choice);
                }
            }
            self.capture_again(Some(&query)).await?;
        }
    }

    /// A list may act on a choice without keeping it, so that is a failure only if nothing else happened.
    fn doubt(&self, doubt: String) -> Result<()> {
        if self.is_as_found() && self.reaction.requests == 0 {
            return Err(Error::new(Reason::StateUnchanged, doubt));
        }
        if !self.has_left() {
            self.tab.call().note(doubt);
        }
        Ok(())
    }
}
