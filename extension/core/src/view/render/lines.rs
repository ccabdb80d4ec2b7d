//! Reading a line of an outline back: what it says, and how much it matters.

use std::ops::Range;

use crate::view::tree::outline::{Line, LineKind, Outline};

/// Of more rows than this, the later ones are the first to be cut.
const LEADING_ROWS: usize = 5;
/// The same for other lines of one kind.
const LEADING_LINES: usize = 12;

/// The parts of a page, the most important first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Part {
    /// Dialogs and alerts.
    Urgent,
    /// The main region, and lists that drop down over the page.
    Main,
    Other,
    /// Headers, menus, sidebars and footers.
    Surround,
    BehindModal,
}

impl Line {
    /// What it says, apart from its ref and its focus.
    pub(super) fn wording(&self) -> &str {
        let said = self.reference.and_then(|_| self.text.split_once(' ')).map_or(&*self.text, |(_, it)| it);
        said.trim_end_matches(" [focused]")
    }

    /// Empty for quoted text.
    pub(super) fn role(&self) -> &str {
        self.wording().split([' ', '"']).next().unwrap_or_default()
    }

    /// Its role and name, or its text.
    pub(super) fn identity(&self) -> &str {
        let wording = self.wording();
        note_spans(wording).next().map_or(wording, |note| wording[..note.start].trim_end())
    }

    /// What stands in each of its brackets.
    pub(super) fn notes(&self) -> impl Iterator<Item = &str> {
        let wording = self.wording();
        note_spans(wording).map(|note| &wording[note.start + 1..note.end - 1])
    }

    /// Its wording without the notes that `is_dropped` picks.
    pub(super) fn without_notes(&self, is_dropped: impl Fn(&str) -> bool) -> String {
        let (wording, mut text, mut from) = (self.wording(), String::new(), 0);
        for note in note_spans(wording).filter(|note| is_dropped(&wording[note.start + 1..note.end - 1])) {
            text.push_str(wording[from..note.start].trim_end());
            from = note.end;
        }
        text + &wording[from..]
    }

    /// Whether all that it says is text that a person cannot see.
    pub(super) fn is_unseen_text(&self) -> bool {
        let Some((role, said)) = self.text.split_once('"').filter(|_| self.reference.is_none()) else {
            return false;
        };
        let is_gap = |text: &str| text.chars().all(|c| c == '"' || c == ' ');
        let mut marks = said.split("[unseen: ");
        !role.starts_with('|')
            && said.starts_with("[unseen: ")
            && marks.next().is_some()
            && marks.all(|mark| mark.split_once(']').is_some_and(|(_, after)| is_gap(after)))
    }

    pub(super) fn is_landmark(&self) -> bool {
        matches!(self.role(), "banner" | "navigation" | "complementary" | "contentinfo")
    }
}

/// Whether a note depends on the rest of the page, or on how it is being used, and so is no state of the element.
pub(super) fn is_circumstance(note: &str) -> bool {
    note == "focused" || note.starts_with("ctx: ") || note.starts_with("scroll ")
}

/// The brackets outside quotations. Page text can neither close one nor open a quotation in one.
fn note_spans(wording: &str) -> impl Iterator<Item = Range<usize>> {
    let (mut in_quotes, mut escaped, mut start) = (false, false, None);
    let bytes = if wording.starts_with('|') { "" } else { wording }.bytes();
    bytes.enumerate().filter_map(move |(at, byte)| {
        match byte {
            b'"' if !escaped => in_quotes = !in_quotes,
            b'[' if !in_quotes => start = Some(at),
            b']' if !in_quotes => return start.take().map(|start| start..at + 1),
            _ => {}
        }
        escaped = in_quotes && byte == b'\\' && !escaped;
        None
    })
}

impl Outline {
    /// A line and those under it.
    pub(super) fn subtree(&self, index: usize) -> Range<usize> {
        let depth = self.lines[index].depth;
        index..index + 1 + self.lines[index + 1..].iter().take_while(|line| line.depth > depth).count()
    }

    /// A line and its nearest ancestors.
    pub(super) fn lineage(&self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::once(index).chain(self.ancestors(index)).take(32)
    }

    pub(super) fn part(&self, index: usize) -> Part {
        let (mut in_main, mut in_landmark, mut in_popup) = (false, false, false);
        for line in self.lineage(index).map(|index| &self.lines[index]) {
            match line.role() {
                "dialog" | "alertdialog" | "alert" | "status" => return Part::Urgent,
                "main" => in_main = true,
                "listbox" | "menu" => in_popup = true,
                _ => in_landmark |= line.is_landmark(),
            }
        }
        match self.front {
            Some(front) if index < front.lines => Part::Urgent,
            Some(front) if front.is_modal => Part::BehindModal,
            _ if in_landmark && !in_main => Part::Surround,
            _ if !in_landmark && (in_main || in_popup) => Part::Main,
            _ => Part::Other,
        }
    }

    /// For each of these lines, which are in reading order, whether it is far down a run of its like.
    pub(super) fn trailing(&self, lines: &[usize]) -> Vec<bool> {
        // By depth: the last line there, how many like it came in a row, and whether it trails.
        let mut runs: Vec<Option<(usize, usize, bool)>> = Vec::new();
        let trails = |&index: &usize| {
            let line = &self.lines[index];
            runs.resize(line.depth + 1, None);
            let is_like = |last: &Line| last.parent == line.parent && last.role() == line.role();
            let run =
                runs[line.depth].filter(|&(last, ..)| is_like(&self.lines[last])).map_or(1, |it| it.1 + 1);
            let outer = line.depth.checked_sub(1).and_then(|depth| runs[depth]);
            let most = match line.role() {
                "row" => LEADING_ROWS,
                _ if line.kind == LineKind::Control => LEADING_LINES,
                _ => usize::MAX,
            };
            let trails =
                run > most || outer.is_some_and(|(outer, _, trails)| trails && line.parent == Some(outer));
            runs[line.depth] = Some((index, run, trails));
            trails
        };
        lines.iter().map(trails).collect()
    }
}
