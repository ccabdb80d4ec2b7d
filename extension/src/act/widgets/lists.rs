//! Closing a list that stays open after a choice.

use lendtab_core::input::aim::{AimRequest, Need};
use lendtab_core::input::combobox::Combobox;
use lendtab_core::input::keys::Chord;
use lendtab_core::input::step::Step;
use lendtab_core::widgets::lists;
use lendtab_protocol::{Query, Result};

use crate::act::action::Action;
use crate::act::aiming;
use crate::page::targets::Element;

#[derive(Clone, Copy, PartialEq)]
enum Way {
    Escape,
    Blur,
    ClickOwner,
}

impl Action<'_> {
    /// True if the list was open, and is no longer.
    pub(in crate::act) async fn close_list(
        &mut self,
        owner: &Element,
        combobox: &Combobox<'_>,
    ) -> Result<bool> {
        if self.has_left() || !combobox.is_left_open(&self.page) {
            return Ok(false);
        }
        let is_in_dialog =
            self.page.node_of(owner.reference).is_some_and(|it| lists::is_in_dialog(&self.page, it));
        // Escape may close the dialog too, unless the list has put a layer of its own over it.
        let may_escape = !is_in_dialog || !self.can_reach(owner).await;
        for way in [Way::Escape, Way::Blur, Way::ClickOwner] {
            match way {
                Way::Escape if may_escape => _ = self.press(owner.frame, &Chord::plain("Escape"), 0).await?,
                Way::Blur if self.has_focus(owner).await? => {
                    self.perform(owner.frame, vec![Step::Blur { target: owner.reference }.into()]).await?;
                }
                Way::ClickOwner if self.can_reach(owner).await => _ = self.click(owner).await?,
                _ => continue,
            }
            self.capture_again(Some(&Query::Ref(owner.reference))).await?;
            if self.has_left() || !combobox.is_left_open(&self.page) {
                return Ok(true);
            }
        }
        self.tab.call().note("its list is still open, and may cover other controls");
        Ok(false)
    }

    async fn can_reach(&mut self, owner: &Element) -> bool {
        aiming::reach(self.tab, &mut self.page, owner, AimRequest::new(owner.reference, Need::Click))
            .await
            .is_ok()
    }
}
