//! Which elements get a ref. One without a role is judged by its cursor, its attributes, its listeners and,
//! last, its class.

use super::class_names;
use crate::view::capture::messages::{Facts, Relation};
use crate::view::text::lettering::Lettering;
use crate::view::tree::page::{ControlKind, NodeId, Page};
use crate::view::tree::role::{Role, Traits};

const ICON_SIDE: std::ops::RangeInclusive<i32> = 6..=64;
/// Less than this much to scroll is rounding or a stray margin.
const MIN_SCROLL: i32 = 8;

impl Page {
    pub(crate) fn is_control(&self, id: NodeId) -> bool {
        self.node(id).control.is_some()
    }

    /// A control that a click on anything inside it would reach.
    pub(crate) fn takes_clicks(&self, id: NodeId) -> bool {
        self.node(id).control.is_some_and(|control| control != ControlKind::Scrollable)
            && !matches!(self.role_of(id), Role::Listbox)
    }

    pub(crate) fn find_controls(&mut self) {
        // Inside out, so that a wrapper knows what it wraps.
        let mut inside = vec![Descendants::default(); self.tree.len()];
        for id in self.subtree(NodeId::ROOT).rev() {
            let mut within = inside[id.index()];
            if self.is_text(id) {
                within.text = self.is_visible(id) && self.lettering(id) != Lettering::Blank;
            } else {
                within.area |= within.text || self.node(id).rect.area() > 0;
                within.image |= self.role_of(id) == Role::Img && self.node(id).rect.height > *ICON_SIDE.end();
                let control = self.is_visible(id).then(|| self.control_kind(id, within)).flatten();
                let node = &mut self.tree[id.index()];
                (node.control, node.holds_control) = (control, within.controls > 0);
                if control.is_some() {
                    within.controls += 1;
                    (within.text, within.image) = (false, false);
                }
            }
            if let Some(parent) = self.parent(id) {
                let outer = &mut inside[parent.index()];
                outer.controls += within.controls;
                outer.text |= within.text;
                outer.image |= within.image;
                outer.area |= within.area;
            }
        }
    }

    fn control_kind(&self, id: NodeId, inside: Descendants) -> Option<ControlKind> {
        let (role, tag) = (self.role_of(id), self.tag(id));
        if tag == "option" && self.select_of(id).is_some() {
            return None;
        }
        if self.shows_pdf(id) {
            return Some(ControlKind::Surface);
        }
        if role.is(Traits::WIDGET) || (role.is(Traits::CELL) && self.is_editor(id)) {
            return Some(ControlKind::Widget);
        }
        if self.is_editable_block(id) {
            return Some(ControlKind::Block);
        }
        if !inside.area || tag == "html" {
            return None;
        }
        if let Some(control) = (tag == "label").then(|| self.referring(id, Relation::Label).next()).flatten()
        {
            return (!self.is_visible(control)).then_some(ControlKind::Proxy);
        }
        if matches!(tag, "canvas" | "video" | "audio" | "embed") {
            return Some(ControlKind::Surface);
        }
        let acts = (tag != "body").then(|| self.interactive_kind(id, inside)).flatten();
        acts.or_else(|| {
            let range = self.has(id, Facts::CLIPS).then(|| self.scrollers.get(&id))??;
            // A body's overflow usually belongs to the viewport.
            (tag != "body" && range[2].max(range[3]) >= MIN_SCROLL).then_some(ControlKind::Scrollable)
        })
    }

    fn interactive_kind(&self, id: NodeId, inside: Descendants) -> Option<ControlKind> {
        let begins = |cursor| self.has(id, cursor) && !self.parent(id).is_some_and(|up| self.has(up, cursor));
        let (mut handler, mut focusable, mut stateful, mut class) = (false, false, false, "");
        for (name, value) in self.attributes_of(id) {
            match name {
                "class" => class = value,
                "draggable" if value == "true" => return Some(ControlKind::Draggable),
                "tabindex" => focusable = !value.starts_with('-') || self.role_of(id) == Role::GridCell,
                "aria-selected" | "aria-expanded" | "aria-sort" | "aria-checked" | "aria-pressed" => {
                    stateful = true
                }
                "jsaction" => {
                    handler |= value.split(';').any(|on| on.contains("click:") || !on.contains(':'))
                }
                "data-action" => handler |= value.contains("click"),
                "hx-get" | "hx-post" | "onmousedown" | "onmouseup" | "onpointerdown" => handler = true,
                _ => handler |= name.ends_with("click"),
            }
        }
        let role = self.role_of(id);
        let is_wrapper = inside.controls > 0 && !inside.text;
        let is_bare_cell = role.is(Traits::CELL) && inside.controls == 0;
        let sorts = role == Role::ColumnHeader && inside.text && self.attribute(id, "aria-sort").is_some();
        let has_keys =
            || self.has(id, Facts::FOCUSED) || self.referring(id, Relation::Active).next().is_some();
        let stateful =
            sorts || (stateful && (role == Role::Row || is_bare_cell)) || (is_bare_cell && has_keys());
        // A handler around many controls is there to catch their clicks.
        let handles = handler && !(is_wrapper && inside.controls > 1 && role != Role::Row);
        // A cursor around nothing but controls is theirs.
        let is_theirs = is_wrapper && (inside.controls == 1 || !(inside.image || role == Role::Row));
        let points = (begins(Facts::POINTER) || self.is_menu_entry(id)) && !is_theirs;
        let listens = || {
            let is_own = (!is_wrapper || role == Role::Row) && self.listens_for_itself(id, inside.controls);
            (is_own || ((is_bare_cell || role == Role::Row) && self.is_part_of_clickable_table(id)))
                && !self.ancestors(id).take(32).any(|outer| self.is_editor(outer))
        };
        let control = if begins(Facts::GRAB) || (!is_wrapper && class_names::is_drag_handle(class)) {
            ControlKind::Draggable
        } else if handles || stateful || points || listens() {
            ControlKind::Clickable
        } else if inside.controls > 0
            || role.is(Traits::GROUP | Traits::GROUP_IF_NAMED)
            || self.tag(id) == "pre"
        {
            return None;
        } else if (focusable && !self.scrollers.contains_key(&id))
            || self.looks_like_button(id, class, inside)
            || (self.node(id).rect.height <= *ICON_SIDE.end() && self.is_in_row_of_tools(id))
        {
            ControlKind::Clickable
        } else {
            return None;
        };
        if !inside.text && inside.controls == 0 && self.resizes_cell(id, class) {
            return None;
        }
        // Part of a widget, or of its label, is not a control of its own.
        let whole = |outer: NodeId| {
            let is_container =
                matches!(self.role_of(outer), Role::Listbox | Role::Combobox | Role::TreeItem | Role::Tab);
            (self.role_of(outer).is(Traits::WIDGET) && (inside.text || !is_container))
                || self.referring(outer, Relation::Label).next().is_some()
        };
        (handles || !self.ancestors(id).take(6).any(whole)).then_some(control)
    }

