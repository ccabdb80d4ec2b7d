//! One line for a long run of nameless boxes that all read the same, such as the days of a heat map.

use std::fmt::Write;

use crate::view::tree::outline::{Line, key_of};

/// Fewer may be a board or a keypad, whose places an agent counts.
const MIN_RUN: u32 = 33;

/// The run that the last lines make.
#[derive(Default)]
pub(super) struct Alike {
    /// Its first line, and where that is.
    first: Option<(Line, usize)>,
    length: u32,
}

impl Alike {
    /// Takes the last of `lines`, which is that of a control with nothing under it. False if it can be in no run.
    pub fn fold(&mut self, lines: &mut Vec<Line>) -> bool {
        let Some(line) = lines.last() else { return false };
        let Some((reference, said)) = line.reference.zip(wording(line)) else { return false };
        if !said.starts_with("clickable") || said.contains('"') {
            return false;
        }
        let kept = if self.length < MIN_RUN { self.length as usize } else { 1 };
        let run = self.first.as_ref().filter(|(first, at)| {
            // The refs in between must go without saying.
            (at + kept + 1, first.parent, wording(first)) == (lines.len(), line.parent, Some(said))
                && first.reference.is_some_and(|it| it.checked_add(self.length) == Some(reference))
        });
        let Some((first, at)) = run else {
            *self = Self { first: Some((line.clone(), lines.len() - 1)), length: 1 };
            return true;
        };
        self.length += 1;
        if self.length >= MIN_RUN {
            let on_screen = lines.drain(*at..).any(|line| line.on_screen);
            let mut all = Line { key: key_of((first.key, self.length)), on_screen, ..first.clone() };
            _ = write!(all.text, " [and {} like it, to e{reference}]", self.length - 1);
            lines.push(all);
        }
        true
    }
}

fn wording(line: &Line) -> Option<&str> {
    Some(line.text.split_once(' ')?.1)
}
