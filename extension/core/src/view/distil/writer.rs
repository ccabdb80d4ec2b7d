//! Gathers text into runs and runs into lines, and takes back lines that turn out to carry nothing.

use lendtab_protocol::text::{printable, quote};

use super::packing::{MAX_LINE_BYTES, is_punctuation, pack};
use crate::view::capture::messages::Facts;
use crate::view::text::tidy::{is_invisible, pieces, push_collapsed, tidy, words};
use crate::view::text::unseen::marked;
use crate::view::tree::outline::{Line, LineKind, key_of};
use crate::view::tree::page::Node;

#[derive(Default)]
pub(super) struct Writer {
    pub lines: Vec<Line>,
    /// The lines that new ones go under.
    parents: Vec<usize>,
    /// Names already printed for the text now being read.
    names: Vec<String>,
    run: String,
    /// The run has white space that was drawn as written.
    preformatted: bool,
    /// The run follows an element's line within the same block.
    beside_line: bool,
    /// Where the last marked text ended: the number of lines, and the place in the run.
    marked_until: Option<(usize, usize)>,
    place: Placement,
    rows: Vec<Row>,
    code_depth: usize,
    /// The fewest lines that there were when the last one was looked at again.
    pub looked_back_at: Option<usize>,
    /// The first line that has been changed or taken back.
    pub altered: Option<usize>,
}

#[derive(Default, Clone, Copy)]
struct Placement {
    on_screen: bool,
    pinned: bool,
}

impl From<&Node> for Placement {
    fn from(node: &Node) -> Self {
        Self { on_screen: node.on_screen, pinned: node.pinned }
    }
}

#[derive(Default)]
struct Row {
    /// Its own line.
    line: usize,
    /// Cells not yet written.
    cells: Vec<String>,
    /// While in a cell, how many lines and cells there were when it began.
    cell_start: Option<(usize, usize)>,
}

impl Writer {
    pub fn is_named(&self) -> bool {
        !self.names.is_empty()
    }

    /// Whether text is being written as it comes: in no name, row or code.
    pub fn is_plain(&self) -> bool {
        self.names.is_empty() && self.rows.is_empty() && self.code_depth == 0
    }

    /// The line that new ones go under, and their depth.
    pub fn parent(&self) -> (Option<usize>, usize) {
        (self.parents.last().copied(), self.parents.len())
    }

    pub fn is_in_control(&self) -> bool {
        self.parents.last().is_some_and(|&line| self.lines[line].kind == LineKind::Control)
    }

    /// Directly in a row's cell, not under a line of something within it.
    pub fn is_in_cell(&self) -> bool {
        self.rows.last().is_some_and(|row| row.cell_start.is_some() && self.parents.last() == Some(&row.line))
    }

    /// Whether the name just printed already has all the words of `text`.
    pub fn is_in_name(&self, text: &str) -> bool {
        self.names.last().is_some_and(|name| {
            let mut said = words(name);
            name == text || words(text).all(|word| said.any(|other| other == word))
        })
    }

    pub fn text(&mut self, text: &str, node: &Node) {
        if self.run.is_empty() {
            self.place = node.into();
        }
        self.place.on_screen |= node.on_screen;
        // Some editors indent with no-break spaces.
        let indents = self.run.is_empty() && text.starts_with("\u{a0}\u{a0}");
        if node.facts.contains(Facts::KEEPS_SPACES) || indents {
            self.preformatted = true;
            self.run.push_str(text);
        } else if node.facts.contains(Facts::KEEPS_BREAKS) {
            for (index, line) in text.split('\n').enumerate() {
                if index > 0 {
                    self.line_break();
                }
                push_collapsed(&mut self.run, line);
            }
        } else {
            push_collapsed(&mut self.run, text);
        }
    }

    /// Writes text between two marks, which it shares with like text just before it.
    pub fn marked_text(&mut self, text: &str, mark: &str, node: &Node) {
        let words = text.trim();
        if mark.is_empty() || words.is_empty() || self.code_depth > 0 {
            return self.text(text, node);
        }
        let end = self.run.trim_end().len();
        let goes_on = self.marked_until == Some((self.lines.len(), end)) && self.run[..end].ends_with(mark);
        if goes_on {
            self.run.replace_range(end - mark.len()..end, "");
        }
        let (before, after) = (&text[..text.len() - text.trim_start().len()], &text[text.trim_end().len()..]);
        self.text(&[before, if goes_on { "" } else { mark }, words, mark, after].concat(), node);
        self.marked_until = Some((self.lines.len(), self.run.trim_end().len()));
    }

    /// Writes text that a person cannot see, unless it is only there to be a name.
    pub fn unseen_text(&mut self, text: &str, node: &Node) {
        self.text(&if self.is_in_name(text) { " ".into() } else { marked(text) }, node);
    }

    pub fn line_break(&mut self) {
        if self.preformatted || self.code_depth > 0 { self.run.push('\n') } else { self.block_edge() }
    }

