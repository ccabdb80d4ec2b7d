//! The text that is in the layout, and which of it a person sees.

use std::borrow::Cow;
use std::ops::Range;
use std::rc::Rc;

use super::page::{NodeId, Page, WalkEvent};
use super::reads::Aspect;
use super::role::Role;
use crate::view::capture::messages::Facts;
use crate::view::text::lettering::Lettering;
use crate::view::text::tidy::{is_invisible, push_collapsed, tidy};
use crate::view::text::unseen::marked;

/// All the page's visible text, a block to a line, so that any element's text is a slice of it.
#[derive(Debug, Clone, Default)]
pub(crate) struct PageText {
    pub text: String,
    /// By node.
    spans: Vec<Range<u32>>,
    /// The parts that a person cannot see, in order.
    unseen: Vec<Range<usize>>,
}

impl Page {
    /// The visible text inside a node, a block to a line.
    pub fn text(&self, id: NodeId) -> &str {
        let page_text = self.page_text_for(id);
        page_text.text[page_text.span(id)].trim()
    }

    /// That of every frame.
    pub fn all_text(&self) -> &str {
        self.text(NodeId::ROOT)
    }

    /// A node's text without what a person cannot see.
    pub(crate) fn seen_text(&self, id: NodeId) -> String {
        let page_text = self.page_text_for(id);
        page_text.with_unseen_as(page_text.span(id), |_| String::new()).trim().replace("  ", " ")
    }

    /// The same with a mark on what a person cannot see.
    pub(crate) fn marked_text(&self, id: NodeId) -> String {
        let page_text = self.page_text_for(id);
        page_text.with_unseen_as(page_text.span(id), marked).trim().into()
    }

    /// All that the page shows as text, names or addresses. The values of fields are not among it.
    pub fn visible_strings(&self) -> impl Iterator<Item = &str> {
        let of_node = move |node| {
            let text = self.is_text(node).then(|| self.string(node));
            let attributes = ["href", "src", "alt", "title", "aria-label", "placeholder"];
            text.into_iter().chain(attributes.into_iter().filter_map(move |name| self.attribute(node, name)))
        };
        let documents = self.documents.iter().flat_map(|it| [it.url.as_str(), &it.title]);
        self.subtree(NodeId::ROOT).filter(|&node| self.is_visible(node)).flat_map(of_node).chain(documents)
    }

    pub(crate) fn page_text(&self) -> &PageText {
        self.page_text_for(NodeId::ROOT)
    }

    /// For a caller that reads only what is inside `id`.
    pub(crate) fn page_text_for(&self, id: NodeId) -> &PageText {
        self.reads.note(id, Aspect::Text);
        self.page_text.get_or_init(|| self.reads.freely(|| self.gather_text()))
    }

    /// Gives a text that shows other words. None if that would change more than its own stretch of the page's text.
    pub(crate) fn reword(&mut self, id: NodeId, text: &str) -> Option<()> {
        let old = tidy(&self.drawn_text(id));
        let is_plain = |text: &str| !text.contains(is_invisible);
        let stands_alone = !self.has(id, Facts::CAPITALIZE) && self.node(id).unseen.is_none();
        let ends = |text: &str| text.ends_with(char::is_alphanumeric);
        (stands_alone && is_plain(self.string(id)) && is_plain(text) && ends(self.string(id)) == ends(text))
            .then_some(())?;
        self.tree[id.index()].string = self.strings.push(text);
        let Some(page_text) = self.page_text.get().filter(|it| !it.span(id).is_empty()) else {
            return Some(());
        };
        let start = page_text.span(id).start + page_text.text[page_text.span(id)].find(&old)?;
        let reworded = page_text.with_replaced(start..start + old.len(), &tidy(&self.drawn_text(id)));
        self.page_text = Rc::new(reworded.into());
        Some(())
    }

    fn gather_text(&self) -> PageText {
        let mut page_text = PageText { spans: vec![0..0; self.tree.len()], ..Default::default() };
        for step in self.walk(NodeId::ROOT) {
            let (WalkEvent::Enter(id) | WalkEvent::Leave(id)) = step;
            let start = page_text.text.len() as u32;
            if self.is_text(id) && self.is_visible(id) && !self.is_in_closed_list(id) {
                push_collapsed(&mut page_text.text, &self.drawn_text(id));
                if self.node(id).unseen.is_some() {
                    page_text.note_unseen(start as usize);
                }
            } else if (self.breaks_line(id) || self.is_inline_cell(id)) && !page_text.text.ends_with('\n') {
                // One byte for another, so that no span moves.
                if page_text.text.ends_with(' ') {
                    page_text.text.pop();
                }
                page_text.text.push('\n');
            }
            let span = &mut page_text.spans[id.index()];
            *span =
                if let WalkEvent::Enter(_) = step { start } else { span.start }..page_text.text.len() as u32;
        }
        page_text
    }

    /// Without a break between them, the cells "16" and "70" would read as one number.
    fn is_inline_cell(&self, id: NodeId) -> bool {
        self.has(id, Facts::INLINE_BOX)
            && matches!(self.attribute(id, "role"), Some("gridcell" | "cell" | "columnheader" | "rowheader"))
    }

