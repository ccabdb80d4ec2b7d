//! Choosing options in selects and in ARIA comboboxes.

use lendtab_core::input::aim::Need;
use lendtab_core::input::choose::{self, Wanted};
use lendtab_core::input::combobox::{Combobox, Move, takes_one};
use lendtab_core::input::control::{Choice, Control, Kind};
use lendtab_core::input::keys::Chord;
use lendtab_core::input::step::Step;
use lendtab_core::tab::operations;
use lendtab_core::widgets::lists;
use lendtab_protocol::text::quote;
use lendtab_protocol::{Error, Query, Reason, Result};

use super::action::{Action, vanished};
use super::aiming::Reach;
use crate::page::probe;
use crate::page::targets::{self, Element};

impl Action<'_> {
    pub async fn select_native(
        &mut self,
        element: &Element,
        select: &Control,
        wanted: &[Wanted<'_>],
    ) -> Result<(bool, Vec<Choice>)> {
        if wanted.len() != 1 && !select.multiple {
            return Err(takes_one(&element.description));
        }
        let indexes = wanted.iter().map(|&wanted| Ok(choose::find(&select.options, wanted)? as u32));
        let indexes = indexes.collect::<Result<Vec<_>>>()?;
        for (&wanted, &index) in wanted.iter().zip(&indexes) {
            self.warn_of_mix_up(&select.options, wanted, &select.options[index as usize]);
        }
        let choice = vec![Step::Choose { indexes: indexes.clone() }.into()];
        // Asked before the focus moves, so that a Deny leaves the page untouched.
        self.clear_plan(element.frame, &choice, Some(element.reference)).await?;
        self.focus(element, Need::Typing, true).await?;
        let wanted = select.options.iter().zip(0..).filter(|(_, index)| indexes.contains(index));
        let wanted: Vec<_> = wanted.map(|(option, _)| Choice { selected: true, ..option.clone() }).collect();
        self.perform(element.frame, choice).await?;
        let readable = self.capture_again(None).await?;
        let Some(after) = self.read_back(element, select).await? else { return Ok((readable, wanted)) };
        let first = after.options.first().cloned();
        let held: Vec<_> = after.options.into_iter().filter(|option| option.selected).collect();
        if choose::is_kept(&select.options, &wanted, &held) {
            return Ok((readable, held));
        }
        let labels: Vec<_> = held.iter().map(|it| quote(&it.label)).collect();
        let doubt =
            format!("{} went back on the choice, and holds [{}]", element.description, labels.join(", "));
        let asks_again = !select.multiple && first.is_some_and(|it| it.selected && choose::is_prompt(&it));
        self.doubt(doubt, asks_again).await?;
        Ok((readable, held))
    }

    /// The browser draws a closed select's list itself, so a click on one of its options becomes a choice.
    pub async fn click_closed_option(&mut self, option: Option<&Element>) -> Result<Option<Reach>> {
        let Some(option) = option.filter(|option| self.page.role(option.node) == "option") else {
            return Ok(None);
        };
        let mut around = std::iter::successors(Some(option.node), |&node| self.page.parent(node));
        let Some(owner) = around.find(|&node| self.page.role(node) == "combobox") else { return Ok(None) };
        let choice = choose::choice_at(&self.page, option.node);
        let owner = targets::element(self.tab, &mut self.page, owner).await?;
        let Some(select) = self.contents(&owner).await?.filter(|it| it.kind() == Kind::Select) else {
            return Ok(None);
        };
        let full_label = choose::full_label(&choice);
        let wanted = Wanted::Known { label: &choice.label, value: &choice.value };
        let wanted =
            if choose::find(&select.options, wanted).is_ok() { wanted } else { Wanted::Label(&full_label) };
        let reach = self.aim(&owner, Need::Click, None).await?;
        self.select_native(&owner, &select, &[wanted]).await?;
        Ok(Some(reach))
    }

    pub async fn select_aria(
        &mut self,
        target: &Element,
        control: &Control,
        wanted: Wanted<'_>,
        several: bool,
    ) -> Result<Choice> {
        let mut element = self.continuation(target.reference).await?.ok_or_else(|| vanished(target))?;
        let mut combobox =
            Combobox::new(&self.page, (element.node, &target.description), control, wanted, several)?;
        let mut clicked = None;
        let (option, choice, is_command) = loop {
            let next = match combobox.next(&self.page) {
                Ok(next) => next,
                Err(miss) => return self.close_list(&element, &combobox).await.and(Err(miss)),
            };
            match next {
                Move::ClickOwner => _ = self.click(&element).await?,
                Move::PressArrowDown => _ = self.press(element.frame, &Chord::plain("ArrowDown"), 0).await?,
                Move::TypeWanted => {
                    let label = wanted.text().rsplit(" > ").next().unwrap_or_default();
                    self.write(&element, control, label, false).await?;
                }
                Move::Untype => _ = self.write(&element, control, &control.value, false).await?,
                Move::Reveal(node) => {
                    let option = targets::element(self.tab, &mut self.page, node).await?;
                    self.aim(&option, Need::Sight, None).await?;
                    probe::call(self.tab, option.frame, operations::NEXT_FRAME, &()).await?;
                }
                Move::Restore(miss) => {
                    self.write(&element, control, &control.value, false).await?;
                    self.capture_again(Some(&Query::Ref(element.reference))).await?;
                    return self.close_list(&element, &combobox).await.and(Err(miss));
                }
                Move::Keep(choice) => {
                    self.close_list(&element, &combobox).await?;
                    self.note_read_back(true);
                    return Ok(choice);
                }
                Move::ClickOption(node, choice) => {
                    self.warn_of_mix_up(&combobox.choices(&self.page), wanted, &choice);
                    let option = targets::element(self.tab, &mut self.page, node).await?;
                    let is_command = lists::is_command(&self.page, node);
                    if let Err(error) = self.click(&option).await {
                        let is_blocked =
                            matches!(error.reason, Reason::ElementCovered | Reason::ElementNotVisible);
                        if is_blocked {
                            self.close_list(&element, &combobox).await?;
                        }
                        return Err(error);
                    }
                    clicked = Some((option.reference, choice, is_command));
                }
            }
            self.capture_again(Some(&Query::Ref(element.reference))).await?;
            element = self.continuation(target.reference).await?.unwrap_or(element);
            combobox.follow(element.reference);
            if let Some(clicked) = clicked.take() {
                break clicked;
            }
        };
        let mut verdict = combobox.check_chosen(&self.page, option, &choice);
        let is_marked = combobox.is_marked(&self.page, &choice);
        // Closing may undo what only looked like a choice, as with text that was typed to narrow the list.
        if self.close_list(&element, &combobox).await? && !is_marked && verdict.is_ok() {
            verdict = combobox.check_chosen(&self.page, option, &choice);
        }
        let doubt = match verdict {
            Err(error) => return Err(self.refusal(error).await),
            Ok(doubt) => doubt,
        };
        let is_shown = doubt.is_none();
        let is_carried_out = self.has_left() || (is_command && self.has_acted());
        if let Some(doubt) = doubt.filter(|_| !is_carried_out) {
            self.doubt(doubt, true).await?;
        }
        self.note_read_back(is_shown);
        Ok(choice)
    }

    fn warn_of_mix_up(&self, options: &[Choice], wanted: Wanted, chosen: &Choice) {
        choose::mix_up(options, wanted, chosen).into_iter().for_each(|warning| self.tab.call().note(warning));
    }

    /// Whether something has come of the input, and nothing has failed.
    fn has_acted(&self) -> bool {
        let has_moved = self.tab.read(|tab| tab.loading.url != self.url_before).unwrap_or(true);
        (!self.is_untouched() || has_moved || !self.links.is_empty()) && !self.has_failures()
    }

    /// A menu acts on a choice without keeping it. For one, that is a failure only if nothing else came of it.
    async fn doubt(&mut self, doubt: String, may_be_menu: bool) -> Result<()> {
        if !may_be_menu || !self.has_acted() {
            return Err(self.refusal(Error::new(Reason::StateUnchanged, doubt)).await);
        }
        self.tab.call().note(doubt);
        Ok(())
    }
}
