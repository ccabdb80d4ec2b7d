//! Waiting until a target can be reached, through every frame round it.

use lendtab_core::input::aim::{self, AIM_TIMEOUT_MS, Aim, AimRequest, Need, Rect, Spot};
use lendtab_core::input::mouse;
use lendtab_core::input::step::Point;
use lendtab_core::tab::operations::{self, TOP_FRAME};
use lendtab_core::view::{Page, Unseen};
use lendtab_protocol::{Error, Query, Reason, Result};

use super::action::{Action, target_deadline};
use crate::page::targets::{self, Element};
use crate::page::{capture, probe};
use crate::runtime::clock;
use crate::state::handles::OnTab;

/// Where to act.
#[derive(Debug, Clone, Copy)]
pub struct Reach {
    pub frame: i32,
    /// In that frame.
    pub point: Point,
    /// The same point in the tab's viewport.
    pub on_screen: Point,
    /// The element's box in the tab's viewport; none for a bare point.
    pub rect: Option<Rect>,
    pub moving: bool,
}

/// One attempt to reach an element.
pub async fn reach(tab: &OnTab, page: &mut Page, element: &Element, request: AimRequest) -> Result<Reach> {
    let aim: Aim = probe::call(tab, element.frame, operations::AIM, &request).await?;
    aim.check_offset(request.offset, &element.description)?;
    let point = aim.point_for(request.need, &element.description)?;
    let mut reach = Reach { frame: element.frame, point, on_screen: point, rect: None, moving: aim.moving };
    let mut frame = element.frame;
    while let Some(owner) = page.frame_owner(frame) {
        let owner = targets::element(tab, page, owner).await?;
        let need = request.need.min(Need::Hover);
        let outer = AimRequest { target: owner.reference, need, offset: Some(reach.on_screen), ..request };
        let aim: Aim = probe::call(tab, owner.frame, operations::AIM, &outer).await?;
        reach.on_screen = aim.point_for(need, &element.description)?;
        reach.moving |= aim.moving;
        frame = owner.frame;
    }
    let (x, y) = (aim.rect.x + reach.on_screen.x - point.x, aim.rect.y + reach.on_screen.y - point.y);
    Ok(Reach { rect: Some(Rect { x, y, ..aim.rect }), ..reach })
}

impl Action<'_> {
    /// Waits until the element is ready for `need`, or says what stands in the way.
    pub async fn aim(&mut self, element: &Element, need: Need, offset: Option<Point>) -> Result<Reach> {
        let (give_up_at, still_enough_at) = (target_deadline(self.tab), clock::now() + AIM_TIMEOUT_MS);
        let mut unseen = unseen_in(&self.page, element).filter(|_| need >= Need::Hover);
        for attempts in 0.. {
            let spares_locked = unseen.is_some();
            let request = AimRequest {
                target: element.reference,
                need,
                offset,
                thorough: attempts == 0,
                spares_locked,
            };
            let mut reached = reach(self.tab, &mut self.page, element, request).await;
            if let Some(why) = unseen.filter(|_| reached.as_ref().err().is_none_or(is_passing))
                && !(reached.is_ok() && aim::may_go_on(why, need))
            {
                unseen = self.try_to_bring_out(element, reached.as_ref().ok()).await?;
                reached = unseen.map_or(reached, |why| Err(aim::refusal(why, &element.description)));
            }
            match reached {
                Ok(reach) if !reach.moving || clock::now() > still_enough_at => {
                    self.tab.call().on_timeout(None);
                    return Ok(reach);
                }
                Ok(_) => {}
                Err(error) if is_passing(&error) && clock::now() < give_up_at => {
                    self.tab.call().on_timeout(error)
                }
                Err(error) if error.reason == Reason::RefNotFound => {
                    self.find_twin(element, &error).await?;
                    if clock::now() >= give_up_at {
                        return Err(error);
                    }
                    self.tab.call().on_timeout(error);
                    continue;
                }
                Err(error) => return Err(error),
            }
            clock::sleep(aim::retry_delay_ms(attempts)).await;
        }
        unreachable!("the attempts are not counted to an end")
    }

    /// Rests the pointer on something unseen, which has been scrolled to. Says why it still does not show.
    async fn try_to_bring_out(&mut self, element: &Element, reach: Option<&Reach>) -> Result<Option<Unseen>> {
        if let Some(reach) = reach {
            let effect = self.tab.call().effect.get();
            self.perform(reach.frame, mouse::hover(reach.point, true)).await?;
            self.tab.call().effect.set(effect);
        }
        Ok(unseen_in(&capture::page(self.tab, Some(&Query::Ref(element.reference))).await?, element))
    }

    /// Has the ref of an element that has just `left` go to its twin, or fails as a stale ref does.
    async fn find_twin(&self, element: &Element, left: &Error) -> Result<()> {
        let query = Query::Ref(element.reference);
        let mut page = capture::page(self.tab, Some(&query)).await.map_err(|_| left.clone())?;
        targets::resolve(self.tab, &mut page, &query).await?;
        targets::check_unchanged(self.tab, &page, element.reference)
    }

    /// Follows a point of the viewport, or its middle, into the frame that lies there.
    pub async fn spot(&mut self, at: Option<Point>) -> Result<Reach> {
        self.name_frames().await?;
        let mut spot: Spot = probe::call(self.tab, TOP_FRAME, operations::SPOT_AT, &at).await?;
        let on_screen = spot.point.ok_or_else(|| {
            Error::new(Reason::InvalidArgument, "that point is outside the viewport")
                .with_hint("`bsk observe` gives its size on the @view line.")
        })?;
        let mut reach = Reach { frame: TOP_FRAME, point: on_screen, on_screen, rect: None, moving: false };
        while let Some((owner, point)) = spot.frame
            && let Some(frame) = self.frame_behind(owner)
        {
            spot = probe::call(self.tab, frame, operations::SPOT_AT, &Some(point)).await?;
            (reach.frame, reach.point) = (frame, point);
        }
        Ok(reach)
    }
}

fn unseen_in(page: &Page, element: &Element) -> Option<Unseen> {
    page.unseen_by_pointer(page.node_of(element.reference)?)
}

fn is_passing(error: &Error) -> bool {
    matches!(error.reason, Reason::ElementNotVisible | Reason::ElementDisabled | Reason::ElementCovered)
}
