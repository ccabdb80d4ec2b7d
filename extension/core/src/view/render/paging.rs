//! Which lines go on which page of output.

use super::options::{MARGIN, RenderOptions};
use crate::view::tree::outline::{LineKind, Outline};

/// What a marker for skipped lines may take.
const GAP_COST: usize = 28;

impl Outline {
    /// The lines that these options show, in reading order.
    pub(crate) fn selected_lines(&self, options: &RenderOptions) -> Vec<usize> {
        let end = self.front.filter(|front| front.is_modal && !options.behind_modal);
        let end = end.map_or(self.lines.len(), |front| front.lines);
        let wanted = (0..end).filter(|&index| {
            let line = &self.lines[index];
            (!options.interactive || matches!(line.kind, LineKind::Control | LineKind::Heading))
                && (!options.viewport || line.on_screen)
        });
        let mut chosen = self.with_ancestors(wanted);
        chosen.retain(|&index| options.max_depth.is_none_or(|most| self.lines[index].depth < most));
        chosen
    }

    /// These lines, each after any of its ancestors that have not come yet.
    pub(crate) fn with_ancestors(&self, lines: impl Iterator<Item = usize>) -> Vec<usize> {
        let mut taken = vec![false; self.lines.len()];
        let mut out = Vec::new();
        for index in lines {
            let start = out.len();
            let lineage = std::iter::once(index).chain(self.ancestors(index));
            out.extend(lineage.take_while(|&line| !std::mem::replace(&mut taken[line], true)));
            out[start..].reverse();
        }
        out
    }

    /// The order in which lines are handed out: the front layer, what is on screen, what follows that,
    /// and last what has been scrolled past.
    pub(crate) fn by_priority(&self, chosen: &[usize]) -> Vec<usize> {
        let in_front = chosen.partition_point(|&index| self.front.is_some_and(|front| index < front.lines));
        let (front, page) = chosen.split_at(in_front);
        let first_in_view = |&index: &usize| {
            let (line, next) = (&self.lines[index], self.lines.get(index + 1));
            line.on_screen && !line.pinned && next.is_none_or(|next| next.parent != Some(index))
        };
        let is_scrolled = self.scroll[1] > 0;
        let (above, below) =
            page.split_at(page.iter().position(first_in_view).filter(|_| is_scrolled).unwrap_or(0));
        let on_screen = |index: &&usize| self.lines[**index].on_screen;
        let front = front.iter().filter(on_screen).chain(front);
        self.with_ancestors(front.chain(page.iter().filter(on_screen)).chain(below).chain(above).copied())
    }

    /// How many of these lines fit in `room` characters. At least one does.
    pub(crate) fn count_fitting(&self, lines: &[usize], chosen: &[usize], room: usize) -> usize {
        let mut taken = vec![false; chosen.len() + 2];
        let mut used = 0;
        let fits = |&&index: &&usize| {
            let line = &self.lines[index];
            used += MARGIN.len() + line.indent() + line.text.chars().count() + 1;
            // Each separate stretch of lines needs a marker before it.
            let at = chosen.partition_point(|&other| other < index) + 1;
            taken[at] = true;
            used = used + GAP_COST - GAP_COST * (usize::from(taken[at - 1]) + usize::from(taken[at + 1]));
            used <= room
        };
        lines.iter().take_while(fits).count().max(1).min(lines.len())
    }
}