    /// Whether it is the text of an option that a drop-down shows only while it is open.
    fn is_in_closed_list(&self, text: NodeId) -> bool {
        let is_drop_down = |outer| self.tag(outer) == "select" && self.role_of(outer) == Role::Combobox;
        self.parent(text).is_some_and(|option| {
            self.tag(option) == "option"
                && !self.has(option, Facts::SELECTED)
                && self.ancestors(option).take(2).any(is_drop_down)
        })
    }

    /// The innermost element that holds all of this part of the page's text.
    pub(crate) fn element_around(&self, part: &Range<usize>) -> NodeId {
        let page_text = self.page_text();
        let after = page_text.spans.partition_point(|span| span.start as usize <= part.start);
        let holds = |&id: &NodeId| !self.is_text(id) && page_text.span(id).end >= part.end;
        self.self_and_ancestors(NodeId(after.saturating_sub(1) as u32)).find(holds).unwrap_or(NodeId::ROOT)
    }

    /// Whether it is text, and more than white space, that a person cannot see.
    pub(crate) fn is_unseen_text(&self, id: NodeId) -> bool {
        self.node(id).unseen.is_some() && self.is_text(id) && self.lettering(id) != Lettering::Blank
    }

    pub(crate) fn breaks_line(&self, id: NodeId) -> bool {
        self.has(id, Facts::BLOCK) || (self.tag(id) == "br" && self.is_visible(id))
    }

    /// A text node's text after `text-transform`.
    pub(crate) fn drawn_text(&self, id: NodeId) -> Cow<'_, str> {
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
    pub(crate) fn verbatim_text(&self, root: NodeId) -> String {
        self.verbatim(root, false)
    }

    /// The same with a mark on what a person cannot see.
    pub(crate) fn marked_verbatim_text(&self, root: NodeId) -> String {
        self.verbatim(root, true)
    }

    fn verbatim(&self, root: NodeId, marks_unseen: bool) -> String {
        let mut text = String::new();
        for step in self.walk(root) {
            match step {
                WalkEvent::Enter(id) | WalkEvent::Leave(id) if !self.is_visible(id) => {}
                WalkEvent::Enter(id) if marks_unseen && self.is_unseen_text(id) => {
                    text.push_str(&marked(self.string(id)))
                }
                WalkEvent::Enter(id) if self.has(id, Facts::KEEPS_SPACES) => text.push_str(self.string(id)),
                WalkEvent::Enter(id) if self.is_text(id) => {
                    for c in self.string(id).chars() {
                        if !c.is_ascii_whitespace() {
                            text.push(c);
                        } else if !text.is_empty() && !text.ends_with([' ', '\n']) {
                            text.push(' ');
                        }
                    }
                }
                WalkEvent::Enter(id) if self.tag(id) == "br" => text.push('\n'),
                WalkEvent::Enter(id) | WalkEvent::Leave(id) => {
                    if self.has(id, Facts::BLOCK) && !text.is_empty() && !text.ends_with('\n') {
                        text.push('\n');
                    }
                }
            }
        }
        text.trim_end_matches('\n').replace('\u{a0}', " ").replace(is_invisible, "")
    }
}

impl PageText {
    pub fn span(&self, id: NodeId) -> Range<usize> {
        let Range { start, end } = self.spans[id.index()];
        start as usize..end as usize
    }

    fn with_replaced(&self, part: Range<usize>, text: &str) -> Self {
        let moved = |at: usize| if at >= part.end { at - part.len() + text.len() } else { at };
        let span = |it: &Range<u32>| moved(it.start as usize) as u32..moved(it.end as usize) as u32;
        Self {
            text: [&self.text[..part.start], text, &self.text[part.end..]].concat(),
            spans: self.spans.iter().map(span).collect(),
            unseen: self.unseen.iter().map(|it| moved(it.start)..moved(it.end)).collect(),
        }
    }

    /// Notes that what has been written since `start` is unseen.
    fn note_unseen(&mut self, start: usize) {
        let added = &self.text[start..];
        let part = start + (added.len() - added.trim_start().len())..start + added.trim_end().len();
        match self.unseen.last_mut() {
            _ if part.is_empty() => {}
            Some(last) if matches!(&self.text[last.end..part.start], "" | " ") => last.end = part.end,
            _ => self.unseen.push(part),
        }
    }

    pub fn unseen_within(&self, id: NodeId) -> impl Iterator<Item = Range<usize>> {
        self.unseen_parts(self.span(id))
    }

    pub fn unseen_parts(&self, whole: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let first = self.unseen.partition_point(|part| part.end <= whole.start);
        let parts = self.unseen[first..].iter().take_while(move |part| part.start < whole.end);
        parts.map(move |part| part.start.max(whole.start)..part.end.min(whole.end))
    }

    /// A stretch of the text, with each unseen part replaced.
    pub fn with_unseen_as(&self, whole: Range<usize>, replace: impl Fn(&str) -> String) -> String {
        let (mut out, mut at) = (String::new(), whole.start);
        for part in self.unseen_parts(whole.clone()) {
            out.extend([&self.text[at..part.start], &replace(&self.text[part.clone()])]);
            at = part.end;
        }
        out + &self.text[at..whole.end]
    }
}
