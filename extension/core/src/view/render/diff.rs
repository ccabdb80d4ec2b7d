//! What changed between two outlines.

use std::collections::BTreeSet;
use std::fmt::Write;

use imara_diff::{Algorithm, Diff, InternedInput};
use lendtab_protocol::RefId;
use lendtab_protocol::text::quote;

use super::options::Rendered;
use super::reorder;
use crate::view::distil::outline::{CHARACTERS_PER_TOKEN, Line, LineKind, Outline, count};

/// How many removed lines are quoted; the rest are counted.
const MAX_QUOTED_REMOVALS: usize = 4;
const MAX_REMOVAL_CHARS: usize = 120;
/// Room kept for the lines that say what was left out.
const FOOTER_COST: usize = 70;
const REORDERED: &str = "… in a new order:\n";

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
        let lists = reordering.spans(self, &marks);
        let mut text = String::from("@changes (untrusted page text)\n");
        if retitled {
            _ = writeln!(text, "~ title {}", quote(&self.title));
        }
        let removals = summarise(before, &removed);
        let budget = max_tokens.saturating_mul(CHARACTERS_PER_TOKEN);
        let room = budget.saturating_sub(text.chars().count() + removals.chars().count() + FOOTER_COST);

        let room = room.saturating_sub(lists.len().min(4) * REORDERED.len());
        // An order shows only with the lines that stayed where they were.
        let mut is_wanted: Vec<_> = marks.iter().map(Option::is_some).collect();
        lists.iter().for_each(|list| is_wanted[list.clone()].fill(true));
        let changed: Vec<_> = (0..marks.len()).filter(|&index| is_wanted[index]).collect();
        // The line that each change stands under is context enough.
        let with_parent = |&index: &usize| self.lines[index].parent.into_iter().chain([index]);
        let on_screen = changed.iter().filter(|&&index| self.lines[index].on_screen);
        let (mut shown, mut used) = (BTreeSet::new(), 0);
        for index in on_screen.chain(&changed).flat_map(with_parent) {
            if !shown.contains(&index) {
                used += 3 + self.lines[index].indent() + self.lines[index].text.chars().count();
                if used > room && shown.iter().any(|&index: &usize| marks[index].is_some()) {
                    break;
                }
                shown.insert(index);
            }
        }
        let heads: BTreeSet<_> = lists.iter().filter_map(|list| shown.range(list.clone()).next()).collect();
        for &index in &shown {
            if heads.contains(&index) {
                text.push_str(REORDERED);
            }
            let depth = self.ancestors(index).take(8).take_while(|outer| shown.contains(outer)).count();
            let (mark, line) = (marks[index].unwrap_or(' '), &self.lines[index].text);
            _ = writeln!(text, "{mark} {}{line}", "  ".repeat(depth));
        }
        let left_out = changed.iter().filter(|index| !shown.contains(index)).count();
        if left_out > 0 {
            _ = writeln!(text, "… {} more changed: run observe", count(left_out, "line"));
        }
        text.push_str(&removals);
        text.pop();
        let ref_count = shown.iter().filter(|&&index| self.lines[index].reference.is_some()).count();
        Some(Rendered { text, ref_count, truncated: left_out > 0, next_cursor: None })
    }

    /// A mark for each of our lines that is new (`+`), or changed or moved (`~`), and the lines that went.
    fn compare(&self, before: &Outline) -> (Vec<Option<char>>, Vec<usize>) {
        let mut input = InternedInput::default();
        input.update_before(before.lines.iter().map(|line| line.key));
        input.update_after(self.lines.iter().map(|line| line.key));
        let diff = Diff::compute(Algorithm::Myers, &input);
        let refs = |outline: &Outline| outline.lines.iter().filter_map(|line| line.reference).collect();
        let mut marks = vec![None; self.lines.len()];
        let mut removed = Vec::new();
        if diff.hunks().next().is_none() {
            return (marks, removed);
        }
        let (old_refs, new_refs): (BTreeSet<_>, BTreeSet<_>) = (refs(before), refs(self));
        let is_among = |line: &Line, refs: &BTreeSet<_>| line.reference.is_some_and(|id| refs.contains(&id));
        for hunk in diff.hunks() {
            let old = (hunk.before.start as usize..hunk.before.end as usize)
                .filter(|&index| !is_among(&before.lines[index], &new_refs));
            let mut old = old.peekable();
            let is_rewrite = hunk.before.len() == hunk.after.len();
            let new = hunk.after.start as usize..hunk.after.end as usize;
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

/// Names the outermost of the removed lines, without their refs, and counts the rest.
fn summarise(before: &Outline, removed: &[usize]) -> String {
    let is_outermost = |&&index: &&usize| {
        let parent = before.lines[index].parent.filter(|parent| removed.binary_search(parent).is_ok());
        // A bare `row` says nothing of what went.
        let is_bare = |line: &Line| line.kind == LineKind::Group && !line.text.contains(' ');
        !is_bare(&before.lines[index]) && parent.is_none_or(|parent| is_bare(&before.lines[parent]))
    };
    let mut text = String::new();
    let mut quoted = 0;
    for &index in removed.iter().filter(is_outermost).take(MAX_QUOTED_REMOVALS) {
        let line = &before.lines[index];
        let said =
            line.reference.and_then(|_| line.text.split_once(' ')).map_or(&*line.text, |(_, rest)| rest);
        _ = writeln!(text, "- {}", cut(said.trim_end_matches(" [focused]")));
        quoted += 1;
    }
    if removed.len() > quoted {
        _ = writeln!(
            text,
            "- {}{}",
            if quoted > 0 { "and " } else { "" },
            count(removed.len() - quoted, "line")
        );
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
