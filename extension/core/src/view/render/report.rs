//! Writing a change report within its budget, with what matters most first.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::ops::Range;

use super::lines::Part;
use super::options::RenderOptions;
use super::rows::is_cell;
use crate::view::tree::outline::{Line, LineKind, Outline, count};

/// How many removed lines are quoted; the rest are counted.
const MAX_QUOTED_REMOVALS: usize = 4;
const MAX_REMOVAL_CHARS: usize = 120;
/// Outside the main region, this many changes come before the bulk of those in it. One may be a toast with no role.
const EARLY_OTHERS: usize = 3;
const REORDERED: &str = "… in a new order:\n";
const USABLE: &str = "… now usable:\n";

/// The lines of the new outline that a report is about.
#[derive(Default)]
pub(super) struct Changes {
    /// By line: `+` if it is new, and `~` if it has changed or moved.
    pub marks: Vec<Option<char>>,
    /// The lines to print, in reading order.
    pub wanted: Vec<usize>,
    /// What to print for a line, where that is not its text.
    pub texts: BTreeMap<usize, String>,
    /// The lists that stand in a new order.
    pub lists: Vec<Range<usize>>,
}

impl Changes {
    fn text<'a>(&'a self, outline: &'a Outline, index: usize) -> &'a str {
        self.texts.get(&index).unwrap_or(&outline.lines[index].text)
    }

    /// Writes as many as fit in `room` characters, and gives those lines.
    pub fn write(&self, text: &mut String, outline: &Outline, room: usize) -> BTreeSet<usize> {
        let room = room.saturating_sub(self.lists.len().min(4) * REORDERED.len());
        let mut others = 0;
        let mut ranked = Vec::with_capacity(self.wanted.len());
        for (&index, trails) in self.wanted.iter().zip(outline.trailing(&self.wanted)) {
            let part = outline.part(index);
            others += usize::from(part == Part::Other);
            let rank = match part {
                Part::Other if others <= EARLY_OTHERS => (Part::Main, false, false),
                _ => (part, !outline.lines[index].on_screen, trails),
            };
            ranked.push((rank, part != Part::Other, index, part));
        }
        ranked.sort_unstable();

        let (mut parts, mut used) = (BTreeMap::<Part, BTreeSet<usize>>::new(), 0);
        let mut has_change = false;
        for (.., index, part) in ranked {
            let shown = parts.entry(part).or_default();
            // The line that each change stands under is context enough.
            let new = || outline.lines[index].parent.into_iter().chain([index]);
            let cost = |it: usize| 3 + outline.lines[it].indent() + self.text(outline, it).chars().count();
            used += new().filter(|it| !shown.contains(it)).map(cost).sum::<usize>();
            if used > room && has_change {
                break;
            }
            shown.extend(new());
            has_change |= self.marks[index].is_some();
        }
        for (&part, shown) in &parts {
            let is_own = |index: &&usize| outline.part(**index) == part;
            let heads: BTreeSet<_> =
                self.lists.iter().filter_map(|it| shown.range(it.clone()).find(is_own)).collect();
            for index in shown {
                if heads.contains(index) {
                    text.push_str(REORDERED);
                }
                let is_marked_elsewhere =
                    parts.get(&outline.part(*index)).is_some_and(|it| it.contains(index));
                let mark = self.marks[*index].filter(|_| is_own(&index) || !is_marked_elsewhere);
                let line = match self.texts.get(index) {
                    Some(line) => line.into(),
                    None => outline.lines[*index].text_without(false, |other| shown.contains(&other)),
                };
                write_line(text, outline, shown, *index, mark.unwrap_or(' '), &line);
            }
        }
        parts.into_values().flatten().collect()
    }
}

fn write_line(
    text: &mut String,
    outline: &Outline,
    shown: &BTreeSet<usize>,
    index: usize,
    mark: char,
    line: &str,
) {
    let depth = outline.ancestors(index).take(8).take_while(|outer| shown.contains(outer)).count();
    _ = writeln!(text, "{mark} {}{line}", "  ".repeat(depth));
}

/// Lists the controls on screen that are not `told` yet, for when a dialog has stopped blocking them.
pub(super) fn write_usable(text: &mut String, outline: &Outline, told: &mut BTreeSet<usize>, room: usize) {
    let is_usable = |&index: &usize| {
        let line = &outline.lines[index];
        line.kind == LineKind::Control
            && !told.contains(&index)
            && !line.notes().any(|note| matches!(note, "disabled" | "inert" | "unseen"))
    };
    let on_screen = outline.selected_lines(&RenderOptions { viewport: true, ..Default::default() });
    let usable: Vec<_> = on_screen.into_iter().filter(is_usable).collect();
    let trailing = outline.trailing(&usable);
    let mut ranked: Vec<_> =
        usable.iter().zip(trailing).map(|(&it, trails)| (trails, outline.part(it), it)).collect();
    ranked.sort_unstable();
    let mut used = USABLE.len();
    let fits = |&index: &usize| {
        used += 5 + outline.lines[index].text.chars().count();
        used <= room
    };
    let shown: BTreeSet<_> = ranked.into_iter().map(|(.., index)| index).take_while(fits).collect();
    if !shown.is_empty() {
        text.push_str(USABLE);
    }
    shown.iter().for_each(|&index| write_line(text, outline, &shown, index, ' ', &outline.lines[index].text));
    if shown.len() < usable.len() {
        _ = writeln!(text, "… {} more: run observe", count(usable.len() - shown.len(), "control"));
    }
    told.extend(shown);
}

/// Names the outermost of the removed lines that matter most, without their refs, and counts the rest.
pub(super) fn removals(before: &Outline, removed: &[usize]) -> String {
    let is_outermost = |&index: &usize| {
        let parent = before.lines[index].parent.filter(|parent| removed.binary_search(parent).is_ok());
        // A bare `row` says nothing of what went.
        let is_bare = |line: &Line| line.kind == LineKind::Group && !line.text.contains(' ');
        !is_bare(&before.lines[index]) && parent.is_none_or(|parent| is_bare(&before.lines[parent]))
    };
    let mut quoted: Vec<_> = removed.iter().copied().filter(is_outermost).collect();
    // A few of a grid's many cells say nothing either.
    if quoted.iter().filter(|&&index| is_cell(&before.lines[index])).count() > 2 * MAX_QUOTED_REMOVALS {
        quoted.retain(|&index| !is_cell(&before.lines[index]));
    }
    quoted.sort_by_cached_key(|&index| before.part(index));
    quoted.truncate(MAX_QUOTED_REMOVALS);
    let mut text = String::new();
    quoted.iter().for_each(|&index| _ = writeln!(text, "- {}", cut(before.lines[index].wording())));
    if removed.len() > quoted.len() {
        let and = if quoted.is_empty() { "" } else { "and " };
        _ = writeln!(text, "- {and}{}", count(removed.len() - quoted.len(), "line"));
    }
    text
}

/// Shortens a line without leaving a quotation open.
fn cut(line: &str) -> String {
    let (mut in_quotes, mut escaped) = (false, false);
    for (number, (at, c)) in line.char_indices().enumerate() {
        if number >= MAX_REMOVAL_CHARS && !escaped {
            return format!("{}…{}", &line[..at], if in_quotes { "\"" } else { "" });
        }
        in_quotes ^= c == '"' && !escaped;
        escaped = c == '\\' && !escaped;
    }
    line.into()
}
