//! Leaving out of a line what the lines round it say, and knowing such a line again.

use std::borrow::Cow;

use lendtab_protocol::text::quote;

use crate::view::text::tidy::excerpt;
use crate::view::tree::label::Label;
use crate::view::tree::outline::{Line, LineKind, Outline};

/// How much of a row `--interactive` gives.
const ROW_CHARS: usize = 80;
/// A row is known by one of its first parts.
const LEADING_PARTS: usize = 3;
/// A line that is further from its parent keeps its context.
const MAX_DISTANCE: usize = 64;
/// Other controls have names that are short, or that are all there is to know of them.
const ROW_ROLES: [&str; 7] = ["clickable", "draggable", "row", "link", "button", "option", "treeitem"];

/// Notes, for each line with a context, which line of its row or group begins with those words.
pub(super) fn find_said_contexts(lines: &mut [Line]) {
    for index in 0..lines.len() {
        let line = &lines[index];
        let parent = line.parent.filter(|it| index - it <= MAX_DISTANCE);
        let Some(((identity, context), parent)) = line.split_at_context().zip(parent) else { continue };
        let parts = parts_of(&lines[parent].text);
        // Twins in one row, as in a header, are told apart by their columns.
        let row = lines[parent + 1..].iter().take(MAX_DISTANCE).take_while(|it| it.depth >= line.depth);
        if parts == 0 || !row.filter_map(Line::split_at_context).any(|it| it.0 == identity && it.1 != context)
        {
            let mut near = (parent..index).take(1 + parts);
            lines[index].context_line = near.find(|&other| says(&lines[other].text, context));
        }
    }
}

/// How many of the lines under this one may speak for all of them.
fn parts_of(line: &str) -> usize {
    if ROW_ROLES[..3].contains(&role_of(line)) { LEADING_PARTS } else { 0 }
}

fn role_of(line: &str) -> &str {
    line.split(' ').find(|word| !word.is_empty() && !word.starts_with('@')).unwrap_or_default()
}

/// Whether a name or a cell near the start of the line begins with `context`.
fn says(line: &str, context: &str) -> bool {
    let (words, start) = (context.trim_end_matches('…'), line.find('"').unwrap_or_default());
    line.match_indices('"').take_while(|(at, _)| at - start <= ROW_CHARS / 2).any(|(at, _)| {
        let rest = line[at + 1..].strip_prefix(words);
        rest.is_some_and(|rest| words.len() < context.len() || rest.starts_with(['"', ' ']))
    })
}

impl Line {
    /// Its role and name, and its context, if it has one.
    fn split_at_context(&self) -> Option<(&str, &str)> {
        let context = self.text[self.context.clone()].strip_prefix(" [ctx: ")?.strip_suffix(']')?;
        Some((self.text[..self.context.start].split_once(' ')?.1, context))
    }

    /// Its text without `host`, and without its context if a line that `is_printed` says that.
    pub fn text_without(&self, host: bool, is_printed: impl Fn(usize) -> bool) -> Cow<'_, str> {
        let mut text = Cow::from(&self.text);
        if host {
            text.to_mut().replace_range(self.host.clone(), "");
        }
        if self.context_line.is_some_and(is_printed) {
            text.to_mut().replace_range(self.context.clone(), "");
        }
        text
    }

    /// Keeps the first words of its name and cells.
    fn cut(&mut self) {
        let (mut from, mut room) = (0, ROW_CHARS);
        while let Some(start) = self.text[from..].find('"').map(|at| from + at) {
            let Some((words, length)) = unquote(&self.text[start..]) else { return };
            let (end, chars) = (start + length, words.chars().count());
            // A value comes after `=`.
            if !self.text[..start].ends_with(' ') {
                from = end;
                continue;
            }
            let is_too_long = room == 0 || chars > room + ROW_CHARS / 4;
            let (start, kept) = match room {
                _ if !is_too_long => (start, self.text[start..end].to_owned()),
                0 if self.text[..start].ends_with("…\" ") => (start - 1, String::new()),
                _ => (start, quote(&excerpt(&words, room))),
            };
            self.text.replace_range(start..end, &kept);
            (from, room) = (start + kept.len(), room.saturating_sub(chars));
            for range in [&mut self.context, &mut self.host].into_iter().filter(|it| it.start >= end) {
                *range = range.start + from - end..range.end + from - end;
            }
        }
    }
}

