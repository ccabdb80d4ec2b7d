//! What a person makes out of an element, given what is drawn of it, in it and in its stead.

use crate::view::capture::messages::{Facts, Relation};
use crate::view::sight::Unseen;
use crate::view::text::lettering::Lettering;
use crate::view::tree::page::{Node, NodeId, Page, PixelRect};
use crate::view::tree::role::Role;

/// A name for screen readers is shorter than this.
const MAX_SPOKEN_BYTES: usize = 60;
/// A drawn box lies this close to the checkbox that it stands for.
const STAND_IN_GAP: i32 = 32;
const MIN_STAND_IN_SIDE: i32 = 4;
const MAX_THUMB_SIDE: i32 = 48;
/// What its border and padding leave of an input that is one pixel wide or high.
const MAX_SHRUNK_SIDE: i32 = 10;
/// An editor's own input is no wider than a letter.
const MAX_PROXY_WIDTH: i32 = 24;

impl Page {
    /// Whether a person can see it, after scrolling if need be.
    pub fn is_seen(&self, id: NodeId) -> bool {
        self.is_visible(id) && self.unseen(id).is_none()
    }

    /// Why a person cannot see something that is in the layout. A box with nothing but unseen text is unseen,
    /// unless it is a control, whose text is often there only to name an icon.
    pub fn unseen(&self, id: NodeId) -> Option<Unseen> {
        let node = self.node(id);
        let by_text = node.unseen_text.filter(|&why| !self.is_control(id) || why == Unseen::SameColour);
        node.unseen.or(by_text)
    }

    /// Why a person would not know where to point at it.
    pub fn unseen_by_pointer(&self, id: NodeId) -> Option<Unseen> {
        // Terminals and canvases catch keys in an input that is both faded and shrunk.
        let catches_keys = self.node(id).unseen == Some(Unseen::Transparent)
            && self.is_text_field(id)
            && self.node(id).rect.width.min(self.node(id).rect.height) <= MAX_SHRUNK_SIDE
            && self.parent(id).is_some_and(|parent| self.node(parent).unseen.is_none());
        let is_hot_spot = catches_keys || (self.subtree(id).len() == 1 && !self.is_field(id));
        self.node(id).unseen.filter(|_| self.is_visible(id)).filter(|why| match why {
            Unseen::Transparent | Unseen::Tiny => !is_hot_spot,
            Unseen::Clipped | Unseen::OutOfReach | Unseen::TurnedAway => true,
            Unseen::Blurred | Unseen::SameColour => false,
        })
    }

    /// The note on its line, if all of it or more of its text than a name is unseen.
    pub(crate) fn sight_note(&self, id: NodeId, is_named_by_text: bool) -> &'static str {
        if !self.is_visible(id) {
            return "";
        }
        let hidden = || self.page_text_for(id).unseen_within(id).map(|part| part.len()).sum::<usize>();
        let limit = if self.is_control(id) { MAX_SPOKEN_BYTES } else { 0 };
        match self.unseen(id) {
            Some(_) => "unseen",
            None if is_named_by_text && hidden() > limit => "partly unseen",
            None => "",
        }
    }

    pub(crate) fn settle_sight(&mut self) {
        if self.tree.iter().all(|node| node.unseen.is_none()) {
            return;
        }
        // By node: whether anything in it is seen, and why its first text is not.
        let mut inside = vec![(false, None); self.tree.len()];
        for id in self.subtree(NodeId::ROOT).rev() {
            if self.node(id).unseen.is_some() && self.is_field(id) {
                // Its own hiding may be meant, so what hides the box around it says more.
                let is_faded = self.node(id).unseen == Some(Unseen::Transparent);
                let outer = self.parent(id).filter(|_| is_faded).and_then(|parent| self.node(parent).unseen);
                self.tree[id.index()].unseen =
                    outer.or(self.node(id).unseen).filter(|_| !self.has_stand_in(id));
            }
            let (mut shows, mut why) = inside[id.index()];
            let has_words = self.is_text(id) && self.lettering(id) != Lettering::Blank;
            if has_words && self.is_visible(id) {
                why = self.node(id).unseen;
            } else if !shows {
                self.tree[id.index()].unseen_text = why;
            }
            let is_picture =
                self.role_of(id) == Role::Img || matches!(self.tag(id), "svg" | "img" | "iframe");
            shows |= (has_words || is_picture || self.is_control(id)) && self.is_seen(id);
            if let Some(parent) = self.parent(id) {
                let outer = &mut inside[parent.index()];
                *outer = (outer.0 || shows, why.or(outer.1));
            }
        }
    }

    fn is_field(&self, id: NodeId) -> bool {
        matches!(self.tag(id), "input" | "select" | "textarea") || self.is_key_proxy(id)
    }

    /// Whether the page hides a field only to draw something better in its place.
    fn has_stand_in(&self, field: NodeId) -> bool {
        let shows = |id: NodeId| {
            let Node { rect, unseen, .. } = *self.node(id);
            let is_sliver = (1..MIN_STAND_IN_SIDE).contains(&rect.width.min(rect.height));
            self.is_visible(id) && unseen.is_none() && !is_sliver
        };
        let is_toggle = matches!(self.input_type(field), Some("checkbox" | "radio" | "file"));
        if is_toggle && self.related(field, Relation::Label).any(shows) {
            return true;
        }
        let is_thumb = |id: NodeId| {
            shows(id) && self.node(id).rect.width.max(self.node(id).rect.height) <= MAX_THUMB_SIDE
        };
        if self.input_type(field) == Some("range") && self.ancestors(field).take(2).any(is_thumb) {
            return true;
        }
        let Node { rect, unseen, .. } = *self.node(field);
        let widget = self.parent(field).filter(|&parent| shows(parent));
        // An editor's own input, or one that the page keeps focused, takes the keys for what is drawn nearby.
        let takes_keys = !matches!(self.tag(field), "input" | "select") || self.has(field, Facts::FOCUSED);
        if takes_keys && rect.width <= MAX_PROXY_WIDTH {
            let is_meant = widget.is_some() || unseen == Some(Unseen::Transparent);
            return is_meant && self.ancestors(field).take(3).any(shows);
        }
        // A box that cuts a field off is no stand-in for it.
        let Some(widget) =
            widget.filter(|_| unseen != Some(Unseen::Clipped) || rect.width <= MAX_PROXY_WIDTH)
        else {
            return false;
        };
        let gap = if is_toggle { STAND_IN_GAP } else { 1 };
        let near = PixelRect {
            x: rect.x - gap,
            y: rect.y - gap,
            width: rect.width + 2 * gap,
            height: rect.height + 2 * gap,
        };
        let is_there = |id: NodeId| {
            let other = self.node(id).rect;
            let shared = other.intersection(near);
            // Neighbours only touch, and a wrapper must be little more than the field.
            let fits = !self.contains(id, field)
                || (other.height <= 3 * rect.height.max(20)
                    && self.tag(id) != "body"
                    && (self.has(id, Facts::POINTER | Facts::INLINE_BOX) || other.width <= 2 * rect.width));
            shared.width.min(shared.height) > 1 && fits
        };
        let around = self
            .parent(widget)
            .filter(|&outer| !is_toggle && self.subtree(outer).len() <= 60)
            .unwrap_or(widget);
        self.subtree(around).take(60).any(|id| !self.contains(field, id) && shows(id) && is_there(id))
    }
}
