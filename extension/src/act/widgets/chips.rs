//! Filling a field that makes chips.

use lendtab_core::input::control::{Control, Kind};
use lendtab_core::input::fill::{self, ReadBack};
use lendtab_core::input::key_defaults::insert;
use lendtab_core::input::keys::Chord;
use lendtab_core::input::step::Step;
use lendtab_core::widgets::chips::{self, Chips};
use lendtab_protocol::Result;

use crate::act::action::Action;
use crate::page::targets::Element;

/// A longer list is not entered again item by item.
const MAX_ITEMS: usize = 100;

impl Action<'_> {
    /// After a write that left `field` as it is, says whether `value` has become chips or an entry instead.
    pub async fn finish_chips(
        &mut self,
        element: &Element,
        field: &mut Control,
        value: &str,
    ) -> Result<bool> {
        if field.secret || !matches!(field.kind(), Kind::TextInput | Kind::TextArea | Kind::Editor) {
            return Ok(false);
        }
        let is_list = field.kind() == Kind::TextInput
            && value.ends_with(',')
            && value.matches(',').count() <= MAX_ITEMS;
        if fill::judge(field.kind(), value, &field.value) != ReadBack::Mismatch {
            if !is_list || field.value != value || !self.has_focus(element).await? {
                return Ok(false);
            }
            // Some make a chip only when they hear the comma's key. Any other field ends as it was.
            let clear = [vec![Step::Edit { command: "selectAll", text: None }.into()], insert("")].concat();
            self.perform(element.frame, clear).await?;
            self.enter_items(element, field, value.split_terminator(',')).await?;
        }
        let Some(mut chips) = self.chips(element, field, value).await? else {
            let is_entry = |before| chips::is_new_entry(before, &self.page, value);
            let is_taken = field.value.is_empty() && self.first_page.as_ref().is_some_and(is_entry);
            if is_taken {
                self.tab.call().note("the page has taken the text as a new entry, and emptied the field");
            }
            return Ok(is_taken);
        };
        if chips.is_unfinished && value.contains(',') && self.has_focus(element).await? {
            self.enter_items(element, field, [""].into_iter()).await?;
            chips = self.chips(element, field, value).await?.unwrap_or(chips);
        }
        if let Some(error) = chips.shortfall(&element.description) {
            return Err(self.refusal(error).await);
        }
        if chips.is_unfinished {
            self.tab.call().note("the last item is still in the field; `bsk press Enter` may add it");
        }
        self.tab.call().facts.borrow_mut().chips = chips.made;
        Ok(true)
    }

    /// Enters each item with a comma after it, and reads the field again.
    async fn enter_items(
        &mut self,
        element: &Element,
        field: &mut Control,
        items: impl Iterator<Item = &str>,
    ) -> Result<()> {
        for item in items {
            if !item.is_empty() {
                self.perform(element.frame, insert(item)).await?;
            }
            self.press(element.frame, &Chord::typing(','), 0).await?;
            self.settle().await?;
        }
        self.perform(element.frame, vec![Step::Commit.into()]).await?;
        self.capture_again(None).await?;
        field.value = self.read_back(element, field).await?.map(|it| it.value).unwrap_or_default();
        Ok(())
    }

    async fn chips(&mut self, element: &Element, field: &Control, value: &str) -> Result<Option<Chips>> {
        // A code editor draws its lines beside its field too.
        if field.kind() != Kind::TextInput && value.contains('\n') {
            return Ok(None);
        }
        let reference = field.reference.unwrap_or(element.reference);
        let Some(now) = self.continuation(reference).await? else { return Ok(None) };
        let before = self.first_page.as_ref().unwrap_or(&self.page);
        let old =
            before.node_of(reference).map(|node| chips::captions_near(before, node)).unwrap_or_default();
        Ok(chips::judge(&old, &chips::captions_near(&self.page, now.node), value, &field.value))
    }
}
