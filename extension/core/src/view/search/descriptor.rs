//! Describing an element so that it can be found on another day, and finding it.

use lendtab_protocol::trace::Descriptor;

use super::locate::LocateError;
use crate::address::{origin, without_details};
use crate::secrets::MASK;
use crate::view::capture::messages::Relation;
use crate::view::text::matching::{fold, plain};
use crate::view::text::tidy::excerpt;
use crate::view::tree::page::{NodeId, Page};
use crate::view::tree::role::{Role, Traits};

/// As in the `[ctx: …]` of `observe`.
const MAX_CONTEXT_CHARS: usize = 32;
const MAX_TEXT_CHARS: usize = 60;
/// How far to look, in nodes and in levels.
const MAX_NODES: usize = 240;
const MAX_LEVELS: usize = 8;

/// Whether two texts say the same. A label's case and colon are style, and a mask may stand for anything.
fn same(recorded: &str, seen: &str) -> bool {
    let [recorded, seen] =
        [recorded, seen].map(|text| fold(plain(text).trim_end_matches([':', '*', ' ', '：'])));
    match recorded.split_once(MASK).zip(recorded.rsplit_once(MASK)) {
        Some(((start, _), (_, end))) => seen.starts_with(start) && seen.ends_with(end),
        None => recorded == seen,
    }
}

/// Keeps those that pass, unless none does.
fn prefer(nodes: &mut Vec<NodeId>, passes: &dyn Fn(NodeId) -> bool) {
    if nodes.len() > 1 && nodes.iter().any(|&id| passes(id)) {
        nodes.retain(|&id| passes(id));
    }
}

impl Page {
    pub fn descriptor(&self, id: NodeId) -> Descriptor {
        let (label, field) = (self.label(id), self.represented_control(id));
        let name = self.stable_name(id);
        let attribute =
            |name| excerpt(self.non_blank_attribute(field, name).unwrap_or_default(), MAX_TEXT_CHARS);
        let is_generated =
            self.attribute(id, "id") == Some(&label.hint) && label.hint.contains(char::is_numeric);
        let ctx = match &label.context {
            twins if !twins.is_empty() => twins.clone(),
            _ => self.item_title(id).filter(|subject| !name.contains(subject)).unwrap_or_default(),
        };
        Descriptor {
            tag: self.tag(id).into(),
            role: label.role.into(),
            ctx,
            section: self.section(id),
            name_attr: attribute("name"),
            placeholder: attribute("placeholder"),
            nearby_label: if name.is_empty() { self.nearby_label(id) } else { String::new() },
            hint: match name.is_empty() && !is_generated {
                true if self.is_control(id) => label.hint.clone(),
                true => self.selector_hint(id),
                false => String::new(),
            },
            frame: match self.frame_of(id) {
                0 => String::new(),
                _ => without_details(&self.document_of(id).url),
            },
            hidden: !self.is_visible(id),
            name,
        }
    }

    /// The one element that fits. Its role, name and context must; its other parts only choose among several.
    pub fn relocate(&self, wanted: &Descriptor) -> Result<NodeId, LocateError> {
        let mut nodes = self.with_same_name(wanted);
        if !wanted.ctx.is_empty() {
            prefer(&mut nodes, &|id| same(&wanted.ctx, &self.label(id).context));
            nodes.retain(|&id| self.is_in_context(id, &wanted.ctx));
        }
        if let Some(modal) = self.overlay().filter(|overlay| overlay.is_modal) {
            prefer(&mut nodes, &|id| self.contains(modal.root, id));
        }
        let attribute =
            |id, name| self.non_blank_attribute(self.represented_control(id), name).unwrap_or_default();
        let frame = |id| {
            if self.frame_of(id) == 0 { String::new() } else { without_details(&self.document_of(id).url) }
        };
        prefer(&mut nodes, &|id| frame(id) == wanted.frame);
        prefer(&mut nodes, &|id| self.stable_name(id) == wanted.name);
        let clues: [(&String, &dyn Fn(NodeId) -> String); 5] = [
            (&wanted.section, &|id| self.section(id)),
            (&wanted.name_attr, &|id| attribute(id, "name").into()),
            (&wanted.placeholder, &|id| excerpt(attribute(id, "placeholder"), MAX_TEXT_CHARS)),
            (&wanted.nearby_label, &|id| self.nearby_label(id)),
            (&wanted.hint, &|id| self.label(id).hint.clone()),
        ];
        for (recorded, seen) in clues.into_iter().filter(|(recorded, _)| !recorded.is_empty()) {
            prefer(&mut nodes, &|id| same(recorded, &seen(id)));
        }
        // Links to one place are interchangeable, unless the place is only a stand-in for a script.
        let place = |id| self.link_target(id).filter(|to| to.starts_with("http") && !to.ends_with('#'));
        match nodes[..] {
            [] => Err(LocateError::None),
            [only] => Ok(only),
            [first, ..] if place(first).is_some() && nodes.iter().all(|&id| place(id) == place(first)) => {
                Ok(first)
            }
            _ => Err(LocateError::Several(nodes)),
        }
    }

