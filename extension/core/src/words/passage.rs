//! The text of one field, one editor, or the page round them.

use std::ops::Range;

use lendtab_protocol::RefId;
use serde::{Deserialize, Serialize};

use crate::secrets::Masker;

/// Stands for each UTF-16 unit of a secret, so that offsets hold and no search can guess at it.
pub(super) const BLANK: char = '\0';

#[derive(Debug, Clone, Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct PassageRequest {
    pub target: Option<RefId>,
    /// The id of a capture in which to find each passage's element.
    pub capture: Option<u32>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub enum PassageKind {
    #[default]
    Page,
    Field,
    Editor,
    /// An editor that draws its text away from the element that takes its keys, and keeps its own selection.
    Drawn,
}

/// Its offsets count UTF-16 units, as the page does.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Passage {
    pub kind: PassageKind,
    /// Its element's number in the capture.
    pub node: Option<u32>,
    /// As drawn, with a block to a line.
    pub text: String,
    /// Where it stands in the first passage.
    pub at: u32,
    /// The stretch that the target holds, if that is only a part.
    pub part: Option<(u32, u32)>,
    pub selection: Option<(u32, u32)>,
    /// In a rich editor, where each text node begins, and its formatting. That of plain text is empty.
    pub runs: Vec<(u32, String)>,
    /// In an editor, the words of what it holds as a whole, such as a mention.
    pub locked: Vec<(u32, u32)>,
    /// It would answer typing with indents and closing brackets.
    pub is_code: bool,
    /// It leaves room for text that it has not drawn.
    pub has_gaps: bool,
    pub read_only: bool,
    /// Its text is left out.
    pub secret: bool,
}

impl Passage {
    pub fn is_writable(&self) -> bool {
        self.kind != PassageKind::Page && !self.read_only
    }

    pub fn needs_model(&self) -> bool {
        self.kind == PassageKind::Drawn || self.has_gaps
    }

    /// Takes the whole text, as the editor has copied it. Unless that was all drawn, only keys can select in it.
    pub fn take_model(&mut self, text: String) {
        let letters = |text: &str| text.split_whitespace().collect::<String>();
        if self.kind == PassageKind::Drawn || letters(&text) != letters(&self.text) {
            *self =
                Self { kind: PassageKind::Drawn, is_code: true, text, part: None, ..std::mem::take(self) };
            self.runs.clear();
            self.locked.clear();
        }
        self.has_gaps = false;
    }

    pub fn blank_secrets(&mut self, masker: &Masker) {
        self.text = blanked(&self.text, masker);
    }

    /// The bytes of `text` that the target holds.
    pub fn scope(&self) -> Range<usize> {
        self.part.map_or(0..self.text.len(), |part| to_bytes(&self.text, part))
    }

    /// Whether the target holds some of the text, and not all.
    pub fn is_partial(&self) -> bool {
        let scope = self.scope();
        !(self.text[..scope.start].trim().is_empty() && self.text[scope.end..].trim().is_empty())
    }

    pub fn is_empty_line_at(&self, offset: u32) -> bool {
        let (before, after) = self.text.split_at(to_bytes(&self.text, (offset, offset)).start);
        (before.is_empty() || before.ends_with('\n')) && (after.is_empty() || after.starts_with('\n'))
    }

    /// Whether `copied` could be the text that was blanked.
    pub fn reads_as(blanked: &str, copied: &str) -> bool {
        blanked
            .encode_utf16()
            .zip(copied.encode_utf16())
            .all(|(one, other)| one == other || one == BLANK as u16)
    }

    /// Whether the text on both sides of an offset is locked.
    pub(super) fn is_locked_at(&self, offset: u32) -> bool {
        let holds = |unit: u32| self.locked.iter().any(|&(start, end)| (start..end).contains(&unit));
        offset > 0 && holds(offset - 1) && holds(offset)
    }

    /// The number of the run that holds a unit.
    pub(super) fn run_at(&self, offset: u32) -> Option<usize> {
        self.runs.partition_point(|(start, _)| *start <= offset).checked_sub(1)
    }

    pub(super) fn format_at(&self, offset: u32) -> &str {
        self.run_at(offset).map_or("", |run| &self.runs[run].1)
    }
}

pub(super) fn blanked(text: &str, masker: &Masker) -> String {
    let mut spans = masker.spans(text);
    spans.sort_by_key(|span| span.start);
    let (mut out, mut done) = (String::with_capacity(text.len()), 0);
    for span in spans {
        let (start, end) = (span.start.max(done), span.end.max(done));
        out.push_str(&text[done..start]);
        out.extend(std::iter::repeat_n(BLANK, units(&text[start..end]) as usize));
        done = end;
    }
    out + &text[done..]
}

pub fn units(text: &str) -> u32 {
    text.encode_utf16().count() as u32
}

pub fn to_units(text: &str, bytes: &Range<usize>) -> (u32, u32) {
    let start = units(&text[..bytes.start]);
    (start, start + units(&text[bytes.clone()]))
}

pub fn to_bytes(text: &str, (start, end): (u32, u32)) -> Range<usize> {
    let byte = |offset: u32| {
        let mut passed = 0;
        let mut chars = text.char_indices();
        let reached = chars.find(|(_, c)| {
            passed += c.len_utf16();
            passed > offset as usize
        });
        reached.map_or(text.len(), |(at, _)| at)
    };
    byte(start)..byte(end.max(start))
}
