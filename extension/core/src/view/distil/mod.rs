//! Turns the tree into the fewest lines that lose nothing an agent could read or use.

mod writer;

use std::borrow::Cow;

use lendtab_protocol::text::{push_quoted, quote};

use self::writer::Writer;
use super::capture::{Facts, MAX_CHARACTERS, MAX_ELEMENTS, Relation};
use super::controls::Control;
use super::label::{Label, is_long_value, push_note};
use super::outline::{Front, Kind, Line, Outline, count, key_of, scroll_position};
use super::page::{NodeId, Page, Step};
use super::prose::{excerpt, tidy};
use super::roles::{Role, Traits};

/// A drop-down with more options than this has them run together.
const OPTIONS_ON_OWN_LINES: usize = 20;
/// An unnamed picture with a shorter side is decoration.
const LEAST_PICTURE: i32 = 100;

impl Page {
    pub fn outline(&self) -> Outline {
        let mut distiller = Distiller::new(self);
        let overlay = self.overlay();
        let front = overlay.map(|overlay| {
            distiller.run(overlay.root, None);
            Front { lines: distiller.out.lines.len(), is_modal: overlay.is_modal, cover: overlay.cover }
        });
        distiller.run(NodeId::ROOT, overlay.map(|overlay| overlay.root));
        distiller.finish(front)
    }

    /// The outline of one element and what is inside it.
    pub fn outline_of(&self, root: NodeId) -> Outline {
        let mut distiller = Distiller::new(self);
        distiller.run(root, None);
        distiller.finish(None)
    }

    /// What is missing from this reading of the page.
    pub fn warnings(&self) -> Vec<String> {
        let limit = || {
            format!("partial: a frame is read up to {MAX_ELEMENTS} elements and {MAX_CHARACTERS} characters")
        };
        let silent =
            self.owners.keys().filter(|&&id| self.shows_frame(id) && self.frame_root(id).is_none()).count();
        let frames = || format!("{} did not answer in time", count(silent, "frame"));
        self.partial.then(limit).into_iter().chain((silent > 0).then(frames)).collect()
    }

    /// Frames of a single pixel are there for scripts.
    fn shows_frame(&self, owner: NodeId) -> bool {
        self.is_visible(owner) && self.node(owner).rect.width.min(self.node(owner).rect.height) > 1
    }

    fn frame_root(&self, owner: NodeId) -> Option<NodeId> {
        self.children(owner).find(|&child| self.node(child).document != self.node(owner).document)
    }
}

/// What must be undone on leaving an element.
#[derive(Default)]
struct Opened {
    line: bool,
    /// Its text is said by a name.
    name: bool,
    row: bool,
    cell: bool,
    code: bool,
}

struct Distiller<'a> {
    page: &'a Page,
    out: Writer,
    root: NodeId,
    open: Vec<Opened>,
    /// Text before this node has been given as a value.
    silent_until: u32,
}

impl<'a> Distiller<'a> {
    fn new(page: &'a Page) -> Self {
        Self { page, out: Writer::default(), root: NodeId::ROOT, open: Vec::new(), silent_until: 0 }
    }

    fn finish(self, front: Option<Front>) -> Outline {
        let page = self.page;
        Outline {
            lines: self.out.lines,
            front,
            url: page.url().into(),
            title: excerpt(page.title(), 200),
            viewport: [page.viewport.width, page.viewport.height],
            scroll: page.documents[0].scroll,
            warnings: page.warnings(),
            partial: page.partial,
        }
    }

    fn run(&mut self, root: NodeId, except: Option<NodeId>) {
        let page = self.page;
        (self.root, self.silent_until) = (root, 0);
        let mut walk = page.walk(root);
        while let Some(step) = walk.next() {
            match step {
                Step::Enter(id) if page.is_text(id) => {
                    if page.is_visible(id) && id.0 >= self.silent_until {
                        self.out.text(&page.drawn_text(id), page.node(id));
                    }
                }
                Step::Enter(id) => {
                    let mut opened = Opened::default();
                    if page.has(id, Facts::UNRENDERED) || Some(id) == except || !self.enter(id, &mut opened) {
                        walk.skip_children();
                    }
                    self.open.push(opened);
                }
                Step::Leave(id) => self.leave(id),
            }
        }
        self.out.end_run();
    }

