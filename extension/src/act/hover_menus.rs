//! Trying what may open on hover, and shutting it again.

use lendtab_core::input::aim::{AimRequest, Need};
use lendtab_core::input::mouse;
use lendtab_core::input::step::Point;
use lendtab_core::tab::operations::{self, TOP_FRAME};
use lendtab_core::view::{HoverMenu, LocateError};
use lendtab_protocol::{Query, Result};

use super::action::Action;
use super::aiming;
use crate::page::targets::{self, Element};
use crate::page::{capture, probe};
use crate::runtime::clock::{self, within};
use crate::state::handles::OnTab;

const PROBING_MS: u64 = 8000;

/// The hover menus on screen in the top frame. Nothing is scrolled or pressed.
pub async fn find(tab: &OnTab) -> Result<Vec<HoverMenu>> {
    let mut action = Action::begin(tab).await?;
    let (triggers, resting) = action.hover_triggers().await?;
    let ends_at = clock::now() + PROBING_MS.min(tab.call().deadline_ms.saturating_sub(clock::now()) / 2);
    let mut menus = Vec::new();
    for (tried, trigger) in triggers.iter().enumerate() {
        let Some(items) = within(ends_at.saturating_sub(clock::now()), action.menu_of(trigger)).await else {
            let untried = triggers.len() - tried;
            tab.call().note(format!("time ran out with {untried} possible hover menu(s) not tried"));
            break;
        };
        let items = items?;
        menus.extend((!items.is_empty()).then_some(HoverMenu { trigger: trigger.reference, items }));
    }
    if !triggers.is_empty() {
        action
            .perform(TOP_FRAME, resting.map_or_else(mouse::leave_frame, |at| mouse::hover(at, false)))
            .await?;
        action.settle().await?;
    }
    Ok(menus)
}

impl Action<'_> {
    /// What is worth hovering, and where the pointer rests.
    async fn hover_triggers(&mut self) -> Result<(Vec<Element>, Option<Point>)> {
        let (selector, resting) =
            probe::call(self.tab, TOP_FRAME, operations::MARK_HOVER_TRIGGERS, &()).await?;
        let marked = Query::Selector(selector);
        self.page = capture::page(self.tab, Some(&marked)).await?;
        probe::call(self.tab, TOP_FRAME, operations::UNMARK_HOVER_TRIGGERS, &()).await?;
        let nodes = match self.page.locate(&marked) {
            Ok(only) => vec![only],
            Err(LocateError::Several(nodes)) => nodes,
            Err(_) => vec![],
        };
        capture::give_refs(self.tab, &mut self.page, &nodes).await?;
        let mut triggers = Vec::new();
        for node in nodes {
            triggers.push(targets::element(self.tab, &mut self.page, node).await?);
        }
        Ok((triggers, resting))
    }

    /// The controls that show while the trigger is hovered, and only then.
    async fn menu_of(&mut self, trigger: &Element) -> Result<Vec<String>> {
        let request = AimRequest::new(trigger.reference, Need::Position);
        let Ok(reach) = aiming::reach(self.tab, &mut self.page, trigger, request).await else {
            return Ok(vec![]);
        };
        if self.perform(TOP_FRAME, mouse::hover(reach.point, true)).await?.missed {
            return Ok(vec![]);
        }
        self.settle().await?;
        let hovered = capture::page(self.tab, None).await?;
        self.perform(TOP_FRAME, mouse::leave_frame()).await?;
        if self.has_left() || hovered.controls_since(&self.page).is_empty() {
            return Ok(vec![]);
        }
        self.capture_again(None).await?;
        Ok(hovered.controls_since(&self.page))
    }
}
