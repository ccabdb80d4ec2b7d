//! Carrying what the pointer has pressed.

use lendtab_core::input::aim::{AimRequest, Need, Rect};
use lendtab_core::input::mouse::{self, Drag};
use lendtab_core::input::step::Point;
use lendtab_core::tab::operations;
use lendtab_protocol::Result;

use super::action::Action;
use super::aiming::{self, Reach};
use crate::page::probe;
use crate::page::targets::Element;

impl Action<'_> {
    /// Carries what has been pressed at `start` to `by` beyond the goal, or beyond `start`, and lets go.
    pub async fn drag_from(&mut self, start: Reach, goal: Option<&Element>, by: Point) -> Result<Point> {
        self.expect_reaction();
        let frame = start.frame;
        let base = match goal {
            Some(goal) => drop_point(start, self.aim(goal, Need::Sight, None).await?),
            None => start.point,
        };
        let end = Point { x: base.x + by.x, y: base.y + by.y };
        // Some libraries begin a drag only after the press has been held.
        self.settle().await?;
        let native = self.perform(frame, mouse::start_native_drag()).await?.went_through("dragstart");
        let kind = if native { Drag::Native } else { Drag::Pointer };
        self.perform(frame, kind.begin()).await?;
        let mut accepted = false;
        // A distance is followed exactly, as it may draw a line.
        let beyond = (goal.is_some() && end == base).then(|| mouse::overshoot(start.point, end));
        for point in mouse::drag_path(start.point, end).into_iter().chain(beyond) {
            probe::call(self.tab, frame, operations::NEXT_FRAME, &()).await?;
            accepted = self.perform(frame, kind.move_to(point)).await?.cancelled("dragover");
        }
        // Lists ignore the pointer while their rows slide aside.
        self.settle().await?;
        accepted |= self.perform(frame, kind.move_to(end)).await?.cancelled("dragover");
        self.perform(frame, kind.end(accepted)).await?;
        if native && !accepted {
            self.tab.call().note("nothing there accepted the drop");
        }
        Ok(end)
    }

    /// Finds how far the dragged element has moved, which no text of the page shows.
    pub async fn measure_move(&mut self, dragged: &Element, start: Reach) {
        if self.has_left() {
            return;
        }
        let request = AimRequest::new(dragged.reference, Need::Position);
        let end =
            aiming::reach(self.tab, &mut self.page, dragged, request).await.ok().and_then(|end| end.rect);
        let moved = start
            .rect
            .zip(end)
            .map(|(from, to)| ((to.x - from.x).round() as i32, (to.y - from.y).round() as i32));
        self.reaction.moved = moved.filter(|&moved| moved != (0, 0));
    }
}

/// The goal's clear point, or its middle if that is covered by the very thing that is dragged.
fn drop_point(start: Reach, goal: Reach) -> Point {
    let middle =
        goal.rect.map(Rect::middle).filter(|&middle| start.rect.is_some_and(|it| it.contains(middle)));
    middle.map_or(goal.point, |Point { x, y }| Point {
        x: goal.point.x + x - goal.on_screen.x,
        y: goal.point.y + y - goal.on_screen.y,
    })
}