    /// Returns whether to go on to the element's children.
    fn enter(&mut self, id: NodeId, opened: &mut Opened) -> bool {
        let page = self.page;
        let (role, tag) = (page.role_of(id), page.tag(id));
        if tag == "br" {
            self.out.line_break();
        } else if page.has(id, Facts::BLOCK) {
            self.out.block_edge();
        }
        if !page.is_visible(id) {
            return true;
        }
        if role.is(Traits::CELL) {
            opened.cell = self.out.open_cell();
        }
        let is_silent = id.0 < self.silent_until;
        if page.is_control(id) {
            self.control(id, opened);
        } else if is_silent {
            return page.node(id).holds_control;
        } else if page.owners.contains_key(&id) {
            return self.frame(id, opened);
        } else if role == Role::Heading {
            self.heading(id, opened);
        } else if role == Role::Img {
            self.picture(id, opened);
        } else if role.is(Traits::RANGE) && role != Role::Separator {
            self.introduce(id, &page.label(id), Kind::Text, opened);
        } else if role.is(Traits::GROUP | Traits::GROUP_IF_NAMED) || role == Role::Tooltip {
            self.group(id, opened);
        } else if role == Role::Deletion {
            self.out.text("~~", page.node(id));
        } else if !self.out.is_named() {
            self.labelling_text(id, opened);
        }
        if role == Role::Row && (opened.line || self.is_data_row(id)) {
            if !opened.line {
                self.introduce(id, &Label { role: "row", ..Default::default() }, Kind::Group, opened);
            }
            self.out.open_row();
            opened.row = true;
        }
        if tag == "pre" {
            self.out.open_code();
            opened.code = true;
        }
        !(tag == "select" && role == Role::Combobox)
    }

    fn leave(&mut self, id: NodeId) {
        let (page, opened) = (self.page, self.open.pop().unwrap_or_default());
        if page.role_of(id) == Role::Deletion
            && page.is_visible(id)
            && !opened.line
            && id.0 >= self.silent_until
        {
            self.out.text("~~", page.node(id));
        }
        if opened.code {
            self.out.close_code();
        }
        if opened.name {
            self.out.close_name();
        }
        if opened.row {
            self.out.close_row();
        }
        if opened.line {
            let level = (page.role_of(id) == Role::Heading).then(|| page.heading_level(id));
            self.out.close_line(level);
        }
        if opened.cell {
            self.out.close_cell();
        }
        if page.has(id, Facts::BLOCK) {
            self.out.block_edge();
        }
    }

    /// Writes an element's own line, under which its content goes.
    fn introduce(&mut self, id: NodeId, label: &Label, kind: Kind, opened: &mut Opened) {
        let page = self.page;
        let node = page.node(id);
        let reference = node.reference.filter(|_| kind == Kind::Control);
        let mut text = String::with_capacity(label.name.len() + 32);
        if let Some(reference) = reference {
            text.extend(["@e", &reference.to_string(), " "]);
        }
        label.write_identity(&mut text);
        let identity = text.len();
        label.write_context(&mut text);
        let details = text.len();
        page.write_details(&mut text, id, label);
        let host = text[details..].strip_prefix(" [→").and_then(|rest| {
            let start = text.len() - rest.len();
            Some(start..start + rest.find(']')?)
        });
        let host = host.unwrap_or_default();
        let key = key_of((&text[..identity], &text[details..]));
        if let Some(&range) = page.scrollers.get(&id).filter(|_| kind == Kind::Control) {
            push_note(&mut text, "scroll ", &scroll_position(range));
        }
        if page.is_focused(page.subject(id)) {
            text.push_str(" [focused]");
        }
        let (on_screen, pinned) = (node.on_screen, node.pinned);
        self.out.open_line(Line {
            text,
            kind,
            reference,
            host,
            key,
            on_screen,
            pinned,
            ..Default::default()
        });
        opened.line = true;
        if !label.name.is_empty() && kind != Kind::Group && page.role_of(id) != Role::Row {
            self.out.open_name(&label.name);
            opened.name = true;
        }
    }

