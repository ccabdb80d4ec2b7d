//! Turns the tree into the fewest lines that lose nothing an agent could read or use.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::alike::Alike;
use super::shortening::find_said_contexts;
use super::writer::Writer;
use crate::view::capture::messages::{Facts, MAX_CHARACTERS, MAX_ELEMENTS};
use crate::view::text::tidy::excerpt;
use crate::view::tree::label::Label;
use crate::view::tree::outline::{FrontLayer, LineKind, Outline, Stretch, count};
use crate::view::tree::page::{NodeId, Page, WalkEvent};
use crate::view::tree::role::{Role, Traits};

impl Page {
    pub fn outline(&self) -> Rc<Outline> {
        self.outline.current.get_or_init(|| Rc::new(self.reads.freely(|| self.distil()))).clone()
    }

    fn distil(&self) -> Outline {
        let mut distiller = Distiller::new(self);
        let overlay = self.overlay();
        // A layer in front is cut out of the blocks around it.
        distiller.earlier =
            self.outline.earlier.as_ref().filter(|it| overlay.is_none() && it.0.front.is_none());
        let front = overlay.map(|overlay| {
            distiller.run(overlay.root, None);
            FrontLayer { lines: distiller.out.lines.len(), is_modal: overlay.is_modal, cover: overlay.cover }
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
        let silent = self
            .owners
            .keys()
            .filter(|id| !self.pdfs.contains_key(id))
            .filter(|&&id| {
                self.shows_frame(id) && self.frame_root(id).is_none() && self.withheld_reason(id).is_none()
            })
            .count();
        let frames = || format!("{} did not answer in time", count(silent, "frame"));
        // The browser takes a frame that it has stopped out of the layout, so no line may stand for it.
        let withheld = self.withheld.values().map(|why| format!("a frame is left out ({why})"));
        let withheld = std::collections::BTreeSet::from_iter(withheld);
        self.partial.then(limit).into_iter().chain((silent > 0).then(frames)).chain(withheld).collect()
    }

    pub(super) fn withheld_reason(&self, owner: NodeId) -> Option<&str> {
        self.withheld.get(&(*self.owners.get(&owner)?)?).map(String::as_str)
    }

    /// Frames of a single pixel are there for scripts.
    pub(super) fn shows_frame(&self, owner: NodeId) -> bool {
        self.is_visible(owner) && self.node(owner).rect.width.min(self.node(owner).rect.height) > 1
    }

    pub(super) fn frame_root(&self, owner: NodeId) -> Option<NodeId> {
        self.children(owner).find(|&child| self.node(child).document != self.node(owner).document)
    }
}

/// What must be undone on leaving an element.
#[derive(Default)]
pub(super) struct Opened {
    pub line: bool,
    /// Its text is said by a name.
    pub name: bool,
    row: bool,
    cell: bool,
    code: bool,
    /// The silence that it has broken.
    silent_until: Option<u32>,
    /// Its first line, if it stands alone.
    first_line: Option<usize>,
    /// The writer's `looked_back_at` from before that.
    looked_back_at: Option<usize>,
    /// Its lines were taken from an earlier outline.
    is_repeated: bool,
}

pub(super) struct Distiller<'a> {
    pub page: &'a Page,
    pub out: Writer,
    pub root: NodeId,
    open: Vec<Opened>,
    alike: Alike,
    /// Text before this node has been given as a value.
    pub silent_until: u32,
    /// An editor's text that is on no block's line, by the node where it starts.
    pub loose_runs: BTreeMap<NodeId, String>,
    pub stretches: Vec<Stretch>,
    earlier: Option<&'a (Rc<Outline>, Vec<u32>)>,
}

impl<'a> Distiller<'a> {
    fn new(page: &'a Page) -> Self {
        Self {
            page,
            out: Writer::default(),
            root: NodeId::ROOT,
            open: Vec::new(),
            alike: Alike::default(),
            silent_until: 0,
            loose_runs: BTreeMap::new(),
            stretches: Vec::new(),
            earlier: None,
        }
    }

    fn finish(mut self, front: Option<FrontLayer>) -> Outline {
        let page = self.page;
        find_said_contexts(&mut self.out.lines);
        let portions = page.portion_warnings(Some(self.root));
        Outline {
            lines: self.out.lines,
            stretches: self.stretches,
            front,
            url: page.url().into(),
            title: excerpt(page.title(), 200),
            viewport: [page.viewport.width, page.viewport.height],
            scroll: page.documents[0].scroll,
            partial: page.partial || !portions.is_empty(),
            warnings: [page.warnings(), portions].concat(),
        }
    }

    fn run(&mut self, root: NodeId, except: Option<NodeId>) {
        let page = self.page;
        (self.root, self.silent_until, self.alike) = (root, 0, Alike::default());
        let mut walk = page.walk(root);
        while let Some(step) = walk.next() {
            let (WalkEvent::Enter(id) | WalkEvent::Leave(id)) = step;
            // An edit inside a node has its step taken again, but not so an edit elsewhere.
            page.reads.apart_from(id.0..page.node(id).end, || match step {
                WalkEvent::Enter(_) => {
                    if !self.arrive(id, Some(id) == except) {
                        walk.skip_children();
                    }
                }
                WalkEvent::Leave(_) => self.depart(id),
            });
        }
        self.out.end_run();
    }

