use lendtab_core::input::aim::{Need, Rect};
use lendtab_core::input::key_defaults::TO_THE_END;
use lendtab_core::input::step::{Point, ScrollOrigin, ScrollUnit, Step};
use lendtab_core::tab::operations::TOP_FRAME;
use lendtab_protocol::commands::{Direction, Revealed, Scroll, ScrollTo, Scrolled};
use lendtab_protocol::{EffectState, Error, Handle, Reason, Result};

use crate::act::action::Action;
use crate::state::handles::OnTab;

impl Handle<Scroll> for OnTab {
    async fn handle(&self, Scroll { target, direction, pages }: Scroll) -> Result<Scrolled> {
        if pages <= 0.0 {
            return Err(Error::new(Reason::InvalidArgument, "--pages must be more than zero"));
        }
        let (x, y) = match direction {
            Direction::Down => (0.0, pages),
            Direction::Up => (0.0, -pages),
            Direction::Right => (pages, 0.0),
            Direction::Left => (-pages, 0.0),
            Direction::Bottom => (0.0, f64::from(TO_THE_END)),
            Direction::Top => (0.0, -f64::from(TO_THE_END)),
        };
        let (mut action, element) = Action::maybe_on(self, target.optional()?).await?;
        let (frame, from) = match &element {
            None => (TOP_FRAME, ScrollOrigin::Page),
            Some(element) => match action.page.frame_inside(element.node) {
                Some(inner) => (inner, ScrollOrigin::Page),
                None => (element.frame, ScrollOrigin::Element(element.reference)),
            },
        };
        let step = Step::Scroll { from, by: Point { x, y }, unit: ScrollUnit::Pages };
        let position = action.perform(frame, vec![step.into()]).await?.scrolled.unwrap_or_default();
        let (at, end) = (position.at, position.end);
        Ok(Scrolled {
            acted: action.finish().await?,
            scroll_x: at.x,
            scroll_y: at.y,
            max_x: end.x,
            max_y: end.y,
        })
    }
}

impl Handle<ScrollTo> for OnTab {
    async fn handle(&self, request: ScrollTo) -> Result<Revealed> {
        let (mut action, element) = Action::on(self, &request.target.required()?).await?;
        let Rect { x, y, width, height } =
            action.aim(&element, Need::Sight, None).await?.rect.unwrap_or_default();
        self.call().effect.set(EffectState::Committed);
        // Being in view is all that was asked.
        action.report.changed = true;
        Ok(Revealed {
            acted: action.finish().await?,
            x: x.round(),
            y: y.round(),
            width: width.round(),
            height: height.round(),
        })
    }
}
