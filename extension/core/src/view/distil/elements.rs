//! The lines that each kind of element gets.

use std::borrow::Cow;

use lendtab_protocol::text::{push_quoted, quote};

use super::distiller::{Distiller, Opened};
use crate::view::capture::messages::{Facts, Relation};
use crate::view::controls::details::is_long_value;
use crate::view::text::tidy::{excerpt, tidy, words};
use crate::view::text::unseen::marked;
use crate::view::tree::label::{Label, push_note};
use crate::view::tree::outline::{Line, LineKind, key_of, scroll_position};
use crate::view::tree::page::{ControlKind, NodeId, Page};
use crate::view::tree::role::{Role, Traits};

/// A drop-down with more options than this has them run together.
const OPTIONS_ON_OWN_LINES: usize = 20;
/// An unnamed image with a shorter side is decoration.
const MIN_IMAGE_SIDE: i32 = 100;

/// Whether each word of `text` is in `name`, in any order.
fn has_words_of(name: &str, text: &str) -> bool {
    words(text).all(|word| words(name).any(|said| said == word))
}

impl Page {
    /// Whether a field or a group has a name that no text of its own or of a label stands for.
    fn is_named_from_outside(&self, id: NodeId, label: &Label) -> bool {
        let is_field = self.is_text_field(id) || self.role_of(id) == Role::Combobox;
        let has = |relation| self.related(id, relation).next().is_some();
        match self.role_of(id) {
            _ if label.name.is_empty() || !self.has_aria_name(id) => false,
            Role::Group | Role::RadioGroup => !self.text(id).starts_with(&label.name),
            _ => is_field && !has(Relation::Label) && !has(Relation::LabelledBy),
        }
    }
}

