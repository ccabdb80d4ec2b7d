//! Where to move a pressed thumb next, in pixels along its track from where it was pressed.

use super::{Goal, Slider};

const FIRST_PX: f64 = 8.0;
/// No step of a slider is wider.
const WIDEST_STEP_PX: f64 = 512.0;
const MAX_MOVES: usize = 32;

#[derive(Default)]
pub struct Dragging {
    at: f64,
    /// Each place that was tried, with the gap that was left there.
    tried: Vec<(f64, f64)>,
    is_over: bool,
}

impl Dragging {
    /// None when it is time to let go.
    pub fn next(&mut self, goal: &Goal, slider: &Slider) -> Option<f64> {
        let gap = goal.gap(slider).filter(|&gap| gap != 0.0 && !self.is_over)?;
        self.tried.push((self.at, gap));
        let untried = |&px: &f64| self.tried.len() < MAX_MOVES && self.tried.iter().all(|it| it.0 != px);
        let next = self.estimate().map(f64::round).filter(untried);
        self.is_over = next.is_none();
        let best = self.tried.iter().min_by(|a, b| a.1.abs().total_cmp(&b.1.abs()))?.0;
        self.at = next.unwrap_or(best);
        Some(self.at)
    }

    fn estimate(&self) -> Option<f64> {
        let (first, last) = (self.tried[0], *self.tried.last()?);
        // Of equally near ones, the latest is furthest along.
        let nearest = |side: f64| {
            let on_side = self.tried.iter().rev().filter(|it| it.1 * side > 0.0);
            on_side.min_by(|a, b| a.1.abs().total_cmp(&b.1.abs())).copied()
        };
        if let (Some(below), Some(above)) = (nearest(1.0), nearest(-1.0)) {
            let share = (below.1 / (below.1 - above.1)).clamp(0.25, 0.75);
            return Some(below.0 + (above.0 - below.0) * share);
        }
        if last.1 == first.1 {
            // Nothing has moved yet. More is usually ahead, but a track may run backwards.
            let ahead = first.1.signum();
            return match last.0 * ahead {
                0.0 => Some(ahead * FIRST_PX),
                px if px.abs() < WIDEST_STEP_PX => Some(last.0 * 2.0),
                px => (px > 0.0).then_some(-ahead * FIRST_PX),
            };
        }
        // A short move says little about the scale, and going too far could push another thumb along.
        let further = last.1 * last.0 / (first.1 - last.1) * 0.8;
        let limit = 2.0 * last.0.abs().max(FIRST_PX);
        let has_stalled = self.tried.iter().filter(|it| it.1 == last.1).count() > 4;
        (!has_stalled).then(|| last.0 + further.signum() * further.abs().clamp(1.0, limit))
    }
}