    /// Returns false for an element whose children are to be passed over.
    fn arrive(&mut self, id: NodeId, is_left_out: bool) -> bool {
        let page = self.page;
        if let Some(run) = self.loose_runs.remove(&id) {
            self.out.quoted(&run, page.node(id));
        }
        if page.is_text(id) {
            if page.is_visible(id) && id.0 >= self.silent_until {
                if page.is_unseen_text(id) {
                    self.out.unseen_text(&page.drawn_text(id), page.node(id));
                } else {
                    self.out.marked_text(&page.drawn_text(id), self.mark_of(id), page.node(id));
                }
            }
            return true;
        }
        let mut opened = Opened::default();
        let is_read = !page.has(id, Facts::UNRENDERED) && !is_left_out;
        if is_read && self.stands_alone(id) {
            self.out.block_edge();
            self.drop_altered_stretches();
            (opened.first_line, opened.looked_back_at) =
                (Some(self.out.lines.len()), self.out.looked_back_at.take());
            opened.is_repeated = self.earlier.is_some_and(|earlier| self.repeat(id, earlier));
        }
        let goes_on = is_read && !opened.is_repeated && self.enter(id, &mut opened);
        self.open.push(opened);
        goes_on
    }

    fn depart(&mut self, id: NodeId) {
        let opened = self.open.pop().unwrap_or_default();
        if !opened.is_repeated {
            self.leave(id, &opened);
        }
        self.drop_altered_stretches();
        let Some(first) = opened.first_line else { return };
        let looked_back_at = self.out.looked_back_at;
        if !opened.is_repeated && looked_back_at.is_none_or(|lines| lines > first) {
            self.stretches
                .push(Stretch { nodes: id.0..self.page.node(id).end, lines: first..self.out.lines.len() });
        }
        self.out.looked_back_at = looked_back_at.into_iter().chain(opened.looked_back_at).min();
    }

    /// What goes on each side of a text that is drawn in a telling way.
    fn mark_of(&self, text: NodeId) -> &'static str {
        let page = self.page;
        let is_deleted = || page.ancestors(text).take(16).any(|outer| page.role_of(outer) == Role::Deletion);
        if page.is_struck(text) && !is_deleted() {
            "~~"
        } else if page.drawn().bold.contains(&text) {
            "**"
        } else {
            ""
        }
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
        if id.0 < self.silent_until && self.is_embedded(id) {
            opened.silent_until = Some(std::mem::take(&mut self.silent_until));
        }
        let is_silent = id.0 < self.silent_until;
        if page.is_control(id) {
            self.control(id, opened);
        } else if is_silent && !(role == Role::Row && page.node(id).holds_control) {
            return page.node(id).holds_control;
        } else if page.owners.contains_key(&id) {
            return self.frame(id, opened);
        } else if role == Role::Heading {
            self.heading(id, opened);
        } else if role == Role::Img {
            self.image(id, opened);
        } else if role.is(Traits::RANGE) && role != Role::Separator {
            self.open_element_line(id, &page.label(id), LineKind::Text, opened);
        } else if role.is(Traits::GROUP | Traits::GROUP_IF_NAMED) || role == Role::Tooltip {
            self.group(id, opened);
        } else if role == Role::Deletion {
            self.out.text("~~", page.node(id));
        } else if let Some(title) = page.marker_title(id) {
            if !self.out.is_in_name(&title) {
                self.inline_note(id, "title: ", &title);
            }
        } else if !self.out.is_named() {
            self.labelling_text(id, opened);
        }
        if role == Role::Row && (opened.line || self.is_data_row(id)) {
            if !opened.line {
                self.open_element_line(
                    id,
                    &Label { role: "row", ..Default::default() },
                    LineKind::Group,
                    opened,
                );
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

    fn leave(&mut self, id: NodeId, opened: &Opened) {
        let page = self.page;
        if page.role_of(id) == Role::Deletion
            && page.is_visible(id)
            && !opened.line
            && id.0 >= self.silent_until
        {
            self.out.text("~~", page.node(id));
        }
        if let Some(class) = page.drawn().classes.get(&id).filter(|_| !opened.line && !self.out.is_named()) {
            self.inline_note(id, "class: ", class);
        }
        self.silent_until = opened.silent_until.unwrap_or(self.silent_until);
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
            if self.out.lines.last().is_some_and(|line| line.reference == page.ref_of(id))
                && self.alike.fold(&mut self.out.lines)
            {
                // A run reaches across blocks.
                self.out.looked_back_at = Some(0);
                self.out.note_altered(self.out.lines.len() - 1);
            }
        }
        if opened.cell {
            self.out.close_cell();
        }
        if page.has(id, Facts::BLOCK) {
            self.out.block_edge();
        }
    }
}
