//! Making sure of what an action's input goes to, and naming it.

use lendtab_core::input::aim::Need;
use lendtab_core::input::step::Point;
use lendtab_core::view::NodeId;
use lendtab_protocol::{EffectState, Query, Result};

use crate::act::action::Action;
use crate::act::aiming::Reach;
use crate::page::capture;
use crate::page::targets::{self, Element};
use crate::runtime::clock;

/// A target that took longer to reach was waited for, and may have become another control meanwhile.
const FRESH_MS: u64 = 150;

impl Action<'_> {
    /// Names an element of the page as the one that gets the input.
    pub fn name_hit(&mut self, node: NodeId) {
        self.hit = self.page.ref_of(self.page.receiver(node));
        self.tab.call().facts.borrow_mut().hit = Some(self.page.hit(node));
        self.hit.inspect(|&reference| _ = self.tab.update(|tab| tab.shown.seen.choose(reference)));
    }

    /// [`Self::aim`], which fails with `RefChanged` if the target changed while it was waited for.
    pub async fn approach(&mut self, element: &Element, need: Need, offset: Option<Point>) -> Result<Reach> {
        let reach = self.aim(element, need, offset).await?;
        let call = self.tab.call();
        let is_first_input =
            self.target() == Some(element.reference) && call.effect.get() == EffectState::None;
        if is_first_input && clock::now() > self.looked_ms + FRESH_MS {
            let page = capture::page(self.tab, Some(&Query::Ref(element.reference))).await?;
            self.looked_ms = clock::now();
            targets::check_unchanged(self.tab, &page, element.reference)?;
        }
        Ok(reach)
    }
}