    /// Whether it is an edge by which a grid's cell is resized. Those in the header do the same, and are fewer.
    fn resizes_cell(&self, id: NodeId, class: &str) -> bool {
        let is_header = |part| self.role_of(part) == Role::ColumnHeader;
        let is_body_row = |row| self.role_of(row) == Role::Row && !self.children(row).take(64).any(is_header);
        class_names::is_resize_handle(class) && self.ancestors(id).take(2).any(is_body_row)
    }

    fn looks_like_button(&self, id: NodeId, class: &str, inside: Descendants) -> bool {
        let rect = self.node(id).rect;
        if class.is_empty() || rect.height > *ICON_SIDE.end() {
            return false;
        }
        let by_class = if inside.text {
            // One of several commands that share a pointer cursor, or an anchor with only a script behind it.
            (self.has(id, Facts::POINTER) || self.tag(id) == "a")
                && class_names::actions(class).any(|action| self.text(id).eq_ignore_ascii_case(action))
        } else {
            self.is_icon_sized(id) && self.is_icon_button(id, class)
        };
        by_class
            || (!self.has(id, Facts::POINTER)
                && class.split_ascii_whitespace().any(|name| matches!(name, "btn" | "button" | "clickable")))
    }

    fn is_icon_sized(&self, id: NodeId) -> bool {
        let rect = self.node(id).rect;
        !self.is_text(id) && ICON_SIDE.contains(&rect.width) && ICON_SIDE.contains(&rect.height)
    }

    fn is_icon_button(&self, id: NodeId, class: &str) -> bool {
        let Some(parent) = self.parent(id) else { return false };
        let names_action = |class: &str| class_names::actions(class).next().is_some();
        let siblings = self.children(parent).take(16).filter(|&other| {
            other != id
                && self.is_icon_sized(other)
                && self.attribute(other, "class").is_some_and(names_action)
                && self.text(other).is_empty()
        });
        // An icon that fills a clickable parent is that parent's image, unless it is one of a row.
        let is_parents_icon =
            self.has(id, Facts::POINTER) && self.node(parent).rect.width <= *ICON_SIDE.end();
        let verb = self.attribute(id, "title").and_then(|title| title.split(' ').next());
        let acts = self.has(id, Facts::LEADS_SUBLIST)
            || names_action(class)
            || verb.is_some_and(|verb| names_action(&verb.to_ascii_lowercase()));
        let needed = if acts { usize::from(is_parents_icon) } else { 2 };
        siblings.take(needed).count() == needed
    }

    /// An item of a menu or a tree that has one pointer cursor for all its items.
    fn is_menu_entry(&self, id: NodeId) -> bool {
        let is_menu = |list: NodeId| {
            let floats = self.has(list, Facts::ABSOLUTE) || self.has(list, Facts::FIXED);
            let is_card = |outer| self.has(outer, Facts::POINTER) && self.tag(outer) != "li";
            floats || !self.parent(list).is_some_and(is_card)
        };
        self.has(id, Facts::POINTER) && self.tag(id) == "li" && self.parent(id).is_some_and(is_menu)
    }

    /// The closed `select` that an option belongs to.
    fn select_of(&self, option: NodeId) -> Option<NodeId> {
        let select = self.ancestors(option).take(3).find(|&outer| self.tag(outer) == "select")?;
        (self.role_of(select) == Role::Combobox).then_some(select)
    }
}

/// What lies inside an element.
#[derive(Debug, Clone, Copy, Default)]
struct Descendants {
    controls: u32,
    /// Text that belongs to none of those controls.
    text: bool,
    /// Likewise an image larger than an icon.
    image: bool,
    area: bool,
}
