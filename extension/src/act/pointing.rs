//! Bringing the pointer to a target.

use lendtab_core::input::aim::{self, AimRequest, Need, Words};
use lendtab_core::input::mouse;
use lendtab_core::input::step::{Planned, Point};
use lendtab_protocol::commands::Button;
use lendtab_protocol::{Error, Query, Reason, Result, Semantic};

use super::action::Action;
use super::aiming::{self, Reach};
use crate::page::capture;
use crate::page::targets::{self, Element};

/// A miss presses nothing, so aiming again repeats nothing.
const AIM_ATTEMPTS: usize = 5;

impl Action<'_> {
    /// Aims at an element, or at a point of the viewport, and carries out `plan` there.
    pub async fn point(
        &mut self,
        element: Option<&Element>,
        need: Need,
        offset: Option<Point>,
        plan: impl Fn(Point, bool) -> Vec<Planned>,
    ) -> Result<Reach> {
        let is_canvas = |node| self.page.tag(node) == "canvas";
        self.reaction.drawn = match element {
            Some(element) => self.page.node_of(element.reference).is_some_and(is_canvas),
            None => self.page.nodes().any(is_canvas),
        };
        self.seeks_hit |= offset.is_some();
        let mut element = element.cloned();
        for _ in 0..AIM_ATTEMPTS {
            let offset = match &element {
                Some(target) if offset.is_none() => Box::pin(self.offset_of_words(target, need)).await?,
                _ => offset,
            };
            let reach = match &element {
                Some(target) => match self.approach(target, need, offset).await {
                    Err(error) if matches!(error.reason, Reason::RefNotFound | Reason::RefChanged) => {
                        element = Some(self.find_again(target).await.ok_or(error)?);
                        continue;
                    }
                    reach => reach?,
                },
                None => self.spot(offset).await?,
            };
            self.enter_frame(reach.frame).await;
            let performed = self.perform(reach.frame, plan(reach.point, element.is_some())).await?;
            if performed.slipped {
                self.tab.call().note("the page removed the target while it was pressed, so it got no click");
            }
            if !performed.missed {
                return Ok(reach);
            }
        }
        Err(Error::new(
            Reason::ElementCovered,
            "the target moves away or is covered whenever the pointer reaches it",
        ))
    }

    pub async fn click(&mut self, element: &Element) -> Result<Reach> {
        self.point(Some(element), Need::Click, None, |at, aimed| mouse::click(at, aimed, Button::Left, 1))
            .await
    }

    /// Where the words are by which the target was named.
    async fn offset_of_words(&mut self, target: &Element, need: Need) -> Result<Option<Point>> {
        let Some(Query::Semantic(Semantic { text: Some(words), .. })) = self.locator.clone() else {
            return Ok(None);
        };
        let node = self.page.node_of(target.reference).filter(|_| self.target() == Some(target.reference));
        let Some(part) = node.and_then(|node| aim::words_in(&self.page, node, &words)) else {
            return Ok(None);
        };
        let offset = self.point_of_words(target, &words).await.ok().flatten();
        if part == Words::Part || offset.is_none() {
            return Ok(offset);
        }
        // All of it is meant, so any other point will do if this one is covered.
        let request = AimRequest { offset, spares_locked: true, ..AimRequest::new(target.reference, need) };
        Ok(aiming::reach(self.tab, &mut self.page, target, request).await.ok().and(offset))
    }

    /// What the action's selector or name matches, now that the page has drawn its target again.
    async fn find_again(&mut self, gone: &Element) -> Option<Element> {
        let is_target = self.target() == Some(gone.reference);
        let query = self.locator.clone().filter(|_| is_target && !self.has_left())?;
        self.page = capture::page(self.tab, Some(&query)).await.ok()?;
        let element = targets::resolve(self.tab, &mut self.page, &query).await.ok()?;
        self.report.used_ref = Some(format!("e{}", element.reference));
        self.tab.update(|tab| tab.shown.seen.choose(element.reference));
        self.name_hit(element.node);
        Some(element)
    }

    async fn enter_frame(&mut self, frame: i32) {
        let previous = self.tab.update(|tab| tab.pointer_frame.replace(frame)).flatten();
        if let Some(previous) = previous.filter(|&previous| previous != frame) {
            let effect = self.tab.call().effect.get();
            // That frame may be long gone.
            _ = self.perform(previous, mouse::leave_frame()).await;
            self.document_gone = false;
            self.tab.call().effect.set(effect);
        }
    }
}