    pub fn block_edge(&mut self) {
        if self.code_depth > 0 {
            if !self.run.is_empty() && !self.run.ends_with('\n') {
                self.run.push('\n');
            }
        } else if self.is_in_cell() {
            push_collapsed(&mut self.run, " ");
        } else {
            self.end_run();
            self.beside_line = false;
        }
    }

    pub fn end_run(&mut self) {
        let preformatted = std::mem::take(&mut self.preformatted);
        if self.run.is_empty() {
            return;
        }
        let mut run = std::mem::take(&mut self.run);
        let is_indented = run.starts_with(['\t', ' ', '\u{a0}']) && !self.beside_line;
        let is_code = self.code_depth > 0 || (preformatted && (is_indented || run.trim().contains('\n')));
        let tidied = (preformatted || is_code).then(|| tidy(&run));
        let text = tidied.as_deref().unwrap_or(run.trim_end());
        // The brackets around a link, as in `[edit]`, are of no use apart from it.
        let text =
            if self.beside_line { text.trim_start_matches(']').trim_end_matches('[').trim() } else { text };
        let is_separator = self.beside_line && text.chars().all(is_punctuation) && self.code_depth == 0;
        if !(text.is_empty() || is_separator || self.is_in_name(text)) {
            if self.is_in_cell() && !(is_code && run.trim().contains('\n')) {
                self.rows.last_mut().into_iter().for_each(|row| row.cells.push(text.into()));
            } else if is_code {
                self.write_cells();
                let first_line = run[..run.len() - run.trim_start().len()].rfind('\n').map_or(0, |at| at + 1);
                self.code_lines(run[first_line..].trim_end());
            } else {
                self.quoted_lines(text);
            }
        }
        run.clear();
        self.run = run;
    }

    /// Writes text that is complete as it is.
    pub fn quoted(&mut self, text: &str, node: &Node) {
        self.place = node.into();
        self.quoted_lines(text);
    }

    fn quoted_lines(&mut self, text: &str) {
        pieces(text, MAX_LINE_BYTES).for_each(|piece| self.push_text(quote(piece.trim_end())));
    }

    /// Writes text with its own line breaks and indentation.
    pub fn verbatim(&mut self, text: &str, node: &Node) {
        self.place = node.into();
        self.code_lines(text);
    }

    fn code_lines(&mut self, text: &str) {
        let text = printable(text).replace('\u{a0}', " ").replace(is_invisible, "");
        for line in text.split('\n').map(str::trim_end) {
            if line.is_empty() {
                self.push_text("|".into());
            }
            for (index, piece) in pieces(line, MAX_LINE_BYTES).enumerate() {
                self.push_text(format!("{} {piece}", if index == 0 { "|" } else { "|+" }));
            }
        }
    }

    /// Writes a line that has nothing under it. Without a node it counts as off screen.
    pub fn plain_line(&mut self, text: String, node: Option<&Node>) {
        self.flush();
        self.place = node.map(Placement::from).unwrap_or_default();
        self.push_text(text);
    }

    /// Writes many short texts side by side after `lead`.
    pub fn packed(&mut self, lead: &str, texts: &[String]) {
        for line in pack(texts) {
            self.plain_line(format!("{lead} {line}"), None);
        }
    }

    fn push_text(&mut self, text: String) {
        let Placement { on_screen, pinned } = self.place;
        self.push(Line { key: key_of(&text), text, on_screen, pinned, ..Default::default() });
    }

    fn push(&mut self, line: Line) {
        self.lines.push(Line { depth: self.parents.len(), parent: self.parents.last().copied(), ..line });
    }

    /// Writes all that is waiting, since an element's line comes next.
    fn flush(&mut self) {
        self.beside_line = true;
        self.end_run();
        self.write_cells();
    }

    /// Drops the text just written if it is `name`, which the next line is about to say.
    pub fn take_back_text(&mut self, name: &str) {
        self.flush();
        let (parent, is_in_row) = (self.parents.last().copied(), !self.rows.is_empty());
        self.look_back();
        if self.lines.pop_if(|line| !is_in_row && line.parent == parent && line.text == quote(name)).is_some()
        {
            self.note_altered(self.lines.len());
        }
    }

    fn look_back(&mut self) {
        self.looked_back_at = self.looked_back_at.into_iter().chain([self.lines.len()]).min();
    }

    pub fn note_altered(&mut self, line: usize) {
        self.altered = self.altered.into_iter().chain([line]).min();
    }

    /// Makes the line just opened the heading too, if it is a group with this name.
    pub fn head_group(&mut self, name: &str, level: usize) -> bool {
        self.end_run();
        if self.parents.last().is_some_and(|&it| self.lines[it].kind == LineKind::Group) {
            self.look_back();
        }
        let Some(&index) = self.parents.last().filter(|&&it| it + 1 == self.lines.len()) else {
            return false;
        };
        let fits = self.lines[index].text.split_once(' ').is_some_and(|(role, rest)| {
            matches!(role, "group" | "region" | "form" | "article") && rest == quote(name)
        });
        if fits {
            self.lines[index].kind = LineKind::Heading;
            self.extend_line(index, &format!("[h{level}]"));
        }
        fits
    }

