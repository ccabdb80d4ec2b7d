//! Whether a target is ready to be acted on.

use lendtab_protocol::text::{one_line, quote, shorten};
use lendtab_protocol::{Error, Reason, RefId};
use serde::{Deserialize, Serialize};

use super::step::Point;
use crate::view::{NodeId, Page, Unseen, comparable};

/// How long a target may take to become ready, unless the command sets its own timeout.
pub const AIM_TIMEOUT_MS: u64 = 2500;

/// How much an action asks of its target, least first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub enum Need {
    /// Where it is now, with no scrolling.
    Position,
    /// In view.
    Sight,
    /// In view, still and uncovered.
    Hover,
    /// Enabled too. A field may lie under its own placeholder.
    Typing,
    Click,
}

#[derive(Debug, Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct AimRequest {
    pub target: RefId,
    pub need: Need,
    /// The point to hit, from the top left of the target's box, or of a frame's content.
    pub offset: Option<Point>,
    /// Try each scroll alignment to get clear of sticky bars.
    pub thorough: bool,
    /// Leave alone the boxes that a person cannot scroll.
    pub spares_locked: bool,
}

impl AimRequest {
    /// One quick attempt at any point of the target.
    pub fn new(target: RefId, need: Need) -> Self {
        Self { target, need, offset: None, thorough: false, spares_locked: false }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Rect {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

impl Rect {
    pub fn middle(self) -> Point {
        Point { x: (self.x + self.width / 2.0).floor(), y: (self.y + self.height / 2.0).floor() }
    }

    pub fn contains(self, Point { x, y }: Point) -> bool {
        (self.x..=self.x + self.width).contains(&x) && (self.y..=self.y + self.height).contains(&y)
    }
}

#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Aim {
    pub attached: bool,
    /// None if nothing of it is drawn, or none of it can be brought into view.
    pub point: Option<Point>,
    pub rect: Rect,
    pub disabled: bool,
    pub moving: bool,
    pub cover: Option<Cover>,
    /// The element that makes it inert.
    pub inert: Option<Cover>,
    /// By `pointer-events`.
    pub ignores_pointer: bool,
}

/// What lies over a target.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Cover {
    pub reference: Option<RefId>,
    /// Such as `div#banner.sticky`.
    pub selector: String,
    pub text: String,
}

/// What is at a point of a frame.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Spot {
    /// None outside the viewport.
    pub point: Option<Point>,
    /// The frame element there, and the point inside it.
    pub frame: Option<(RefId, Point)>,
}

impl Aim {
    /// Refuses a point that lies outside a drawn target.
    pub fn check_offset(&self, offset: Option<Point>, description: &str) -> Result<(), Error> {
        let Rect { width, height, .. } = self.rect;
        let is_inside = |at: Point| (0.0..=width).contains(&at.x) && (0.0..=height).contains(&at.y);
        if width * height == 0.0 || offset.is_none_or(is_inside) {
            return Ok(());
        }
        let message = format!("that point is outside {description}, which is {width:.0}x{height:.0}");
        Err(Error::new(Reason::InvalidArgument, message)
            .with_hint("With a target, --x and --y count from its top left."))
    }

    /// The point to act on, or what stands in the way. Movement alone never forbids an action.
    pub fn point_for(&self, need: Need, description: &str) -> Result<Point, Error> {
        let refuse = |reason, why: &str| Err(Error::new(reason, format!("{description} {why}")));
        let is_blocked = need >= Need::Hover && self.point.is_some();
        if let Some(root) = self.inert.as_ref().filter(|_| is_blocked) {
            let why = format!("{description} is inert: the page has switched off {}", root.describe());
            return Err(Error::new(Reason::ElementDisabled, why)
                .with_hint("Finish or close what the page has put in its place; `bsk observe` shows it."));
        }
        match (self.point, &self.cover) {
            _ if !self.attached => refuse(Reason::RefNotFound, "has left the page"),
            (None, _) => refuse(Reason::ElementNotVisible, "is not visible"),
            _ if self.disabled && need >= Need::Typing => refuse(Reason::ElementDisabled, "is disabled"),
            _ if self.ignores_pointer && is_blocked => {
                refuse(Reason::ElementDisabled, "ignores the pointer (pointer-events: none)")
            }
            (_, Some(cover)) if need >= Need::Hover => {
                refuse(Reason::ElementCovered, &format!("is covered by {}", cover.describe()))
            }
            (Some(point), _) => Ok(point),
        }
    }
}

/// Whether a pointer that has found its way to something unseen may go on. Finding it proves that it is not cut
/// off, and hovering is how a person brings out what is transparent.
pub fn may_go_on(why: Unseen, need: Need) -> bool {
    matches!(why, Unseen::Clipped | Unseen::OutOfReach) || (why, need) == (Unseen::Transparent, Need::Hover)
}

/// How much of an element's text some words are.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Words {
    Part,
    Whole,
}

/// None if the point makes no difference, as in a button or a link.
pub fn words_in(page: &Page, id: NodeId, words: &str) -> Option<Words> {
    let is_one_control = |it| matches!(page.role(it), "button" | "link" | "option" | "menuitem" | "tab");
    let is_whole = comparable(page.text(id)) == comparable(words);
    let is_pressed = page.self_and_ancestors(id).take(3).any(is_one_control) || page.tag(id) == "input";
    (!is_pressed).then_some(if is_whole { Words::Whole } else { Words::Part })
}

/// The refusal to act on something that a person cannot see.
pub fn refusal(why: Unseen, description: &str) -> Error {
    let hint = match why {
        Unseen::OutOfReach => {
            "Open whatever slides it in, or make room with `bsk window resize`. Keys may reach it, such as Tab, or ArrowDown in a list."
        }
        Unseen::Clipped => {
            "Expand or page through what holds it. If a script scrolls that box, use `bsk scroll-to`."
        }
        _ => "Do what makes the page show it, or click what it draws in its place.",
    };
    let description = description.replace(" [unseen]", "");
    Error::new(Reason::ElementNotVisible, format!("{description} is {}", why.words())).with_hint(hint)
}

impl Cover {
    fn describe(&self) -> String {
        let reference = self.reference.map(|id| format!("@e{id} ")).unwrap_or_default();
        let text = self.text.split_whitespace().collect::<Vec<_>>().join(" ");
        let text = if text.is_empty() { text } else { format!(" {}", quote(&shorten(&text, 80))) };
        format!("{reference}{}{text}", shorten(&one_line(&self.selector), 60))
    }
}

/// The pause before each further attempt.
pub fn retry_delay_ms(attempts_made: usize) -> u64 {
    [0, 20, 50].get(attempts_made).copied().unwrap_or(100)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_need_minds_its_own_obstacles() {
        let cover = Cover { reference: None, selector: "div#veil".into(), text: "We use\n cookies".into() };
        let aim = Aim {
            attached: true,
            point: Some(Point::default()),
            disabled: true,
            cover: Some(cover),
            ..Default::default()
        };
        assert!(aim.point_for(Need::Sight, "it").is_ok());
        assert_eq!(
            aim.point_for(Need::Hover, "it").unwrap_err().message,
            r#"it is covered by div#veil "We use cookies""#
        );
        assert_eq!(aim.point_for(Need::Click, "it").unwrap_err().reason, Reason::ElementDisabled);
    }
}
