//! What changed between two outlines.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use imara_diff::{Algorithm, Diff, InternedInput};
use lendtab_protocol::RefId;
use lendtab_protocol::text::quote;

use super::lines::is_circumstance;
use super::options::Rendered;
use super::report::{self, Changes};
use super::{reorder, rows};
use crate::view::tree::outline::{CHARACTERS_PER_TOKEN, FrontLayer, Line, Outline, count};

/// Room kept for the lines that say what was left out.
const FOOTER_COST: usize = 70;
/// The most that is spent on the controls that a dialog has stopped blocking.
const USABLE_CHARS: usize = 1000;

impl Outline {
    /// None if nothing changed apart from focus, scrolling and geometry.
    pub fn changes_since(&self, before: &Outline, max_tokens: usize) -> Option<String> {
        self.changes(before, max_tokens).map(|changes| changes.text)
    }

    /// Whether it says what `before` did, apart from the lines of `except` and from refs, which a redraw renews.
    pub fn reads_as(&self, before: &Outline, except: &[RefId]) -> bool {
        let counts = |line: &&Line| line.reference.is_none_or(|it| !except.contains(&it));
        let [old, new] = [before, self].map(|it| it.lines.iter().filter(counts).collect::<Vec<_>>());
        let is_same = |(old, new): (&&Line, &&Line)| old.key == new.key || old.wording() == new.wording();
        self.title == before.title && old.len() == new.len() && old.iter().zip(&new).all(is_same)
    }

    /// What `observe --diff` prints; 0 tokens is no limit. None if `before` is of another page.
    pub fn render_changes(&self, before: &Outline, max_tokens: usize) -> Option<Rendered> {
        let same_page = self.url.split('#').next() == before.url.split('#').next();
        let nothing = || Rendered { text: "no changes since the last look".into(), ..Default::default() };
        let max_tokens = if max_tokens == 0 { usize::MAX } else { max_tokens };
        same_page.then(|| self.changes(before, max_tokens).unwrap_or_else(nothing))
    }

    fn changes(&self, before: &Outline, max_tokens: usize) -> Option<Rendered> {
        let (mut marks, mut removed) = self.compare(before);
        let retitled = self.title != before.title;
        if !retitled && removed.is_empty() && marks.iter().all(Option::is_none) {
            return None;
        }
        let reordering = reorder::find(before, self);
        for &(old, new) in &reordering.moved {
            if let Ok(at) = removed.binary_search(&old) {
                removed.remove(at);
            }
            marks[new] = marks[new].map(|mark| if self.lines[new].reference.is_none() { '~' } else { mark });
        }
        let mut changes = Changes { marks, ..Default::default() };
        let restated = self.compare_states(before, &mut changes);
        let alike = rows::sum_up(&mut changes, self, &restated);
        self.drop_unseen(before, &mut changes.marks, &mut removed);
        changes.lists = reordering.spans(self, &changes.marks);
        // An order shows only with the lines that stayed where they were.
        let mut is_wanted: Vec<_> = changes.marks.iter().map(Option::is_some).collect();
        changes.lists.iter().for_each(|list| is_wanted[list.clone()].fill(true));
        changes.wanted = (0..is_wanted.len()).filter(|&index| is_wanted[index]).collect();
        rows::join(&mut changes, self);

        let mut text = String::from("@changes (untrusted page text)\n");
        if retitled {
            _ = writeln!(text, "~ title {}", quote(&self.title));
        }
        let ending = alike + &report::removals(before, &removed);
        let budget = max_tokens.saturating_mul(CHARACTERS_PER_TOKEN);
        let room = |text: &str| budget.saturating_sub(text.chars().count() + FOOTER_COST);
        let changes_room = room(&text).saturating_sub(ending.chars().count());
        let mut shown = changes.write(&mut text, self, changes_room);
        let left_out = changes.wanted.iter().filter(|index| !shown.contains(index)).count();
        if left_out > 0 {
            _ = writeln!(text, "… {} more changed: run observe", count(left_out, "line"));
        }
        text.push_str(&ending);
        if left_out == 0 && self.is_uncovered_since(before) {
            let room = room(&text).min(USABLE_CHARS);
            report::write_usable(&mut text, self, &mut shown, room);
        }
        text.pop();
        let ref_count = shown.iter().filter(|&&index| self.lines[index].reference.is_some()).count();
        Some(Rendered { text, ref_count, truncated: left_out > 0, ..Default::default() })
    }

    /// Whether a dialog has gone, and left the page or an earlier dialog.
    fn is_uncovered_since(&self, before: &Outline) -> bool {
        // A list of choices or a spinner also covers the page, but only for a moment.
        let is_dialog = |front: &FrontLayer| {
            front.is_modal
                || before.lines[..front.lines].iter().any(|it| matches!(it.role(), "button" | "clickable"))
        };
        let Some(front) = before.front.filter(is_dialog) else { return false };
        let was_behind = |first: &Line| before.lines[front.lines..].iter().any(|line| line.key == first.key);
        let was_in_front = |first: &Line| before.lines.first().is_some_and(|line| line.key == first.key);
        self.front.is_none()
            || self.lines.first().is_some_and(|first| was_behind(first) && !was_in_front(first))
    }