impl Distiller<'_> {
    /// Writes an element's own line, under which its content goes.
    pub(super) fn open_element_line(
        &mut self,
        id: NodeId,
        label: &Label,
        kind: LineKind,
        opened: &mut Opened,
    ) {
        let page = self.page;
        let node = page.node(id);
        let reference = node.reference.filter(|_| kind == LineKind::Control);
        let mut text = String::with_capacity(label.name.len() + 32);
        if let Some(reference) = reference {
            text.extend(["@e", &reference.to_string(), " "]);
        }
        label.write_own_identity(&mut text);
        let identity = text.len();
        push_note(&mut text, "ctx: ", &label.context);
        let context = identity..text.len();
        push_note(&mut text, "hint: ", &label.hint);
        let details = text.len();
        page.write_details(&mut text, id, label);
        let host = text[details..].strip_prefix(" [→").and_then(|rest| {
            let start = text.len() - rest.len();
            Some(start..start + rest.find(']')?)
        });
        let host = host.unwrap_or_default();
        // In a grid, the focus is the selection.
        let is_current_cell = page.role_of(id).is(Traits::CELL) && page.is_focused(id);
        let key = key_of((&text[..identity], &text[details..], is_current_cell));
        if let Some(&range) = page.scrollers.get(&id).filter(|_| kind == LineKind::Control) {
            push_note(&mut text, "scroll ", &scroll_position(range));
        }
        if let Some(portion) = page.portions.get(&id) {
            push_note(&mut text, "", &portion.to_string());
        }
        if page.is_focused(page.represented_control(id)) {
            text.push_str(" [focused]");
        }
        let (on_screen, pinned) = (node.on_screen, node.pinned);
        if page.is_named_from_outside(id, label) {
            self.out.take_back_text(&label.name);
        }
        self.out.open_line(Line {
            text,
            kind,
            reference,
            host,
            destination: page
                .link_target(id)
                .filter(|it| it.starts_with("http") && !it.ends_with('#'))
                .map(key_of),
            context,
            key,
            on_screen,
            pinned,
            ..Default::default()
        });
        opened.line = true;
        // A row's cells keep their columns, unless its name has said them all.
        let says_text = || page.role_of(id) != Role::Row || has_words_of(&label.name, page.text(id));
        if !label.name.is_empty() && kind != LineKind::Group && says_text() {
            self.out.open_name(&label.name);
            opened.name = true;
        }
    }

    pub(super) fn control(&mut self, id: NodeId, opened: &mut Opened) {
        let page = self.page;
        let label = page.label(id);
        self.open_element_line(id, &label, LineKind::Control, opened);
        // A box's name does not say what is written in it.
        if opened.name && page.node(id).control == Some(ControlKind::Scrollable) {
            self.out.close_name();
            opened.name = false;
        }
        if page.tag(id) == "select" && page.role_of(id) == Role::Combobox {
            self.options(id);
        } else if self.rich_content(id) {
            self.silent_until = self.silent_until.max(page.node(id).end);
        } else if page.is_text_field(id) || page.role_of(id) == Role::Combobox {
            let value = page.value(id).unwrap_or_default();
            if is_long_value(&value) {
                let text = if page.is_editor(id) { page.marked_verbatim_text(id) } else { value.clone() };
                self.out.verbatim(&text, page.node(id));
            }
            if page.is_text_field(id) {
                self.silent_until = self.silent_until.max(page.node(id).end);
            } else {
                self.out.rename(opened.name, &format!("{} {value}", label.name));
                opened.name = true;
            }
        }
    }

    fn options(&mut self, select: NodeId) {
        let page = self.page;
        let is_option = |&id: &NodeId| page.tag(id) == "option" && page.is_visible(id);
        let options: Vec<_> = page.subtree(select).filter(is_option).collect();
        if options.len() > OPTIONS_ON_OWN_LINES {
            let texts: Vec<_> = options.iter().map(|&option| page.option_text(option)).collect();
            return self.out.packed("options", &texts);
        }
        for option in options {
            let mut text = format!("option {}", quote(&excerpt(&page.option_text(option), 300)));
            for (state, fact) in [("selected", Facts::SELECTED), ("disabled", Facts::DISABLED)] {
                push_note(&mut text, "", if page.has(option, fact) { state } else { "" });
            }
            self.out.plain_line(text, Some(page.node(select)));
        }
    }

    pub(super) fn frame(&mut self, id: NodeId, opened: &mut Opened) -> bool {
        let page = self.page;
        if !page.shows_frame(id) {
            return false;
        }
        let inner = page.frame_root(id);
        let mut label = Label { role: "iframe", name: excerpt(&page.name(id), 80), ..Default::default() };
        match inner {
            Some(inner) => {
                if label.name.is_empty() {
                    label.name = excerpt(&page.document_of(inner).title, 80);
                }
                self.open_element_line(id, &label, LineKind::Group, opened);
            }
            None => {
                let mut text = format!("{label} [{}]", page.withheld_reason(id).unwrap_or("no answer"));
                if let Some(source) = page.non_blank_attribute(id, "src") {
                    text.push_str(" src=");
                    push_quoted(&mut text, &excerpt(source, 120));
                }
                self.out.plain_line(text, Some(page.node(id)));
            }
        }
        inner.is_some()
    }

    pub(super) fn heading(&mut self, id: NodeId, opened: &mut Opened) {
        let page = self.page;
        if self.out.is_named() && self.out.is_in_name(&tidy(page.text(id))) {
            return;
        }
        // With controls inside, or words that do not show, its text is taken as it comes.
        let is_mixed = page.node(id).holds_control || page.sight_note(id, true) == "partly unseen";
        let name = if is_mixed { String::new() } else { page.label(id).into_owned().name };
        if !is_mixed && page.is_seen(id) && self.out.head_group(&name, page.heading_level(id)) {
            self.out.open_name(&name);
            opened.name = true;
            return;
        }
        self.open_element_line(
            id,
            &Label { role: "heading", name, ..Default::default() },
            LineKind::Heading,
            opened,
        );
    }

    pub(super) fn image(&mut self, id: NodeId, opened: &mut Opened) {
        let page = self.page;
        let (label, node) = (page.label(id), page.node(id));
        let is_large = node.rect.width.min(node.rect.height) >= MIN_IMAGE_SIDE;
        let is_broken = page.has(id, Facts::BROKEN);
        if label.name.is_empty() {
            if is_large && !self.out.is_in_control() && !page.is_true(id, "aria-hidden") && page.is_seen(id) {
                let note = if is_broken { "broken" } else { "visual:screenshot" };
                self.out.plain_line(format!("img [{note}]"), Some(node));
            }
        } else if self.out.is_in_name(&label.name) {
            if is_broken {
                self.out.plain_line("img [broken]".into(), Some(node));
            }
        } else if !page.is_true(id, "aria-hidden") {
            let is_icon = node.rect.height <= 32 && !label.name.contains(char::is_alphanumeric);
            if (self.out.is_in_cell() || is_icon) && !is_broken && page.is_seen(id) {
                // An emoji, or a status icon in a table, reads best where it stands.
                self.out.text(&format!(" {} ", label.name), node);
            } else {
                self.open_element_line(id, &label, LineKind::Text, opened);
            }
        }
    }

    pub(super) fn group(&mut self, id: NodeId, opened: &mut Opened) {
        let page = self.page;
        let label = match page.role_of(id) {
            // Their captions and text follow anyway.
            Role::Figure | Role::Tooltip => {
                Cow::Owned(Label { role: page.shown_role(id), ..Default::default() })
            }
            _ => page.label(id),
        };
        let is_layout = page.role_of(id) == Role::Table
            && !page.subtree(id).take(200).any(|inner| page.role_of(inner) == Role::ColumnHeader);
        if !label.name.is_empty() || !(page.role_of(id).is(Traits::GROUP_IF_NAMED) || is_layout) {
            self.open_element_line(id, &label, LineKind::Group, opened);
        }
    }

    /// Puts a note among the text, for an element that has no line.
    pub(super) fn inline_note(&mut self, id: NodeId, kind: &str, text: &str) {
        let (node, mut note) = (self.page.node(id), String::new());
        match node.unseen {
            None => push_note(&mut note, kind, text),
            Some(_) => note = marked(&format!(" {text}")),
        }
        self.out.text(&(note + " "), node);
    }

    /// Keeps a label, legend or caption from repeating a name, and shows the name of a bare icon.
    pub(super) fn labelling_text(&mut self, id: NodeId, opened: &mut Opened) {
        let page = self.page;
        let named = match page.tag(id) {
            "legend" | "caption" => page.parent(id).filter(|&outer| page.role_of(outer) != Role::None),
            "label" => page.referring(id, Relation::Label).next().filter(|&field| page.is_control(field)),
            _ if self.out.is_in_cell() => None,
            _ => page.referring(id, Relation::LabelledBy).next().filter(|&other| {
                page.takes_clicks(other)
                    || (page.role_of(other) == Role::Listbox && page.is_control(other))
                    || (page.role_of(other).is(Traits::GROUP) && page.contains(other, id))
            }),
        };
        if let Some(named) = named.filter(|&named| page.is_visible(named) && page.contains(self.root, named))
        {
            self.out.open_name(&page.label(named).name);
            opened.name = true;
        } else if let Some(name) = page.non_blank_attribute(id, "aria-label")
            && page.text(id).is_empty()
            && !page.node(id).holds_control
        {
            let name = format!(" {} ", excerpt(name, 200));
            self.out.text(&if page.is_seen(id) { name } else { marked(&name) }, page.node(id));
        }
    }

    /// A row of cells side by side, rather than a frame for the page's layout.
    pub(super) fn is_data_row(&self, row: NodeId) -> bool {
        const MAX_NODES: usize = 2000;
        let page = self.page;
        let (mut cells, mut inner) = (0, page.subtree(row).skip(1));
        for id in inner.by_ref().take(MAX_NODES).filter(|&id| page.is_visible(id)) {
            let role = page.role_of(id);
            if role.is_table() || (role == Role::Heading && page.tag(row) == "tr") {
                return false;
            }
            cells += usize::from(role.is(Traits::CELL));
        }
        cells > 1 && (inner.next().is_none() || cells > 4)
    }
}
