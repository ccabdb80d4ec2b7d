//! Setting a slider by its keys and its thumb.

use lendtab_core::input::aim::Need;
use lendtab_core::input::control::{Control, Kind};
use lendtab_core::input::keys::Chord;
use lendtab_core::input::mouse::{self, Drag};
use lendtab_core::input::step::{Point, Step};
use lendtab_core::tab::operations;
use lendtab_core::widgets::slider::{Dragging, Goal, Move, Search, Slider, cannot_hold};
use lendtab_protocol::commands::{Button, Filled};
use lendtab_protocol::text::{quote, shorten};
use lendtab_protocol::{Error, Query, Reason, Result};

use crate::act::action::{Action, is_departure};
use crate::page::probe;
use crate::page::targets::{self, Element};

impl Action<'_> {
    /// The slider that an element stands for, unless it is a plain input that can simply be given the value.
    pub async fn slider_for(
        &self,
        element: &Element,
        field: &Control,
        value: &str,
    ) -> Result<Option<Slider>> {
        if !matches!(field.kind(), Kind::Range | Kind::Other | Kind::Button | Kind::Link) || field.secret {
            return Ok(None);
        }
        let is_number = value.parse::<f64>().is_ok();
        let is_plain = |it: &Slider| it.is_input && !it.is_hidden && (is_number || it.text.is_empty());
        Ok(self.read_slider(element).await?.filter(|it| !is_plain(it)))
    }

    pub async fn fill_slider(mut self, target: &Element, start: Slider, value: &str) -> Result<Filled> {
        let node = start.reference.and_then(|it| self.page.node_of(it)).unwrap_or(target.node);
        let mut thumb = targets::element(self.tab, &mut self.page, node).await?;
        let description = thumb.description.clone();
        if self.page.is_in_state(node, "readonly") {
            return Err(Error::new(Reason::TargetNotFillable, format!("{description} is read-only"))
                .with_hint("The page does not let it be moved."));
        }
        let goal = Goal::new(&start, &description, value)?;
        let takes_keys = match self.focus(&thumb, Need::Typing, false).await {
            Err(error) if error.reason == Reason::TargetNotFocusable => false,
            focused => focused.map(|()| true)?,
        };
        let mut search = Search::new(goal, takes_keys);
        let reached = self.move_slider(&mut thumb, start.clone(), &mut search).await?;
        let missed = reached.filter(|it| !search.goal.is_met(it));
        if let Some(at) = missed.clone() {
            self.move_slider(&mut thumb, at, &mut Search::new(Goal::back_to(&start), takes_keys)).await?;
        }
        let readable = self.capture_again(None).await?;
        let end = match self.continuation(thumb.reference).await? {
            Some(thumb) => self.read_slider(&thumb).await?,
            None => None,
        };
        self.note_read_back(end.is_some());
        let place = end.as_ref().map(|it| quote(&shorten(&it.reading(), 80))).unwrap_or_default();
        if missed.is_some() {
            let mut error = cannot_hold(&description, value).with_hint(search.instead());
            match &end {
                Some(end) if end.reading() == start.reading() => error.message += ", and is left as it was",
                Some(_) => error.message += &format!(", and is now at {place}"),
                None => {}
            }
            return Err(self.refusal(error).await);
        } else if end.as_ref().is_some_and(|it| !search.goal.is_met(it)) {
            let error = Error::new(Reason::StateUnchanged, format!("{description} went back to {place}"));
            return Err(self.refusal(error).await);
        }
        let reading = end.map_or(value.into(), |it| it.reading());
        Ok(Filled {
            acted: self.into_report(readable).await?,
            value_length: reading.chars().count(),
            reformatted: Some(reading).filter(|it| it != value),
        })
    }

    /// Makes a search's moves. Gives the last reading, unless the slider has left the page.
    async fn move_slider(
        &mut self,
        thumb: &mut Element,
        mut at: Slider,
        search: &mut Search,
    ) -> Result<Option<Slider>> {
        loop {
            match search.next(&at) {
                Move::Arrived | Move::Stuck => return Ok(Some(at)),
                // The page may have moved focus, and an arrow there would change something else.
                _ if at.is_input && !self.refocus(thumb).await? => return Ok(Some(at)),
                Move::Arrow(key) | Move::Page(key) => {
                    if self.refocus(thumb).await? {
                        self.press(thumb.frame, &Chord::plain(key), 0).await?;
                    }
                }
                Move::Set(value) => {
                    self.perform(thumb.frame, vec![Step::SetValue { value: value.to_string() }.into()])
                        .await?;
                }
                Move::Drag => self.drag_thumb(thumb, &search.goal).await?,
            }
            let mut now = self.read_slider(thumb).await?;
            if now.as_ref() == Some(&at) {
                self.settle().await?;
                now = self.read_slider(thumb).await?;
            }
            if now.is_none() && !self.has_left() {
                self.capture_again(Some(&Query::Ref(thumb.reference))).await?;
                let first = self.own_refs.first().copied().unwrap_or(thumb.reference);
                if let Some(redrawn) = self.continuation(first).await? {
                    *thumb = redrawn;
                    now = self.read_slider(thumb).await?;
                }
            }
            let Some(now) = now else { return Ok(None) };
            at = now;
        }
    }

    async fn refocus(&mut self, thumb: &Element) -> Result<bool> {
        if self.has_focus(thumb).await? {
            return Ok(true);
        }
        self.perform(thumb.frame, vec![Step::Focus { target: thumb.reference, field: false }.into()]).await?;
        self.has_focus(thumb).await
    }

    async fn drag_thumb(&mut self, thumb: &Element, goal: &Goal) -> Result<()> {
        let press = |at, aimed| [mouse::hover(at, aimed), mouse::press(Button::Left, 1)].concat();
        let start = match self.point(Some(thumb), Need::Click, None, press).await {
            // Another thumb may lie on it, which leaves the keys.
            Err(error) if error.reason == Reason::ElementCovered => return Ok(()),
            reach => reach?.point,
        };
        let mut dragging = Dragging::default();
        while let Some(at) = self.read_slider(thumb).await?
            && let Some(px) = dragging.next(goal, &at)
        {
            let to = if at.is_vertical {
                Point { y: start.y - px, ..start }
            } else {
                Point { x: start.x + px, ..start }
            };
            self.perform(thumb.frame, Drag::Pointer.move_to(to)).await?;
            probe::call(self.tab, thumb.frame, operations::NEXT_FRAME, &()).await?;
            if self.read_slider(thumb).await?.as_ref() == Some(&at) {
                self.settle().await?;
            }
        }
        self.perform(thumb.frame, mouse::release(Button::Left, 1)).await?;
        self.settle().await
    }

    async fn read_slider(&self, element: &Element) -> Result<Option<Slider>> {
        if self.has_left() {
            return Ok(None);
        }
        probe::call(self.tab, element.frame, operations::READ_SLIDER, &element.reference)
            .await
            .or_else(|error| if is_departure(&error) { Ok(None) } else { Err(error) })
    }
}
