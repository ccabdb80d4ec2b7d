//! Keeping a report on many rows short: a line to a row, or a count of those that changed alike.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::lines::is_circumstance;
use super::report::Changes;
use crate::view::tree::outline::{Line, Outline};

/// Fewer changed rows are an edit, of which the agent wants the details.
const MIN_ROWS: usize = 3;
/// Of more controls than this that changed alike, as after "select all", only the first few are printed.
const MAX_ALIKE: usize = 8;
const ALIKE_PRINTED: usize = 3;

pub(super) fn is_cell(line: &Line) -> bool {
    matches!(line.role(), "cell" | "gridcell" | "rowheader")
}

/// Puts what is in each row on the row's own line, if many rows have changed in several places.
pub(super) fn join(changes: &mut Changes, outline: &Outline) {
    let role = |index: usize| outline.lines[index].role();
    let mut by_row = BTreeMap::<usize, usize>::new();
    for row in
        changes.wanted.iter().filter_map(|&it| outline.lineage(it).take(4).find(|&it| role(it) == "row"))
    {
        *by_row.entry(row).or_default() += 1;
    }
    let is_whole = |&(&row, &changed): &(&usize, &usize)| {
        let inner = &outline.lines[outline.subtree(row)][1..];
        let is_moved = || changes.lists.iter().any(|list| list.start <= row + inner.len() && row < list.end);
        let is_in_grid = || outline.lineage(row).any(|outer| matches!(role(outer), "grid" | "treegrid"));
        changed > 1
            && inner.iter().all(|line| line.role() != "row" && !line.text.starts_with('|'))
            && (inner.iter().any(is_cell) || is_in_grid() || is_moved())
    };
    let rows: Vec<_> = by_row.iter().filter(is_whole).map(|(&row, _)| outline.subtree(row)).collect();
    if rows.len() < MIN_ROWS {
        return;
    }
    let mut is_wanted = vec![false; outline.lines.len()];
    changes.wanted.iter().for_each(|&index| is_wanted[index] = true);
    for row in rows {
        let mut text = outline.lines[row.start].text.clone();
        // One ref is enough to act on a row, or to read it.
        let mut has_ref = outline.lines[row.start].reference.is_some();
        for index in row.clone().skip(1) {
            let line = &outline.lines[index];
            let changed = changes.texts.remove(&index);
            let is_plain = has_ref && is_cell(line) && changed.is_none() && line.notes().all(is_circumstance);
            let name = line.identity()[line.role().len()..].trim_start();
            let is_told_below = outline.subtree(index).len() > 1;
            match (is_plain, name) {
                (true, "") if is_told_below => {}
                (true, "") => text.push_str(" \"\""),
                (true, name) => text.extend([" ", name]),
                (false, _) => {
                    let own = line.text_without(false, |other| row.contains(&other));
                    text.extend([" ", changed.as_deref().unwrap_or(&own)]);
                }
            }
            has_ref |= line.reference.is_some();
        }
        let inner = &changes.marks[row.start + 1..row.end];
        let mark = if inner.iter().all(|&mark| mark == Some('+')) { '+' } else { '~' };
        changes.marks[row.start] = changes.marks[row.clone()].iter().any(Option::is_some).then_some(mark);
        changes.texts.insert(row.start, text);
        for list in changes.lists.iter_mut().filter(|list| row.contains(&list.start)) {
            list.start = row.start;
        }
        is_wanted[row.clone()].fill(false);
        is_wanted[row.start] = true;
    }
    changes.wanted = (0..is_wanted.len()).filter(|&index| is_wanted[index]).collect();
}

/// Unmarks most of the `restated` controls that have come to be in the same state, and gives lines that count them.
pub(super) fn sum_up(changes: &mut Changes, outline: &Outline, restated: &[usize]) -> String {
    let mut by_state = BTreeMap::<_, Vec<usize>>::new();
    for &index in restated {
        let line = &outline.lines[index];
        let notes = line.notes().filter(|note| !is_circumstance(note) && !note.starts_with("hint: "));
        let lost = changes.texts.get(&index).map_or("", |text| &text[line.text.len()..]);
        let state: String = notes.flat_map(|note| [" [", note, "]"]).chain([lost]).collect();
        by_state.entry((line.role(), state)).or_default().push(index);
    }
    let mut text = String::new();
    for ((role, state), alike) in by_state.into_iter().filter(|(_, alike)| alike.len() > MAX_ALIKE) {
        let rest = &alike[ALIKE_PRINTED..];
        for &index in rest {
            changes.marks[index] = None;
            // Its row has only been marked as selected too.
            let row = outline.lines[index].parent.filter(|&it| outline.lines[it].identity() == "row");
            row.into_iter().for_each(|row| changes.marks[row] = None);
        }
        let last = outline.lines[rest[rest.len() - 1]].identity();
        _ = writeln!(text, "… and {} more like {role}{state}, up to {last}", rest.len());
    }
    text
}
