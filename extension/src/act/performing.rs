//! Having the probe carry out a plan. Every plan passes the check of presses here.

use lendtab_core::input::step::{Performed, Plan, Planned, Press};
use lendtab_core::tab::operations;
use lendtab_protocol::{EffectState, Result};

use super::action::{Action, is_departure};
use super::gestures::clipboard;
use crate::page::probe;

impl Action<'_> {
    /// Carries out a plan. Once the action has made its page go away, what is left of it is skipped.
    pub async fn perform(&mut self, frame: i32, steps: Vec<Planned>) -> Result<Performed> {
        if steps.is_empty() || self.has_left() {
            return Ok(Performed::default());
        }
        self.watch.add(frame).await?;
        self.tab.until(|tab| (!tab.popups.awaits_grant).then_some(())).await?;
        self.clear_plan(frame, &steps, None).await?;
        let mut press = Press::of(&steps, self.held);
        if let Some(press) = press.as_mut().filter(|_| self.offered_clipboard.insert(frame)) {
            press.offer = Box::pin(clipboard::offer(self.tab, frame)).await;
        }
        let was_leaving = self.tab.read(|tab| tab.loading.is_pending())?;
        let before = self.tab.call().effect.replace(EffectState::Unknown);
        let capture = self.page.capture_of(frame).filter(|_| self.seeks_hit);
        let plan = Plan { steps, held: self.held.into(), capture, press };
        let performed = probe::call(self.tab, frame, operations::PERFORM, &plan).await;
        let mut performed = match performed {
            // A page that was leaving already may have gone before the first event.
            Err(error) if is_departure(&error) && (before == EffectState::Committed || !was_leaving) => {
                if before != EffectState::Committed {
                    self.tab.call().note("the page went away before it confirmed the input");
                }
                self.document_gone = true;
                Performed::default()
            }
            performed => performed?,
        };
        self.tab.call().effect.set(if performed.missed { before } else { EffectState::Committed });
        if let Some(node) = performed.receiver.and_then(|number| self.page.numbered(frame, number)) {
            self.name_hit(node);
            self.seeks_hit = performed.missed;
        }
        self.links.append(&mut performed.links);
        self.report.changed |= performed.scrolled.is_some_and(|scrolled| scrolled.moved);
        Ok(performed)
    }
}
