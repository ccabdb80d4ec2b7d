//! Which editors are shown block by block, and which elements those blocks are.

use crate::view::capture::messages::Facts;
use crate::view::capture::signs::Signs;
use crate::view::tree::page::{EditorPart, NodeId, Page, WalkEvent};
use crate::view::tree::role::{Role, Traits};

/// What is directly in one editor.
#[derive(Default)]
struct Contents {
    blocks: Vec<NodeId>,
    /// Text that is in none of the blocks.
    has_loose_text: bool,
    /// Another editor, or something that cannot be edited, stands among them.
    has_guests: bool,
}

struct OpenBlock {
    id: NodeId,
    has_content: bool,
    has_blocks: bool,
}

impl Page {
    pub(crate) fn find_editor_parts(&mut self) {
        let is_rich = |&id: &NodeId| self.is_editor(id) && self.is_text_field(id) && self.is_visible(id);
        for editor in self.nodes().filter(is_rich).collect::<Vec<_>>() {
            let Contents { blocks, has_loose_text, has_guests } = self.contents(editor);
            if self.edits_code(editor, &blocks) {
                continue;
            }
            let part = match blocks[..] {
                [] if !has_guests => EditorPart::Paragraph(editor),
                [only] if !has_guests && !has_loose_text && self.block_role(only) == Role::Paragraph => {
                    EditorPart::Paragraph(only)
                }
                _ => EditorPart::Document,
            };
            self.tree[editor.index()].editor_part = Some(part);
            for block in blocks.into_iter().filter(|_| part == EditorPart::Document) {
                self.tree[block.index()].editor_part = Some(EditorPart::Block(self.block_role(block)));
            }
        }
    }

    /// Something in an editor that cannot itself be edited, such as a mention or an embedded card.
    pub(crate) fn is_island(&self, id: NodeId) -> bool {
        self.attribute(id, "contenteditable").is_some_and(|value| value.eq_ignore_ascii_case("false"))
    }

    /// Whether it ends the line before it. Editors hang empty boxes in their lines, for markers and carets.
    pub(super) fn stands_as_block(&self, id: NodeId) -> bool {
        self.has(id, Facts::BLOCK)
            && self.tag(id) != "img"
            && !(self.subtree(id).len() == 1 && self.has(id, Facts::ABSOLUTE))
    }

    fn contents(&self, editor: NodeId) -> Contents {
        let mut contents = Contents::default();
        let mut open = vec![OpenBlock { id: editor, has_content: false, has_blocks: false }];
        let mut walk = self.walk(editor);
        walk.next();
        while let (Some(step), Some(around)) = (walk.next(), open.last_mut()) {
            match step {
                WalkEvent::Enter(id) if self.is_text(id) => {
                    around.has_content |= self.is_visible(id) && !self.string(id).trim_ascii().is_empty();
                }
                WalkEvent::Enter(id) if self.has(id, Facts::UNRENDERED) => walk.skip_children(),
                WalkEvent::Enter(id) if self.is_editor(id) || self.is_island(id) => {
                    walk.skip_children();
                    let stands_apart = self.stands_as_block(id) && !self.has(id, Facts::ABSOLUTE);
                    contents.has_guests |= stands_apart;
                    around.has_blocks |= stands_apart;
                    around.has_content |= !self.has(id, Facts::BLOCK);
                }
                WalkEvent::Enter(id) if self.stands_as_block(id) => {
                    around.has_blocks = true;
                    let is_code = self.tag(id) == "pre";
                    if is_code {
                        walk.skip_children();
                    }
                    open.push(OpenBlock { id, has_content: is_code, has_blocks: false });
                }
                WalkEvent::Enter(id) => {
                    around.has_content |=
                        self.tag(id) == "img" || (self.tag(id) == "br" && around.id != editor);
                }
                WalkEvent::Leave(id) if id == editor => contents.has_loose_text = around.has_content,
                WalkEvent::Leave(id) if id == around.id => {
                    let awaits_text = !around.has_blocks
                        && (self.is_prose(id) || self.attribute(id, "data-placeholder").is_some());
                    if (around.has_content || awaits_text) && !self.role_of(id).is(Traits::WIDGET) {
                        contents.blocks.push(id);
                    }
                    open.pop();
                }
                WalkEvent::Leave(_) => {}
            }
        }
        contents
    }

    fn is_prose(&self, id: NodeId) -> bool {
        let role = self.role_of(id);
        matches!(role, Role::Paragraph | Role::Heading | Role::ListItem | Role::Blockquote)
            || role.is(Traits::CELL)
    }

    /// Its blocks are then only lines, and its bold and italics only highlighting.
    fn edits_code(&self, editor: NodeId, blocks: &[NodeId]) -> bool {
        let looks_it = self.has_sign(editor, Signs::SET_AS_CODE)
            || (self.attribute(editor, "translate") == Some("no") && !blocks.is_empty());
        self.attribute(editor, "contenteditable") == Some("plaintext-only")
            || (looks_it && !blocks.iter().any(|&block| self.is_prose(block)))
    }

    /// The block and the elements around it, as far as its editor.
    fn within_editor(&self, block: NodeId) -> impl Iterator<Item = NodeId> {
        self.self_and_ancestors(block).take(32).take_while(|&outer| !self.is_editor(outer))
    }

    /// A paragraph in a list item or a quotation is known as that.
    fn block_role(&self, block: NodeId) -> Role {
        let telling = |outer| match self.role_of(outer) {
            _ if self.tag(outer) == "pre" => Some(Role::Code),
            role @ (Role::Heading | Role::ListItem | Role::Blockquote | Role::Caption) => Some(role),
            role => role.is(Traits::CELL).then_some(role),
        };
        self.within_editor(block).find_map(telling).unwrap_or(Role::Paragraph)
    }

    /// What its role does not say of a block, or of an editor that is one.
    pub(crate) fn block_notes(&self, id: NodeId) -> Vec<String> {
        let mut notes = Vec::new();
        match self.node(id).editor_part {
            Some(EditorPart::Block(Role::ListItem)) => {
                let item = self.within_editor(id).find(|&outer| self.role_of(outer) == Role::ListItem);
                notes
                    .extend(item.filter(|&it| self.has_sign(it, Signs::NUMBERED)).map(|_| "numbered".into()));
                let depth = self.within_editor(id).filter(|&outer| self.role_of(outer) == Role::List).count();
                notes.extend((depth > 1).then(|| format!("level {depth}")));
            }
            Some(EditorPart::Paragraph(_))
                if matches!(self.tag(id), "h1" | "h2" | "h3" | "h4" | "h5" | "h6") =>
            {
                notes.push(self.tag(id).into());
            }
            _ => {}
        }
        if self.is_editable_block(id) || (self.role_of(id).is(Traits::CELL) && self.is_editor(id)) {
            notes.push("editable".into());
        }
        notes
    }

    /// What an empty editor or block draws to invite typing.
    pub(crate) fn drawn_placeholder(&self, id: NodeId) -> Option<&str> {
        self.node(id).editor_part?;
        let stated = |inner| {
            ["aria-placeholder", "data-placeholder"]
                .iter()
                .find_map(|name| self.non_blank_attribute(inner, name))
        };
        self.subtree(id).take(4).find_map(stated)
    }
}
