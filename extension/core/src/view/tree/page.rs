//! All of a tab's frames as one tree, stored in reading order.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Deref, DerefMut, Range};
use std::rc::Rc;

use lendtab_protocol::RefId;

use super::label::Label;
use super::outline::KeptOutline;
use super::page_text::PageText;
use super::pdfs::PdfFrame;
use super::portion::Portion;
use super::reads::{Aspect, Reads, STATE_FACTS};
use super::role::Role;
use crate::view::capture::messages::{Facts, Relation};
use crate::view::capture::signs::Signs;
use crate::view::capture::strings::Strings;
use crate::view::sight::Unseen;
use crate::view::text::lettering::Lettering;

/// A node of one [`Page`]. Ids rise in reading order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub(crate) u32);

impl NodeId {
    pub(crate) const ROOT: Self = Self(0);

    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// A box in CSS pixels, from the corner of the tab's viewport.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct PixelRect {
    pub x: i32,
    pub y: i32,
    pub width: i32,
    pub height: i32,
}

impl PixelRect {
    pub(crate) fn area(self) -> i64 {
        i64::from(self.width) * i64::from(self.height)
    }

    pub(crate) fn bottom(self) -> i32 {
        self.y + self.height
    }

    pub(crate) fn intersection(self, other: Self) -> Self {
        let (x, y) = (self.x.max(other.x), self.y.max(other.y));
        let right = (self.x + self.width).min(other.x + other.width);
        let bottom = (self.y + self.height).min(other.y + other.height);
        Self { x, y, width: (right - x).max(0), height: (bottom - y).max(0) }
    }
}

/// Why an element is a control.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ControlKind {
    Widget,
    /// A label whose control is hidden, as with styled checkboxes.
    Proxy,
    Clickable,
    Draggable,
    Scrollable,
    /// A canvas or player, which only a screenshot shows.
    Surface,
    /// A paragraph, heading or item in an editor.
    Block,
}

/// What an element is to a rich text editor. An editor of code is none of these.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum EditorPart {
    /// An editor with only one paragraph, whose text is in this element.
    Paragraph(NodeId),
    /// An editor that is shown block by block.
    Document,
    /// One of those blocks, with the role that it is printed with.
    Block(Role),
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Node {
    pub parent: Option<NodeId>,
    /// The first node after its descendants.
    pub end: u32,
    /// Which of the page's documents it is in, and its number in that capture.
    pub document: u32,
    pub source: u32,
    /// Its tag or text.
    pub string: u32,
    pub attributes: Range<u32>,
    pub facts: Facts,
    pub signs: Signs,
    pub rect: PixelRect,
    pub on_screen: bool,
    /// Why a person cannot see its box, or this text.
    pub unseen: Option<Unseen>,
    /// Why they cannot see its text, if it has nothing else to show.
    pub unseen_text: Option<Unseen>,
    /// It stays in view as the page scrolls.
    pub pinned: bool,
    pub reference: Option<RefId>,
    pub role: Role,
    pub editor_part: Option<EditorPart>,
    pub control: Option<ControlKind>,
    /// It has a control inside it.
    pub holds_control: bool,
}

/// The nodes, which the copies of a page share until one changes them.
#[derive(Debug, Clone, Default)]
pub(crate) struct Tree(Rc<Vec<Node>>);

impl Deref for Tree {
    type Target = Vec<Node>;

    fn deref(&self) -> &Vec<Node> {
        &self.0
    }
}

impl DerefMut for Tree {
    #[inline]
    fn deref_mut(&mut self) -> &mut Vec<Node> {
        Rc::make_mut(&mut self.0)
    }
}

/// State that the page only draws.
#[derive(Debug, Clone, Default)]
pub(crate) struct Drawn {
    /// Rows, controls and texts that are bold where their like are not.
    pub bold: BTreeSet<NodeId>,
    pub classes: BTreeMap<NodeId, String>,
    /// Empty elements with a title, and whether that tells anything.
    pub markers: BTreeMap<NodeId, bool>,
}

/// A frame that answered.
#[derive(Debug, Clone, Default)]
pub(crate) struct Document {
    pub frame_id: i32,
    pub capture_id: u32,
    pub url: String,
    pub title: String,
    pub scroll: [i32; 4],
}

