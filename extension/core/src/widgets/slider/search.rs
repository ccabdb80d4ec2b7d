//! The keys that bring a slider to its goal, with one jump if that is far.

use lendtab_protocol::text::{quote, shorten};

use super::{Goal, Slider};

/// The keys for more and for less, in the order in which they are tried.
const ARROWS: [[&str; 2]; 3] =
    [["ArrowRight", "ArrowLeft"], ["ArrowUp", "ArrowDown"], ["ArrowLeft", "ArrowRight"]];
/// More steps than this are worth a jump.
const FEW_STEPS: f64 = 8.0;
/// More steps than this are worth finding out what a page key does.
const MANY_STEPS: f64 = 60.0;
const MAX_MOVES: usize = 1000;
const LISTED: usize = 25;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Move {
    Arrow(&'static str),
    Page(&'static str),
    /// Gives an input this value.
    Set(f64),
    /// Drags the thumb as near as it will go.
    Drag,
    Arrived,
    Stuck,
}

pub struct Search {
    pub goal: Goal,
    /// The pairs of arrows that may still work, the one in use first.
    arrows: Vec<[&'static str; 2]>,
    /// What an arrow adds to the number that is sought, and to the page's own.
    step: Option<(f64, f64)>,
    page: Option<f64>,
    has_jumped: bool,
    /// Words are sought upwards first.
    has_turned: bool,
    /// Each reading, with the move that followed it.
    trail: Vec<(Slider, Move)>,
}

impl Search {
    pub fn new(goal: Goal, takes_keys: bool) -> Self {
        let arrows = if takes_keys { ARROWS.into() } else { Vec::new() };
        Self { goal, arrows, step: None, page: None, has_jumped: false, has_turned: false, trail: Vec::new() }
    }

    pub fn next(&mut self, slider: &Slider) -> Move {
        let last = self.trail.last().cloned();
        let was_set = matches!(last, Some((_, Move::Set(_)))) && !slider.is_stepless;
        let next = match self.goal.gap(slider) {
            // Many sliders tell their application only when a key or the pointer is let go.
            Some(gap) if gap == 0.0 && was_set && !self.arrows.is_empty() => {
                self.arrow(slider.now <= slider.min)
            }
            _ if self.goal.is_met(slider) => Move::Arrived,
            _ if self.trail.len() >= MAX_MOVES => Move::Stuck,
            Some(gap) => self.towards(slider, gap, last),
            None => self.scan(slider, last),
        };
        self.trail.push((slider.clone(), next));
        next
    }

    fn arrow(&self, more: bool) -> Move {
        self.arrows.first().map_or(Move::Stuck, |keys| Move::Arrow(keys[usize::from(!more)]))
    }

    fn towards(&mut self, slider: &Slider, gap: f64, last: Option<(Slider, Move)>) -> Move {
        let gap_before = last.as_ref().and_then(|(before, _)| self.goal.gap(before)).unwrap_or(gap);
        let gained = gap_before - gap;
        match &last {
            Some((before, Move::Arrow(_)))
                if before.reading() == slider.reading() && before.now == slider.now =>
            {
                if self.step.is_some() {
                    return Move::Stuck;
                }
                self.arrows.remove(0);
            }
            Some((before, Move::Arrow(_))) if gained != 0.0 => {
                if self.step.is_none() && gained * gap_before < 0.0 {
                    self.arrows[0].reverse();
                }
                let own = slider.now.zip(before.now).map_or(0.0, |(now, was)| now - was);
                self.step = Some((gained.abs(), own.abs()));
                if gap * gap_before < 0.0 {
                    return self.jump(slider, gap);
                }
            }
            Some((_, Move::Page(_))) => {
                let is_useful = gained * gap_before > 0.0;
                self.page = Some(if is_useful { gained.abs() } else { f64::INFINITY });
            }
            _ => {}
        }
        let steps = self.step.map_or(0.0, |(step, _)| gap.abs() / step);
        if self.arrows.is_empty() || (!self.has_jumped && (steps > FEW_STEPS || slider.is_stepless)) {
            self.jump(slider, gap)
        } else if self.page.map_or(steps > MANY_STEPS, |page| gap.abs() > page * 0.51) {
            Move::Page(if gap > 0.0 { "PageUp" } else { "PageDown" })
        } else {
            self.arrow(gap > 0.0)
        }
    }

    fn jump(&mut self, slider: &Slider, gap: f64) -> Move {
        if std::mem::replace(&mut self.has_jumped, true) {
            return Move::Stuck;
        }
        let Some(now) = slider.now.filter(|_| slider.is_input) else { return Move::Drag };
        let (step, own_step) = self.step.unwrap_or((1.0, 1.0));
        // The last step is left to a key.
        let short = if self.step.is_some() && !slider.is_stepless { gap.signum() * step } else { 0.0 };
        let value = now + (gap - short) / step * own_step;
        let stop_at =
            |value: f64, &other: &f64| if (value - other) * (now - other) < 0.0 { other } else { value };
        Move::Set(slider.others.iter().fold(value, stop_at))
    }

    /// Goes through its positions, up to one end and then down to the other.
    fn scan(&mut self, slider: &Slider, last: Option<(Slider, Move)>) -> Move {
        let Some((before, _)) = last else { return self.arrow(true) };
        let has_moved = (before.now, &before.text) != (slider.now, &slider.text);
        let meets_other = slider.now.is_some_and(|now| slider.others.contains(&now));
        if has_moved {
            self.step = Some((1.0, 1.0));
        }
        if !has_moved || meets_other {
            if self.has_turned && self.step.is_some() {
                return Move::Stuck;
            } else if self.has_turned {
                self.arrows.remove(0);
            }
            self.has_turned = !self.has_turned;
        }
        self.arrow(!self.has_turned)
    }

    /// What it was seen to take instead, as a hint.
    pub fn instead(&self) -> String {
        let mut seen: Vec<_> = self.trail.iter().map(|(slider, _)| slider).collect();
        seen.sort_by(|a, b| a.now.unwrap_or(0.0).total_cmp(&b.now.unwrap_or(0.0)));
        seen.dedup_by_key(|it| it.reading());
        let name = |slider: &Slider| quote(&shorten(&slider.reading(), 40));
        let nearest = |side: f64| {
            let gaps = seen.iter().filter_map(|&it| Some((self.goal.gap(it)? * side, it)));
            gaps.filter(|(gap, _)| *gap > 0.0).min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, it)| name(it))
        };
        match (nearest(1.0), nearest(-1.0)) {
            _ if seen.len() < 2 => "It does not move that way, by keys or by the pointer.".into(),
            (Some(below), Some(above)) => format!("The nearest that it takes are {below} and {above}."),
            (Some(end), None) | (None, Some(end)) => format!("It came no nearer than {end}."),
            (None, None) => {
                let listed: Vec<_> = seen.iter().take(LISTED).map(|it| name(it)).collect();
                format!(
                    "It takes {}{}.",
                    listed.join(", "),
                    if seen.len() > LISTED { " and more" } else { "" }
                )
            }
        }
    }
}