    /// Names the states that a control has lost, which its line cannot show. Gives the controls of which only a
    /// state has changed.
    fn compare_states(&self, before: &Outline, changes: &mut Changes) -> Vec<usize> {
        let mut restated = Vec::new();
        let changed = (0..self.lines.len()).filter(|&index| changes.marks[index] == Some('~'));
        let changed: BTreeMap<_, _> =
            changed.filter_map(|index| Some((self.lines[index].reference?, index))).collect();
        let has_other_front = self.front.is_some() != before.front.is_some();
        for old in before.lines.iter().take(if changed.is_empty() { 0 } else { usize::MAX }) {
            let Some(&index) = old.reference.and_then(|it| changed.get(&it)) else { continue };
            let new = &self.lines[index];
            // A dialog does that to all that is behind it.
            let apart_from_inert =
                |line: &Line| line.without_notes(|note| note == "inert" || is_circumstance(note));
            if has_other_front && old.key != new.key && apart_from_inert(old) == apart_from_inert(new) {
                changes.marks[index] = None;
                continue;
            }
            if old.key != new.key && old.without_notes(|_| true) == new.without_notes(|_| true) {
                restated.push(index);
            }
            let is_lost = |note: &&str| is_state(note) && !new.notes().any(|now| takes_place_of(now, note));
            let lost: Vec<_> = old.notes().filter(is_lost).collect();
            if !lost.is_empty() {
                changes.texts.insert(index, format!("{} [no longer {}]", new.text, lost.join(", ")));
            }
        }
        restated.sort_unstable();
        restated
    }

    /// Leaves out what is said only to screen readers, unless nothing else has changed.
    fn drop_unseen(&self, before: &Outline, marks: &mut [Option<char>], removed: &mut Vec<usize>) {
        let marked = (0..marks.len()).filter(|&index| marks[index].is_some());
        let (unseen, seen): (Vec<_>, Vec<_>) = marked.partition(|&index| self.lines[index].is_unseen_text());
        let was_seen = |&index: &usize| !before.lines[index].is_unseen_text();
        if !seen.is_empty() || removed.iter().any(was_seen) {
            unseen.into_iter().for_each(|index| marks[index] = None);
            removed.retain(was_seen);
        }
    }

    /// A mark for each of our lines that is new (`+`), or changed or moved (`~`), and the lines that went.
    fn compare(&self, before: &Outline) -> (Vec<Option<char>>, Vec<usize>) {
        let (start, [old_part, new_part]) = self.differing_lines(before);
        let mut input = InternedInput::default();
        input.update_before(old_part.iter().map(|line| line.key));
        input.update_after(new_part.iter().map(|line| line.key));
        let diff = Diff::compute(Algorithm::Myers, &input);
        let refs = |lines: &[Line]| lines.iter().filter_map(|line| line.reference).collect();
        let mut marks = vec![None; self.lines.len()];
        let mut removed = Vec::new();
        if diff.hunks().next().is_none() {
            return (marks, removed);
        }
        let (old_refs, new_refs): (BTreeSet<_>, BTreeSet<_>) = (refs(old_part), refs(new_part));
        let is_among = |line: &Line, refs: &BTreeSet<_>| line.reference.is_some_and(|id| refs.contains(&id));
        for hunk in diff.hunks() {
            let old = (start + hunk.before.start as usize..start + hunk.before.end as usize)
                .filter(|&index| !is_among(&before.lines[index], &new_refs));
            let mut old = old.peekable();
            let is_rewrite = hunk.before.len() == hunk.after.len();
            let new = start + hunk.after.start as usize..start + hunk.after.end as usize;
            for (line, mark) in self.lines[new.clone()].iter().zip(&mut marks[new]) {
                let replaces = |&old: &usize| {
                    is_rewrite && line.reference.is_none() && before.lines[old].kind == line.kind
                };
                let is_change = is_among(line, &old_refs) || old.next_if(replaces).is_some();
                *mark = Some(if is_change { '~' } else { '+' });
            }
            removed.extend(old);
        }
        (marks, removed)
    }
}

/// Whether a note says something that can stop being so.
fn is_state(note: &str) -> bool {
    const STATES: [&str; 19] = [
        "checked",
        "mixed",
        "selected",
        "pressed",
        "expanded",
        "current",
        "active",
        "ascending",
        "descending",
        "disabled",
        "inert",
        "readonly",
        "required",
        "invalid",
        "busy",
        "bold",
        "struck",
        "unseen",
        "broken",
    ];
    STATES.contains(&note) || note.starts_with("class: ") || note.starts_with("title: ")
}

/// Whether the note `now` says what has become of the state `was`.
fn takes_place_of(now: &str, was: &str) -> bool {
    const OPPOSITES: [[&str; 2]; 3] =
        [["expanded", "collapsed"], ["checked", "mixed"], ["ascending", "descending"]];
    now.split(':').next() == was.split(':').next()
        || OPPOSITES.iter().any(|it| it.contains(&now) && it.contains(&was))
}
