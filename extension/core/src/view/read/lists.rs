//! Markdown of the rows of a long list, and of the page around them.

use super::markdown::{MarkdownWriter, is_boilerplate};
use crate::view::tree::page::{NodeId, Page};
use crate::view::tree::role::Role;

/// A row of a list with more text keeps its paragraphs.
const MAX_LINE_BYTES: usize = 300;

impl Page {
    /// [`Self::markdown`] with `lines` in place of the elements that hold a list's rows.
    pub fn markdown_with(&self, target: Option<NodeId>, holders: &[NodeId], lines: Vec<String>) -> String {
        let root = target.unwrap_or_else(|| self.main_content());
        let is_skipped = |id| {
            target.is_none() && self.self_and_ancestors(id).any(|outer| is_boilerplate(self.role_of(outer)))
        };
        if !holders.iter().any(|&id| self.contains(root, id) && !is_skipped(id)) {
            return lines.join("\n");
        }
        MarkdownWriter::new(self).replacing(holders, lines, target.is_none()).compose(root)
    }

    /// The partial lists in what [`Self::markdown`] gives.
    pub fn partial_lists_read(&self, target: Option<NodeId>) -> Vec<NodeId> {
        let mut lists = self.partial_lists(Some(target.unwrap_or_else(|| self.main_content())));
        lists.retain(|&id| {
            target.is_some() || !self.ancestors(id).any(|outer| is_boilerplate(self.role_of(outer)))
        });
        lists
    }

    pub(crate) fn cell_markdown(&self, cell: NodeId) -> String {
        MarkdownWriter::new(self).on_one_line(true).compose(cell).replace('|', "\\|")
    }

    /// A row of a list, on one line unless it is long.
    pub(crate) fn item_markdown(&self, item: NodeId) -> String {
        let is_short =
            self.text(item).len() <= MAX_LINE_BYTES && self.subtree(item).all(|id| self.tag(id) != "pre");
        let text = MarkdownWriter::new(self).on_one_line(is_short).compose(item);
        match text.strip_prefix("- ").filter(|_| !is_short && self.role_of(item) == Role::ListItem) {
            Some(rest) => rest.replace("\n  ", "\n"),
            None => text,
        }
    }
}
