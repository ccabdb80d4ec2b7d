//! Finding the boxes that read best on one line: the rows of a list, and runs of chips.

use crate::view::capture::messages::Facts;
use crate::view::text::tidy::words;
use crate::view::tree::page::{NodeId, Page};
use crate::view::tree::role::Role;

const MAX_ROW_BYTES: usize = 400;
const MAX_ROW_NODES: usize = 160;
/// A longer part is a title or a sentence, of which a row has one at most.
const MAX_PART_CHARS: usize = 60;
/// Some row of a list must have this many parts. Fewer read well as they are.
const MIN_PARTS: usize = 3;
const CHIP_CLASSES: [&str; 8] = ["chip", "chips", "tag", "tags", "badge", "badges", "pill", "pills"];

impl Page {
    /// The children of `list` that are rows made of short parts.
    pub(super) fn short_rows(&self, list: NodeId) -> Vec<NodeId> {
        let has_parts = |&row: &NodeId| {
            self.text(row).len() <= MAX_ROW_BYTES && self.text(row).lines().nth(MIN_PARTS - 1).is_some()
        };
        let Some(model) = self.boxes_in(list).filter(has_parts).find(|&row| self.is_short_row(row)) else {
            return Vec::new();
        };
        let rows = self.boxes_in(list).filter(|&row| self.is_like(row, model) && self.is_short_row(row));
        let rows: Vec<_> = rows.collect();
        let least = match self.role_of(model) {
            Role::ListItem | Role::Row | Role::Option => 1,
            _ if self.attribute(model, "class").is_some() => 2,
            _ => 3,
        };
        if rows.len() >= least { rows } else { Vec::new() }
    }

    /// Whether all that is in it are a few short words side by side.
    pub(super) fn holds_chips(&self, id: NodeId) -> bool {
        let is_short = |chip| self.text(chip).len() <= MAX_PART_CHARS / 2 && !self.text(chip).contains('\n');
        let [first, second] = [0, 1].map(|at| self.boxes_in(id).nth(at));
        let Some((first, second)) =
            first.zip(second).filter(|&(first, _)| self.has(first, Facts::BLOCK) && is_short(first))
        else {
            return false;
        };
        // Boxes far from the viewport have not been measured.
        let [one, other] = [first, second].map(|chip| self.node(chip).rect);
        let is_beside = one.area() > 0 && one.y == other.y && one.x != other.x;
        (is_beside || self.is_marked_as_chips(id))
            && self.boxes_in(id).all(|chip| is_short(chip) && self.is_like(chip, first))
            && self.is_plain(id)
    }

    fn is_marked_as_chips(&self, id: NodeId) -> bool {
        let classes = self.boxes_in(id).take(1).chain([id]).filter_map(|it| self.attribute(it, "class"));
        classes.flat_map(words).any(|word| CHIP_CLASSES.iter().any(|it| it.eq_ignore_ascii_case(word)))
    }

    fn boxes_in(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        self.children(id).filter(|&child| !self.is_text(child) && !self.text(child).is_empty())
    }

    fn is_like(&self, one: NodeId, other: NodeId) -> bool {
        let has_class = |id| self.non_blank_attribute(id, "class").is_some();
        self.are_alike(one, other)
            && (self.role_of(one) != Role::Generic || has_class(one) == has_class(other))
    }

    fn is_short_row(&self, row: NodeId) -> bool {
        let is_prose =
            |part: &&str| part.chars().nth(MAX_PART_CHARS).is_some() || part.ends_with(['.', '。']);
        let has_parts = |&inner: &NodeId| self.text(inner).contains('\n');
        let holds_list = |inner| match self.role_of(inner) {
            Role::List => {
                let is_lone_chip = self.boxes_in(inner).nth(1).is_none() && self.is_marked_as_chips(inner);
                !is_lone_chip && !self.is_inline_list(inner)
            }
            _ => {
                let mut rows = self.boxes_in(inner).filter(has_parts);
                rows.next().is_some_and(|first| rows.any(|other| self.is_like(first, other)))
            }
        };
        self.has(row, Facts::BLOCK)
            && self.text(row).len() <= MAX_ROW_BYTES
            && !matches!(self.role_of(row), Role::List | Role::Paragraph)
            && self.is_plain(row)
            && self.text(row).lines().filter(is_prose).nth(1).is_none()
            && !self.subtree(row).any(holds_list)
    }

    fn is_inline_list(&self, list: NodeId) -> bool {
        self.holds_chips(list) || !self.boxes_in(list).any(|item| self.has(item, Facts::BLOCK))
    }

    /// Whether it is small, and holds nothing that Markdown gives lines of its own.
    fn is_plain(&self, id: NodeId) -> bool {
        let needs_lines = |inner| {
            let role = self.role_of(inner);
            matches!(role, Role::Heading | Role::Blockquote)
                || role.is_table()
                || (self.has(inner, Facts::KEEPS_BREAKS) && self.string(inner).trim().contains('\n'))
                || matches!(self.tag(inner), "pre" | "br" | "ol")
        };
        self.subtree(id).len() <= MAX_ROW_NODES && !self.subtree(id).any(needs_lines)
    }
}
