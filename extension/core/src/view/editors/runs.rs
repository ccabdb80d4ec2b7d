//! The text of an editor's block, with how each part of it is drawn.

use super::markup::{Mark, Markup, Span, write};
use crate::view::capture::messages::Facts;
use crate::view::capture::signs::Signs;
use crate::view::text::tidy::{excerpt, is_invisible};
use crate::view::text::unseen::marked;
use crate::view::tree::page::{EditorPart, NodeId, Page, WalkEvent};
use crate::view::tree::role::Role;

const MAX_ADDRESS_BYTES: usize = 300;
const MAX_IMAGE_CHARS: usize = 80;

/// Text between the edges of blocks.
pub(crate) struct Run {
    /// The block's child in which it starts.
    pub start: NodeId,
    pub markup: Markup,
}

impl Page {
    /// The text that is in this block itself, and not in one inside it.
    pub(crate) fn runs(&self, block: NodeId) -> Vec<Run> {
        let (mut runs, mut spans, mut start, mut child) = (Vec::new(), Vec::new(), block, block);
        let mut end_run = |spans: &mut Vec<Span>, start| {
            let markup = write(&std::mem::take(spans));
            runs.extend((!markup.text.is_empty()).then_some(Run { start, markup }));
        };
        // The marks in force inside each open element. How the block itself is drawn is its kind's doing.
        let mut open = vec![Vec::new()];
        let mut walk = self.walk(block);
        walk.next();
        while let Some(step) = walk.next() {
            let WalkEvent::Enter(id) = step else {
                open.pop();
                continue;
            };
            child = if self.parent(id) == Some(block) { id } else { child };
            start = if spans.is_empty() { child } else { start };
            let mut marks = open.last().cloned().unwrap_or_default();
            if !self.is_text(id) {
                self.apply_marks(id, &mut marks);
                open.push(marks.clone());
            }
            if self.stands_as_block(id) {
                walk.skip_children();
                end_run(&mut spans, start);
            } else if self.is_visible(id) {
                let at_gap = spans.last().is_none_or(|last: &Span| last.text.ends_with([' ', '\n']));
                let said = self.inline_text(id, at_gap).filter(|(text, _)| !text.is_empty());
                spans.extend(said.map(|(text, is_ours)| Span { text, marks, is_ours }));
            }
        }
        end_run(&mut spans, start);
        runs
    }

    /// What an editor of one paragraph, or a block, holds. None if plain text says it all, or it is empty.
    pub(crate) fn rich_text(&self, id: NodeId) -> Option<Markup> {
        match self.node(id).editor_part? {
            EditorPart::Document | EditorPart::Block(Role::Code) => None,
            EditorPart::Block(_) => self.runs(id).into_iter().next().map(|run| run.markup),
            EditorPart::Paragraph(block) => {
                let whole = self.runs(block).into_iter().map(|run| run.markup).reduce(|one, next| Markup {
                    text: format!("{}\n{}", one.text, next.text),
                    has_marks: one.has_marks || next.has_marks,
                    has_escapes: one.has_escapes || next.has_escapes,
                });
                whole.filter(|it| it.has_marks || (it.has_escapes && !it.text.contains('\n')))
            }
        }
    }

    fn apply_marks<'a>(&'a self, id: NodeId, marks: &mut Vec<Mark<'a>>) {
        let inherited = |sign| self.parent(id).is_some_and(|outer| self.has_sign(outer, sign));
        for (mark, sign, tags) in
            [(Mark::Bold, Signs::BOLD, ["b", "strong"]), (Mark::Italic, Signs::ITALIC, ["i", "em"])]
        {
            if !self.has_sign(id, sign) {
                marks.retain(|&it| it != mark);
            } else if !inherited(sign) || tags.contains(&self.tag(id)) {
                marks.push(mark);
            }
        }
        if let Some(address) = self.link_target(id) {
            marks.push(Mark::Link(&address[..address.floor_char_boundary(MAX_ADDRESS_BYTES)]));
        } else if self.has_sign(id, Signs::UNDERLINED) {
            marks.push(Mark::Underlined);
        }
        marks.extend(self.has_sign(id, Signs::STRUCK).then_some(Mark::Struck));
        marks.extend((self.tag(id) == "code").then_some(Mark::Code));
        marks.sort_unstable();
        marks.dedup();
    }

    /// What a node adds to its line, and whether that is our notation.
    fn inline_text(&self, id: NodeId, mut at_gap: bool) -> Option<(String, bool)> {
        match self.tag(id) {
            "br" => return Some(("\n".into(), false)),
            "img" => return self.image_notation(id).map(|text| (text, true)),
            _ if !self.is_text(id) => return None,
            _ if self.is_unseen_text(id) => return Some((marked(self.string(id)), false)),
            _ => {}
        }
        let mut text = String::new();
        for c in self.string(id).chars().filter(|&c| !is_invisible(c)) {
            let collapses = c.is_ascii_whitespace() && !self.has(id, Facts::KEEPS_SPACES);
            if !(collapses && at_gap) {
                text.push(if collapses || c == '\u{a0}' { ' ' } else { c });
            }
            at_gap = collapses;
        }
        Some((text, false))
    }

    /// An image with no source is only there to hold the caret.
    fn image_notation(&self, id: NodeId) -> Option<String> {
        let source = self.non_blank_attribute(id, "src")?;
        let path = source.split(['?', '#']).next().filter(|path| path.starts_with("http"));
        let file = path.and_then(|path| path.rsplit('/').next());
        let [alt, file] = [self.attribute(id, "alt"), file].map(|text| {
            excerpt(text.unwrap_or_default(), MAX_IMAGE_CHARS).replace(['[', ']', '(', ')'], " ")
        });
        Some(format!("![{alt}]({file})"))
    }
}
