//! The text that a person sees, and ways of tidying it.

use std::borrow::Cow;
use std::ops::Range;

use super::capture::Facts;
use super::page::{NodeId, Page, Step};

/// All the page's visible text, a block to a line, so that any element's text is a slice of it.
#[derive(Debug, Default)]
pub(super) struct Prose {
    pub text: String,
    /// By node.
    spans: Vec<Range<u32>>,
}

impl Page {
    /// The visible text inside a node, a block to a line.
    pub fn text(&self, id: NodeId) -> &str {
        let prose = self.prose();
        prose.text[prose.span(id)].trim()
    }

    pub(super) fn prose(&self) -> &Prose {
        self.prose.get_or_init(|| {
            let mut prose = Prose { text: String::new(), spans: vec![0..0; self.tree.len()] };
            for step in self.walk(NodeId::ROOT) {
                let (Step::Enter(id) | Step::Leave(id)) = step;
                let start = prose.text.len() as u32;
                if self.is_text(id) && self.is_visible(id) {
                    push_collapsed(&mut prose.text, &self.drawn_text(id));
                } else if self.breaks_line(id) && !prose.text.ends_with('\n') {
                    // One byte for another, so that no span moves.
                    if prose.text.ends_with(' ') {
                        prose.text.pop();
                    }
                    prose.text.push('\n');
                }
                let span = &mut prose.spans[id.index()];
                *span = if let Step::Enter(_) = step { start } else { span.start }..prose.text.len() as u32;
            }
            prose
        })
    }

    /// The innermost element that holds all of this part of the prose.
    pub(super) fn element_around(&self, part: &Range<usize>) -> NodeId {
        let prose = self.prose();
        let after = prose.spans.partition_point(|span| span.start as usize <= part.start);
        let holds = |&id: &NodeId| !self.is_text(id) && prose.span(id).end >= part.end;
        self.lineage(NodeId(after.saturating_sub(1) as u32)).find(holds).unwrap_or(NodeId::ROOT)
    }

    pub(super) fn breaks_line(&self, id: NodeId) -> bool {
        self.has(id, Facts::BLOCK) || (self.tag(id) == "br" && self.is_visible(id))
    }

    /// A text node's text after `text-transform`.
    pub(super) fn drawn_text(&self, id: NodeId) -> Cow<'_, str> {
        let text = self.string(id);
        if self.has(id, Facts::UPPERCASE) {
            text.to_uppercase().into()
        } else if self.has(id, Facts::LOWERCASE) {
            text.to_lowercase().into()
        } else if self.has(id, Facts::CAPITALIZE) {
            let mut in_word = self.continues_word(id);
            let mut capitalized = String::with_capacity(text.len());
            for c in text.chars() {
                if in_word {
                    capitalized.push(c)
                } else {
                    capitalized.extend(c.to_uppercase())
                }
                in_word = c.is_alphanumeric() || (in_word && matches!(c, '\'' | '’'));
            }
            capitalized.into()
        } else {
            text.into()
        }
    }

    fn continues_word(&self, id: NodeId) -> bool {
        let boxed = |id: NodeId| self.breaks_line(id) || self.has(id, Facts::INLINE_BOX);
        let before = (0..id.0).rev().take(4).map(NodeId).find(|&id| self.is_text(id) || boxed(id));
        before.filter(|&before| self.is_text(before)).is_some_and(|before| {
            self.string(before).ends_with(char::is_alphanumeric)
                && !self.ancestors(before).take_while(|&outer| !self.contains(outer, id)).any(boxed)
        })
    }

    /// The text of a field or editor, with its line breaks and indentation.
    pub(super) fn verbatim_text(&self, root: NodeId) -> String {
        let mut text = String::new();
        for step in self.walk(root) {
            match step {
                Step::Enter(id) | Step::Leave(id) if !self.is_visible(id) => {}
                Step::Enter(id) if self.has(id, Facts::KEEPS_SPACES) => text.push_str(self.string(id)),
                Step::Enter(id) if self.is_text(id) => {
                    for c in self.string(id).chars() {
                        if !c.is_ascii_whitespace() {
                            text.push(c);
                        } else if !text.is_empty() && !text.ends_with([' ', '\n']) {
                            text.push(' ');
                        }
                    }
                }
                Step::Enter(id) if self.tag(id) == "br" => text.push('\n'),
                Step::Enter(id) | Step::Leave(id) => {
                    if self.has(id, Facts::BLOCK) && !text.is_empty() && !text.ends_with('\n') {
                        text.push('\n');
                    }
                }
            }
        }
        text.trim_end_matches('\n').replace('\u{a0}', " ").replace(is_invisible, "")
    }
}

impl Prose {
    pub fn span(&self, id: NodeId) -> Range<usize> {
        let Range { start, end } = self.spans[id.index()];
        start as usize..end as usize
    }
}

/// Characters that say nothing as text: zero-width spaces, soft hyphens and the glyphs of icon fonts.
pub(super) fn is_invisible(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{200b}' | '\u{feff}' | '\u{e000}'..='\u{f8ff}' | '\u{f0000}'..)
}

/// Appends `text` with each stretch of white space as one space, and none at the start of a line.
pub(super) fn push_collapsed(out: &mut String, text: &str) {
    let mut after_space = out.is_empty() || out.ends_with([' ', '\n']);
    // Stretches that need no change are copied whole.
    let mut kept = 0;
    for (at, c) in text.char_indices() {
        if c.is_ascii_graphic() || !(c.is_whitespace() || is_invisible(c)) {
            after_space = false;
        } else if c == ' ' && !after_space {
            after_space = true;
        } else {
            out.push_str(&text[kept..at]);
            kept = at + c.len_utf8();
            if c.is_whitespace() && !std::mem::replace(&mut after_space, true) {
                out.push(' ');
            }
        }
    }
    out.push_str(&text[kept..]);
}

/// `text` on one line, trimmed, with single spaces.
pub(crate) fn tidy(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    push_collapsed(&mut out, text);
    out.truncate(out.trim_end().len());
    out
}

/// About `limit` characters from the start of `text`, tidied and cut between words where possible.
pub(super) fn excerpt(text: &str, limit: usize) -> String {
    let Some((end, _)) = text.char_indices().nth(limit) else { return tidy(text) };
    let cut = text[..end].rfind(char::is_whitespace).filter(|&space| space > end / 2).unwrap_or(end);
    tidy(&text[..cut]) + "…"
}

pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// `text` in pieces of at most `limit` bytes, each ending after a space where there is one.
pub(super) fn pieces(mut text: &str, limit: usize) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let mut end = text.len();
        if end > limit {
            end = (1..=limit).rev().find(|&at| text.is_char_boundary(at)).unwrap_or(end);
            end = text[..end].rfind(' ').filter(|&space| space > end / 2).map_or(end, |space| space + 1);
        }
        let piece;
        (piece, text) = text.split_at(end);
        (!piece.is_empty()).then_some(piece)
    })
}
