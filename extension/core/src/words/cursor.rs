//! Selecting with arrow keys, in an editor that keeps its own selection.

use unicode_normalization::char::is_combining_mark;

/// The key, and how often to press it with Shift, to bring a selection's end from byte `at` towards `goal`.
/// A line that wraps takes more presses than this, so the caller looks again and never overshoots by lines.
pub fn next_keys(text: &str, at: usize, goal: usize) -> Option<(&'static str, usize)> {
    let between = &text[at.min(goal)..at.max(goal)];
    let lines = between.matches('\n').count();
    let steps = between.chars().filter(|&c| !is_combining_mark(c)).count().max(1);
    match at.cmp(&goal) {
        std::cmp::Ordering::Equal => None,
        std::cmp::Ordering::Less if lines > 0 => Some(("ArrowDown", lines)),
        std::cmp::Ordering::Less => Some(("ArrowRight", steps)),
        std::cmp::Ordering::Greater => Some(("ArrowLeft", steps)),
    }
}