    fn control(&mut self, id: NodeId, opened: &mut Opened) {
        let page = self.page;
        let label = page.label(id);
        self.introduce(id, &label, Kind::Control, opened);
        // A box's name does not say what is written in it.
        if opened.name && page.node(id).control == Some(Control::Scrollable) {
            self.out.close_name();
            opened.name = false;
        }
        if page.tag(id) == "select" && page.role_of(id) == Role::Combobox {
            self.options(id);
        } else if page.is_text_field(id) || page.role_of(id) == Role::Combobox {
            let value = page.value(id).unwrap_or_default();
            if is_long_value(&value) {
                self.out.verbatim(&value, page.node(id));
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
            return self.out.packed("options", &texts, None);
        }
        for option in options {
            let mut text = format!("option {}", quote(&excerpt(&page.option_text(option), 300)));
            for (state, fact) in [("selected", Facts::SELECTED), ("disabled", Facts::DISABLED)] {
                push_note(&mut text, "", if page.has(option, fact) { state } else { "" });
            }
            self.out.plain_line(text, Some(page.node(select)));
        }
    }

    fn frame(&mut self, id: NodeId, opened: &mut Opened) -> bool {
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
                self.introduce(id, &label, Kind::Group, opened);
            }
            None => {
                let mut text = label.to_string() + " [no answer]";
                if let Some(source) = page.filled(id, "src") {
                    text.push_str(" src=");
                    push_quoted(&mut text, &excerpt(source, 120));
                }
                self.out.plain_line(text, Some(page.node(id)));
            }
        }
        inner.is_some()
    }

    fn heading(&mut self, id: NodeId, opened: &mut Opened) {
        let page = self.page;
        if self.out.is_named() && self.out.is_said(&tidy(page.text(id))) {
            return;
        }
        // With controls inside, its text is taken as it comes, between their lines.
        let name = if page.node(id).holds_control { String::new() } else { page.label(id).into_owned().name };
        self.introduce(id, &Label { role: "heading", name, ..Default::default() }, Kind::Heading, opened);
    }

    fn picture(&mut self, id: NodeId, opened: &mut Opened) {
        let page = self.page;
        let (label, node) = (page.label(id), page.node(id));
        let is_large = node.rect.width.min(node.rect.height) >= LEAST_PICTURE;
        if label.name.is_empty() {
            if is_large && !self.out.is_in_control() && !page.is_true(id, "aria-hidden") {
                self.out.plain_line("img [visual:screenshot]".into(), Some(node));
            }
        } else if !(self.out.is_said(&label.name) || page.is_true(id, "aria-hidden")) {
            if self.out.is_in_cell()
                || (node.rect.height <= 32 && !label.name.contains(char::is_alphanumeric))
            {
                // An emoji, or a status icon in a table, reads best where it stands.
                self.out.text(&format!(" {} ", label.name), node);
            } else {
                self.introduce(id, &label, Kind::Text, opened);
            }
        }
    }

    fn group(&mut self, id: NodeId, opened: &mut Opened) {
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
            self.introduce(id, &label, Kind::Group, opened);
        }
    }

    /// Keeps a label, legend or caption from repeating a name, and shows the name of a bare icon.
    fn labelling_text(&mut self, id: NodeId, opened: &mut Opened) {
        let page = self.page;
        let named = match page.tag(id) {
            "legend" | "caption" => page.parent(id).filter(|&outer| page.role_of(outer) != Role::None),
            "label" => page.referring(id, Relation::Label).next().filter(|&field| page.is_control(field)),
            _ if self.out.is_in_cell() => None,
            _ => page.referring(id, Relation::LabelledBy).next().filter(|&other| {
                page.takes_clicks(other)
                    || (page.role_of(other).is(Traits::GROUP) && page.contains(other, id))
            }),
        };
        if let Some(named) = named.filter(|&named| page.is_visible(named) && page.contains(self.root, named))
        {
            self.out.open_name(&page.label(named).name);
            opened.name = true;
        } else if let Some(name) = page.filled(id, "aria-label")
            && page.text(id).is_empty()
            && !page.node(id).holds_control
        {
            self.out.text(&format!(" {} ", excerpt(name, 200)), page.node(id));
        }
    }

    /// A row of cells side by side, rather than a frame for the page's layout.
    fn is_data_row(&self, row: NodeId) -> bool {
        const MOST_NODES: usize = 2000;
        let page = self.page;
        let (mut cells, mut inner) = (0, page.subtree(row).skip(1));
        for id in inner.by_ref().take(MOST_NODES).filter(|&id| page.is_visible(id)) {
            let role = page.role_of(id);
            if role.is_table() || (role == Role::Heading && page.tag(row) == "tr") {
                return false;
            }
            cells += usize::from(role.is(Traits::CELL));
        }
        cells > 1 && (inner.next().is_none() || cells > 4)
    }
}
