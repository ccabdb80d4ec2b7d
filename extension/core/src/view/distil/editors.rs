//! The lines under a rich text editor, or under one of its blocks.

use super::distiller::Distiller;
use crate::view::controls::details::{is_long_markup, is_long_value};
use crate::view::tree::page::{EditorPart, NodeId};
use crate::view::tree::role::Role;

impl Distiller<'_> {
    /// Sees to the text that is not on its line. False if it is no editor's, or is to be given as plain text.
    pub(super) fn rich_content(&mut self, id: NodeId) -> bool {
        let page = self.page;
        let Some(part) = page.node(id).editor_part else { return false };
        let rich = page.rich_text(id);
        if let Some(rich) = rich.as_ref().filter(|rich| is_long_markup(&rich.text)) {
            self.out.quoted(&rich.text, page.node(id));
        }
        match part {
            EditorPart::Paragraph(_) => return rich.is_some(),
            EditorPart::Block(Role::Code) => {
                if is_long_value(&page.verbatim_text(id)) {
                    self.out.verbatim(&page.marked_verbatim_text(id), page.node(id));
                }
            }
            EditorPart::Block(_) | EditorPart::Document => {
                let rest = page.runs(id).into_iter().skip(usize::from(rich.is_some()));
                self.loose_runs.extend(rest.map(|run| (run.start, run.markup.text)));
            }
        }
        true
    }

    /// Whether it is a card or the like among an editor's blocks, which reads as any part of a page does.
    pub(super) fn is_embedded(&self, id: NodeId) -> bool {
        let page = self.page;
        let editor = || page.ancestors(id).find(|&outer| page.is_editor(outer));
        page.is_island(id)
            && page.breaks_line(id)
            && editor().is_some_and(|editor| page.node(editor).editor_part == Some(EditorPart::Document))
    }
}