/// Its copies share whatever any of them works out.
#[derive(Debug, Clone, Default)]
pub struct Page {
    pub(crate) tree: Tree,
    pub(crate) strings: Strings,
    pub(crate) attributes: Vec<(u32, u32)>,
    /// The top document comes first.
    pub(crate) documents: Vec<Document>,
    /// Sorted by their first two parts.
    pub(crate) relations: Vec<(NodeId, Relation, NodeId)>,
    /// The same, reversed.
    pub(crate) referrers: Vec<(NodeId, Relation, NodeId)>,
    pub(crate) scrollers: BTreeMap<NodeId, [i32; 4]>,
    /// Elements that hold a frame, with the frame if it is known.
    pub(crate) owners: BTreeMap<NodeId, Option<i32>>,
    /// Elements that hold a PDF.
    pub(crate) pdfs: BTreeMap<NodeId, PdfFrame>,
    /// Why each frame that may not be read is missing.
    pub withheld: BTreeMap<i32, String>,
    /// The refs that its links had on earlier pages, with the ones that they have here.
    pub former_refs: std::rc::Rc<BTreeMap<RefId, RefId>>,
    /// The refs that have passed to a twin with this capture.
    pub redrawn: BTreeSet<RefId>,
    pub(crate) hover_markers: BTreeMap<NodeId, String>,
    /// The lists of which it holds only a part.
    pub(crate) portions: BTreeMap<NodeId, Portion>,
    /// The groups of tables that are drawn as one.
    pub(crate) split_tables: Rc<OnceCell<Vec<Vec<NodeId>>>>,
    pub(crate) hits: Vec<NodeId>,
    pub(crate) viewport: PixelRect,
    pub(crate) partial: bool,
    pub(crate) selector_error: Option<String>,
    pub(crate) page_text: Rc<OnceCell<PageText>>,
    pub(crate) drawn: Rc<OnceCell<Drawn>>,
    pub(crate) control_labels: Rc<OnceCell<Vec<(NodeId, Label)>>>,
    pub(crate) outline: KeptOutline,
    pub(crate) reads: Rc<Reads>,
}

/// A step of [`Walk`].
#[derive(Debug, Clone, Copy)]
pub(crate) enum WalkEvent {
    Enter(NodeId),
    /// Elements only.
    Leave(NodeId),
}

/// Goes through a subtree without recursion, since pages nest without limit.
pub(crate) struct Walk<'a> {
    page: &'a Page,
    rest: Range<u32>,
    open: Vec<NodeId>,
}

impl Walk<'_> {
    /// Passes over what is inside the element just entered.
    pub fn skip_children(&mut self) {
        if let Some(&entered) = self.open.last() {
            self.rest.start = self.page.node(entered).end;
        }
    }
}

impl Iterator for Walk<'_> {
    type Item = WalkEvent;

    fn next(&mut self) -> Option<WalkEvent> {
        if let Some(done) = self.open.pop_if(|open| self.page.node(*open).end <= self.rest.start) {
            return Some(WalkEvent::Leave(done));
        }
        let id = NodeId(self.rest.next()?);
        if !self.page.is_text(id) {
            self.open.push(id);
        }
        Some(WalkEvent::Enter(id))
    }
}

impl Page {
    pub fn url(&self) -> &str {
        &self.documents[0].url
    }

    pub fn title(&self) -> &str {
        &self.documents[0].title
    }

    /// The elements, in reading order.
    pub fn nodes(&self) -> impl Iterator<Item = NodeId> {
        self.subtree(NodeId::ROOT).filter(|&id| !self.is_text(id))
    }

    pub fn parent(&self, id: NodeId) -> Option<NodeId> {
        self.node(id).parent
    }

    pub fn frame_of(&self, id: NodeId) -> i32 {
        self.document_of(id).frame_id
    }

    /// The element that holds a frame.
    pub fn frame_owner(&self, frame_id: i32) -> Option<NodeId> {
        self.owners.iter().find_map(|(&owner, &frame)| (frame == Some(frame_id)).then_some(owner))
    }

    /// The elements that hold a known frame, in reading order.
    pub fn frame_owners(&self) -> impl Iterator<Item = NodeId> {
        self.owners.iter().filter(|(_, frame)| frame.is_some()).map(|(&owner, _)| owner)
    }

    /// The frame that an element holds.
    pub fn frame_inside(&self, id: NodeId) -> Option<i32> {
        *self.owners.get(&id)?
    }

    /// The element's tag; empty for text.
    #[inline]
    pub fn tag(&self, id: NodeId) -> &str {
        if self.is_text(id) { "" } else { self.strings.get(self.node(id).string) }
    }

    /// One of the attributes that the probe keeps. `value` is the live value, and URLs are absolute.
    pub fn attribute(&self, id: NodeId, name: &str) -> Option<&str> {
        if name == "value" {
            self.reads.note(id, Aspect::State);
        }
        let Range { start, end } = self.node(id).attributes;
        let rows = &self.attributes[start as usize..end as usize];
        rows.iter().find(|row| self.strings.is(row.0, name)).map(|row| self.strings.get(row.1))
    }