    pub fn open_line(&mut self, line: Line) {
        self.flush();
        self.push(line);
        self.parents.push(self.lines.len() - 1);
        self.beside_line = false;
    }

    pub fn close_line(&mut self, heading_level: Option<usize>) {
        self.end_run();
        self.beside_line = true;
        let Some(index) = self.parents.pop() else { return };
        let under = self.lines.len() - index - 1;
        let is_bare = !self.lines[index].text.contains(' ');
        if is_bare && (under <= 1 || heading_level.is_some()) {
            self.note_altered(index);
        }
        match (self.lines[index].kind, heading_level) {
            (LineKind::Group, _) if under == 0 && is_bare => return self.lines.truncate(index),
            (LineKind::Group | LineKind::Heading, _)
                if is_bare && under > 0 && self.is_lone_text(index, under) =>
            {
                let text = self.lines.remove(index + 1).text;
                self.lines[index + 1..].iter_mut().for_each(|line| {
                    line.parent = line.parent.map(|parent| parent - usize::from(parent > index));
                });
                self.extend_line(index, &text);
            }
            (LineKind::Heading, _) if is_bare && under <= 1 => {
                // A heading that is all one link needs only the link's line.
                let heading = self.lines.remove(index);
                let Some(only) = self.lines.get_mut(index) else { return };
                (only.depth, only.parent) = (heading.depth, heading.parent);
            }
            _ => {}
        }
        if let Some(level) = heading_level {
            self.extend_line(index, &format!("[h{level}]"));
        }
    }

    /// Whether the first line under `index` is text that can move up onto it.
    fn is_lone_text(&self, index: usize, under: usize) -> bool {
        // After `iframe` or `dialog` it would read as a name.
        let role = self.lines[index].text.as_str();
        self.lines[index + 1].text.starts_with('"')
            && (role == "heading"
                || (under == 1 && matches!(role, "alert" | "status" | "log" | "timer" | "tooltip" | "row")))
    }

    fn extend_line(&mut self, index: usize, text: &str) {
        let line = &mut self.lines[index];
        line.text.extend([" ", text]);
        line.key = key_of((line.key, text));
    }

    pub fn open_name(&mut self, name: &str) {
        self.end_run();
        self.names.push(name.into());
    }

    /// Sets the innermost name, replacing it if `is_open`.
    pub fn rename(&mut self, is_open: bool, name: &str) {
        if is_open {
            self.names.pop();
        }
        self.open_name(name);
    }

    pub fn close_name(&mut self) {
        self.end_run();
        self.names.pop();
    }

    pub fn open_code(&mut self) {
        self.end_run();
        self.code_depth += 1;
    }

    pub fn close_code(&mut self) {
        self.end_run();
        self.code_depth -= 1;
    }

    /// Makes the line just opened a row.
    pub fn open_row(&mut self) {
        self.rows.push(Row { line: self.lines.len() - 1, ..Default::default() });
    }

    pub fn close_row(&mut self) {
        self.end_run();
        if let Some(row) = self.rows.last_mut() {
            while row.cells.pop_if(|cell| cell.is_empty()).is_some() {}
        }
        self.write_cells();
        self.rows.pop();
    }

    /// False if there is no row for it.
    pub fn open_cell(&mut self) -> bool {
        self.end_run();
        self.beside_line = false;
        let row = self
            .rows
            .last_mut()
            .filter(|row| row.cell_start.is_none() && self.parents.last() == Some(&row.line));
        row.map(|row| row.cell_start = Some((self.lines.len(), row.cells.len()))).is_some()
    }

    pub fn close_cell(&mut self) {
        self.end_run();
        let Some(row) = self.rows.last_mut() else { return };
        // An empty cell keeps the others in their columns.
        if row.cell_start.take() == Some((self.lines.len(), row.cells.len())) {
            row.cells.push(String::new());
        }
    }

    /// Cells go on the row's own line until something in the row needs a line to itself.
    fn write_cells(&mut self) {
        let Some(row) = self.rows.last_mut().filter(|row| self.parents.last() == Some(&row.line)) else {
            return;
        };
        let (index, cells) = (row.line, std::mem::take(&mut row.cells));
        if cells.iter().all(String::is_empty) {
            return;
        }
        self.place = Placement { on_screen: self.lines[index].on_screen, pinned: self.lines[index].pinned };
        for (number, text) in pack(&cells).into_iter().enumerate() {
            if number == 0 && index + 1 == self.lines.len() {
                self.extend_line(index, &text)
            } else {
                self.push_text(text)
            }
        }
    }
}