    /// What to show when nothing fits: those of its name in another context, or else those of its role.
    pub fn near_misses(&self, wanted: &Descriptor) -> Vec<NodeId> {
        let mut nodes = self.with_same_name(wanted);
        if nodes.is_empty() {
            nodes.extend(self.nodes().filter(|&id| self.is_control(id) && self.is_of_kind(id, wanted)));
            let name = fold(&wanted.name);
            let words: Vec<_> =
                name.split(|c: char| !c.is_alphanumeric()).filter(|word| word.len() > 2).collect();
            prefer(&mut nodes, &|id| words.iter().any(|word| fold(&self.label(id).name).contains(word)));
        }
        nodes
    }

    fn is_of_kind(&self, id: NodeId, wanted: &Descriptor) -> bool {
        if wanted.role.is_empty() {
            self.tag(id).eq_ignore_ascii_case(&wanted.tag)
        } else {
            self.has_role(id, &wanted.role)
        }
    }

    fn with_same_name(&self, wanted: &Descriptor) -> Vec<NodeId> {
        // What was entered on one site must not go to another's frame.
        let site = origin(if wanted.frame.starts_with("http") { &wanted.frame } else { self.url() });
        let is_on_site = |id| {
            let url = &self.document_of(id).url;
            if url.starts_with("http") { origin(url) == site } else { !wanted.frame.starts_with("http") }
        };
        let fits = |&id: &NodeId| {
            (wanted.hidden || self.is_visible(id))
                && self.is_of_kind(id, wanted)
                && self.matches_name(id, wanted)
                && is_on_site(id)
        };
        let mut nodes: Vec<_> = self.nodes().filter(fits).collect();
        // Wrappers share their text with what they wrap, which comes right after them.
        nodes.dedup_by(|inner, outer| {
            let wraps = self.contains(*outer, *inner) && !self.is_control(*outer);
            if wraps {
                *outer = *inner;
            }
            wraps
        });
        nodes
    }

    fn matches_name(&self, id: NodeId, wanted: &Descriptor) -> bool {
        let name = self.stable_name(id);
        if !wanted.name.is_empty() {
            return same(&wanted.name, &name);
        }
        let attribute = |name| {
            excerpt(
                self.non_blank_attribute(self.represented_control(id), name).unwrap_or_default(),
                MAX_TEXT_CHARS,
            )
        };
        let hint = if self.is_control(id) { self.label(id).hint.clone() } else { self.selector_hint(id) };
        let clues = [
            (&wanted.name_attr, attribute("name")),
            (&wanted.placeholder, attribute("placeholder")),
            (&wanted.nearby_label, if name.is_empty() { self.nearby_label(id) } else { name.clone() }),
            (&wanted.hint, hint),
        ];
        let mut given = clues.iter().filter(|(recorded, _)| !recorded.is_empty()).peekable();
        match given.peek() {
            Some(_) => given.any(|(recorded, seen)| same(recorded, seen)),
            None => name.is_empty() && self.tag(id).eq_ignore_ascii_case(&wanted.tag),
        }
    }

    /// Its name, or the text of something that has none and is no control.
    fn stable_name(&self, id: NodeId) -> String {
        let name = self.label(id).name.clone();
        // The text of a box full of things changes with them.
        let by_text = self.is_editable_block(id)
            || (name.is_empty() && !self.is_control(id) && !self.node(id).holds_control);
        if by_text { excerpt(self.text(id), MAX_TEXT_CHARS) } else { name }
    }

    fn nearby_label(&self, id: NodeId) -> String {
        let role = self.role_of(id);
        let is_field = role.is(Traits::WIDGET) && !matches!(role, Role::Link | Role::Button);
        excerpt(is_field.then(|| self.text_beside(id)).flatten().unwrap_or_default(), MAX_CONTEXT_CHARS)
    }

    fn enclosing_item(&self, id: NodeId) -> Option<NodeId> {
        let is_item =
            |&outer: &NodeId| matches!(self.role_of(outer), Role::Row | Role::ListItem | Role::Article);
        self.ancestors(id).take(MAX_LEVELS).find(is_item)
    }