    /// Whether it is in the layout, as a screen reader would have it. A person may still not [see](Self::is_seen) it.
    pub fn is_visible(&self, id: NodeId) -> bool {
        !self.has(id, Facts::UNRENDERED | Facts::INVISIBLE)
    }

    /// What `work` gives, which is kept in `cell` for as long as nothing changes that it has read.
    pub(crate) fn worked_out<'a, T>(&self, cell: &'a OnceCell<T>, work: impl FnOnce() -> T) -> &'a T {
        cell.get_or_init(|| self.reads.noting(work))
    }

    pub(crate) fn node(&self, id: NodeId) -> &Node {
        &self.tree[id.index()]
    }

    pub(crate) fn document_of(&self, id: NodeId) -> &Document {
        &self.documents[self.node(id).document as usize]
    }

    pub(crate) fn string(&self, id: NodeId) -> &str {
        self.reads.note(id, Aspect::Text);
        self.strings.get(self.node(id).string)
    }

    /// What a text is made of. Unlike reading it, this does not tie the result to its very words.
    pub(crate) fn lettering(&self, text: NodeId) -> Lettering {
        Lettering::of(self.strings.get(self.node(text).string))
    }

    /// Whether it has any of these facts.
    #[inline]
    pub(crate) fn has(&self, id: NodeId, facts: Facts) -> bool {
        if facts.contains(Facts::FOCUSED) {
            self.reads.note(id, Aspect::Focus);
        }
        if facts.intersects(STATE_FACTS) {
            self.reads.note(id, Aspect::State);
        }
        self.node(id).facts.intersects(facts)
    }

    pub(crate) fn has_sign(&self, id: NodeId, signs: Signs) -> bool {
        self.node(id).signs.intersects(signs)
    }

    /// Whether it is one of several blocks in an editor.
    pub fn is_editable_block(&self, id: NodeId) -> bool {
        matches!(self.node(id).editor_part, Some(EditorPart::Block(_)))
    }

    pub(crate) fn is_text(&self, id: NodeId) -> bool {
        self.has(id, Facts::TEXT)
    }

    /// A field's value is to be read with [`Self::attribute`], which notes that.
    pub(crate) fn attributes_of(&self, id: NodeId) -> impl Iterator<Item = (&str, &str)> {
        let Range { start, end } = self.node(id).attributes;
        let text = |index: u32| self.strings.get(index);
        self.attributes[start as usize..end as usize]
            .iter()
            .map(move |&(key, value)| (text(key), text(value)))
    }

    /// An attribute that holds more than white space.
    pub(crate) fn non_blank_attribute(&self, id: NodeId, name: &str) -> Option<&str> {
        self.attribute(id, name).filter(|value| !value.trim_ascii().is_empty())
    }

    pub(crate) fn is_true(&self, id: NodeId, name: &str) -> bool {
        self.attribute(id, name).is_some_and(|value| value.eq_ignore_ascii_case("true"))
    }

    /// The node and all inside it.
    pub(crate) fn subtree(
        &self,
        id: NodeId,
    ) -> impl DoubleEndedIterator<Item = NodeId> + ExactSizeIterator + use<> {
        (id.0..self.node(id).end).map(NodeId)
    }

    pub(crate) fn contains(&self, outer: NodeId, inner: NodeId) -> bool {
        (outer.0..self.node(outer).end).contains(&inner.0)
    }

    pub(crate) fn children(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        let within = move |next: u32| (next < self.node(id).end).then_some(NodeId(next));
        std::iter::successors(within(id.0 + 1), move |&child| within(self.node(child).end))
    }

    /// From its parent outwards.
    pub(crate) fn ancestors(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        self.self_and_ancestors(id).skip(1)
    }

    /// From the node itself outwards.
    pub(crate) fn self_and_ancestors(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(id), |&inner| self.parent(inner))
    }

    pub(crate) fn walk(&self, root: NodeId) -> Walk<'_> {
        Walk { page: self, rest: root.0..self.node(root).end, open: Vec::new() }
    }

    /// What `id` refers to in this way.
    pub(crate) fn related(&self, id: NodeId, relation: Relation) -> impl Iterator<Item = NodeId> {
        look_up(&self.relations, id, relation)
    }

    /// What refers to `id` in this way.
    pub(crate) fn referring(&self, id: NodeId, relation: Relation) -> impl Iterator<Item = NodeId> {
        look_up(&self.referrers, id, relation)
    }
}

fn look_up(
    rows: &[(NodeId, Relation, NodeId)],
    id: NodeId,
    relation: Relation,
) -> impl Iterator<Item = NodeId> {
    let first = rows.partition_point(|row| (row.0, row.1) < (id, relation));
    rows[first..].iter().take_while(move |row| (row.0, row.1) == (id, relation)).map(|row| row.2)
}