/// The quoted text at the start of `text`, and the bytes that it takes.
fn unquote(text: &str) -> Option<(String, usize)> {
    let mut strings = serde_json::Deserializer::from_str(text).into_iter::<String>();
    Some((strings.next()?.ok()?, strings.byte_offset()))
}

impl Outline {
    /// The same with only the first words of each long row, for a list of controls.
    pub fn with_rows_cut(&self) -> Self {
        let mut outline = self.clone();
        let is_row =
            |line: &&mut Line| line.kind != LineKind::Text && ROW_ROLES.contains(&role_of(&line.text));
        outline
            .lines
            .iter_mut()
            .filter(|line| line.text.len() > ROW_CHARS)
            .filter(is_row)
            .for_each(Line::cut);
        outline
    }
}

impl Label {
    /// Whether output that goes on with `rest` after a ref describes this control, whole or shortened.
    /// `before` is the output up to there.
    pub(crate) fn is_printed(&self, before: &str, rest: &str) -> bool {
        let Some(rest) = rest.strip_prefix(self.role).and_then(|rest| self.after_name(rest)) else {
            return false;
        };
        let notes = |label: &Self| {
            let mut notes = String::new();
            label.write_context(&mut notes);
            notes
        };
        let bare = || Self { hint: self.hint.clone(), ..Default::default() };
        rest.starts_with(&notes(self))
            || (!rest.starts_with(" [ctx: ") && rest.starts_with(&notes(&bare())) && self.is_said_in(before))
    }

    fn after_name<'a>(&self, text: &'a str) -> Option<&'a str> {
        if self.name.is_empty() {
            return Some(text);
        }
        if let Some(rest) = text.strip_prefix(' ')?.strip_prefix(&quote(&self.name)) {
            return Some(rest);
        }
        let (printed, length) = unquote(&text[1..])?;
        let rest = &text[1 + length..];
        let is_start_of = |name: &str| printed.strip_suffix('…').is_some_and(|it| name.starts_with(it));
        let fits = match &self.own_words {
            None => is_start_of(&self.name),
            Some(own) => {
                let mut parts = rest.lines().skip(1).take(MAX_DISTANCE);
                (printed == own.text || is_start_of(&own.text))
                    && parts.any(|line| line.contains(&quote(&own.first_part)))
            }
        };
        fits.then_some(rest)
    }

    /// Whether the row or group that the last line of `before` stands under says its context.
    fn is_said_in(&self, before: &str) -> bool {
        let indent = |line: &str| line.len() - line.trim_start_matches([' ', '+', '~']).len();
        let mut lines = before.rsplit('\n');
        let own = lines.next().map_or(0, indent);
        let earlier: Vec<_> = lines.take(MAX_DISTANCE).collect();
        earlier.iter().position(|line| indent(line) < own).is_some_and(|parent| {
            let parts = parts_of(&earlier[parent][indent(earlier[parent])..]);
            earlier[..=parent].iter().rev().take(1 + parts).any(|line| says(line, &self.context))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_without_its_context_counts_only_under_the_row_that_says_it() {
        let label =
            Label { role: "button", name: "Delete".into(), context: "Ash".into(), ..Default::default() };
        let is_printed = |before| label.is_printed(before, "button \"Delete\"\n");
        assert!(is_printed("  row \"Ash\" \"12\"\n    @e3 "));
        assert!(is_printed("  row\n    @e2 link \"Ash\"\n    @e3 "));
        assert!(!is_printed("  row \"Ash\"\n    @e1 button \"Delete\"\n  row \"Birch\"\n    @e3 "));
        assert!(!is_printed("  row \"Ashby\"\n    @e3 "));
        assert!(!is_printed("  main\n    \"Ash\"\n    @e3 "));
        assert!(!label.is_printed("  row \"Ash\"\n    @e3 ", "button \"Delete\" [ctx: Birch]"));
    }

    #[test]
    fn a_long_row_is_cut_between_words_and_keeps_its_notes() {
        let cut = |text: String| {
            let mut line = Line { text, ..Default::default() };
            line.cut();
            line.text
        };
        let (long, short) = ("a \"b\" é ".repeat(20), "a \"b\" é ".repeat(10).trim_end().to_owned() + "…");
        let label = Label { role: "clickable", name: long.clone(), ..Default::default() };
        let line = cut(format!("{label} [bold] =\"3\""));
        assert_eq!(line, format!("clickable {} [bold] =\"3\"", quote(&short)));
        assert!(label.is_printed("", &line));
        assert_eq!(cut(format!("row {} \"x\" \"y\"", quote(&long))), format!("row {}", quote(&short)));
    }
}