    /// The first words of its row or list item, unless they are its own. Today's only row may have company tomorrow.
    fn item_title(&self, id: NodeId) -> Option<String> {
        let item = self.enclosing_item(id)?;
        let in_button =
            |text| self.ancestors(text).take(3).any(|up| up != id && self.role_of(up) == Role::Button);
        let first = self.words_in(item).find(|&text| !in_button(text))?;
        (!self.contains(id, first)).then(|| excerpt(self.text(first), MAX_CONTEXT_CHARS))
    }

    fn words_in(&self, outer: NodeId) -> impl Iterator<Item = NodeId> {
        self.subtree(outer)
            .take(MAX_NODES)
            .filter(|&id| self.is_text(id) && self.text(id).contains(char::is_alphabetic))
    }

    fn group_title(&self, id: NodeId) -> Option<String> {
        let is_group = self.role_of(id).is(Traits::GROUP | Traits::GROUP_IF_NAMED);
        is_group.then(|| excerpt(&self.name(id), MAX_CONTEXT_CHARS)).filter(|name| !name.is_empty())
    }

    fn section(&self, id: NodeId) -> String {
        let heading = || {
            let is_heading = |&other: &NodeId| self.role_of(other) == Role::Heading && self.is_visible(other);
            Some(excerpt(self.text((0..id.0).rev().map(NodeId).find(is_heading)?), MAX_CONTEXT_CHARS))
        };
        self.ancestors(id)
            .take(12)
            .find_map(|outer| self.group_title(outer))
            .or_else(heading)
            .unwrap_or_default()
    }

    /// Whether `context` describes where it is, though it may have more twins or fewer than it had.
    fn is_in_context(&self, id: NodeId, context: &str) -> bool {
        let own = self.label(id).context.clone();
        if same(context, &own) {
            return true;
        }
        let (wide, near) = context.rsplit_once(" > ").unwrap_or(("", context));
        let is_plain = |text| !self.ancestors(text).take(4).any(|outer| self.takes_clicks(outer));
        let card = || self.ancestors(id).take(MAX_LEVELS).find(|&outer| self.words_in(outer).any(is_plain));
        let says = |text: NodeId| {
            let phrases = [Some(text), self.parent(text)].into_iter().flatten();
            phrases.into_iter().any(|it| same(near, &excerpt(self.text(it), MAX_CONTEXT_CHARS)))
        };
        // A box is known by its first words. Later ones may be about its neighbour.
        let opens_with = |outer| {
            let others = || self.words_in(outer).filter(|&text| !self.contains(id, text));
            others().next().is_some_and(says) || others().find(|&text| is_plain(text)).is_some_and(says)
        };
        let is_near = own.rsplit(" > ").next().is_some_and(|own| same(near, own))
            || self.item_title(id).is_some_and(|subject| same(near, &subject))
            || self.enclosing_item(id).or_else(card).is_some_and(opens_with)
            || self
                .ancestors(id)
                .take(12)
                .find_map(|it| self.group_title(it))
                .is_some_and(|it| same(near, &it));
        is_near && (wide.is_empty() || same(wide, &self.section(id)))
    }
}

/// The person's input, during a recording. The page is then one frame's capture.
impl Page {
    /// What input on the capture's node of this number is meant for.
    pub fn input_target(&self, number: u32) -> Option<NodeId> {
        let hit = self.nodes().find(|&id| self.node(id).source == number)?;
        let stand_in =
            self.related(hit, Relation::Label).find(|&label| self.represented_control(label) == hit);
        if self.is_control(hit) || self.tag(hit) == "input" {
            return stand_in.or(Some(hit));
        }
        let labelled =
            |id| self.referring(id, Relation::Label).next().filter(|&field| self.is_control(field));
        self.self_and_ancestors(hit)
            .find_map(|id| if self.takes_clicks(id) { Some(id) } else { labelled(id) })
            .or(Some(hit))
    }

    /// A click on a margin or a paragraph only gives the window focus. One on a few words may reach a script.
    pub fn is_click_target(&self, id: NodeId) -> bool {
        let is_small =
            !self.node(id).holds_control && (1..=MAX_TEXT_CHARS).contains(&self.text(id).chars().count());
        let is_page = matches!(self.tag(id), "html" | "body") || self.role_of(id) == Role::Heading;
        self.takes_clicks(id) || (!is_page && (is_small || self.role_of(id) == Role::Img))
    }

    /// Elsewhere a drag selects text, or moves a scroll bar.
    pub fn can_be_dragged(&self, id: NodeId) -> bool {
        self.takes_clicks(id) && !self.is_text_field(id) && self.role_of(id) != Role::Link
    }
}
