//! Accessible names, by accname and HTML-AAM.

use std::collections::BTreeSet;

use super::generated_content::generated_text;
use crate::view::capture::messages::{Facts, Relation};
use crate::view::tree::page::{NodeId, Page, WalkEvent};
use crate::view::tree::role::{Role, Traits};

/// A name stops growing here, which keeps nested controls from costing the square of their text.
const MAX_NAME_BYTES: usize = 4096;
/// How many references may be followed, one from another.
const MAX_REFERENCE_DEPTH: u8 = 8;

impl Page {
    /// The accessible name. A hidden element has none.
    pub fn name(&self, id: NodeId) -> String {
        if self.is_visible(id) { self.name_if_shown(id) } else { String::new() }
    }

    /// The name it has, or would have if it were shown.
    pub(crate) fn name_if_shown(&self, id: NodeId) -> String {
        self.compute_name(id, self.role_of(id).is(Traits::NAME_FROM_CONTENT) || self.tag(id) == "summary")
    }

    pub(crate) fn compute_name(&self, id: NodeId, from_content: bool) -> String {
        let mut namer = NameBuilder { page: self, root: id, out: String::new(), used: BTreeSet::new() };
        let mode = NameMode { with_hidden: !self.is_visible(id), ..Default::default() };
        if !namer.own_name(id, mode) {
            if from_content {
                namer.content(id, mode);
            }
            namer.out = namer.out.trim().into();
            if namer.out.is_empty() {
                namer.fallback_name(id);
            }
        }
        // A no-break space is part of a name.
        let mut name = String::with_capacity(namer.out.len());
        for word in namer.out.split_ascii_whitespace() {
            name.push_str(if name.is_empty() { "" } else { " " });
            name.push_str(word);
        }
        name
    }

    fn is_aria_hidden(&self, id: NodeId) -> bool {
        self.is_true(id, "aria-hidden")
    }
}

#[derive(Debug, Clone, Copy, Default)]
struct NameMode {
    /// Inside an `aria-labelledby` target, where further ones are not followed.
    in_reference: bool,
    /// The walk began at a hidden node, so hidden nodes count.
    with_hidden: bool,
    depth: u8,
}

struct NameBuilder<'a> {
    page: &'a Page,
    root: NodeId,
    out: String,
    /// Nodes that a reference has already brought in.
    used: BTreeSet<NodeId>,
}

impl NameBuilder<'_> {
    fn grew_since(&self, start: usize) -> bool {
        !self.out[start..].trim_ascii().is_empty()
    }

    fn push_apart(&mut self, text: &str) {
        self.out.extend([" ", text, " "]);
    }

    /// Writes the name that an element has apart from its content; true if that settles it.
    fn own_name(&mut self, id: NodeId, mode: NameMode) -> bool {
        let page = self.page;
        if !mode.in_reference
            && self.follow(page.related(id, Relation::LabelledBy), NameMode { in_reference: true, ..mode })
        {
            return true;
        }
        if let Some(value) = (id != self.root).then(|| self.embedded_value(id)).flatten() {
            self.push_apart(&value);
            return true;
        }
        if let Some(label) = page.non_blank_attribute(id, "aria-label").filter(|_| page.tag(id) != "slot") {
            self.push_apart(label);
            return true;
        }
        page.role_of(id) != Role::None && self.host_name(id, mode)
    }

    /// Writes the text of other elements; true if there was any.
    fn follow(&mut self, targets: impl Iterator<Item = NodeId>, mode: NameMode) -> bool {
        let (page, start) = (self.page, self.out.len());
        for target in targets.filter(|_| mode.depth < MAX_REFERENCE_DEPTH) {
            if self.out.len() > MAX_NAME_BYTES || !self.used.insert(target) {
                continue;
            }
            let with_hidden = !page.is_visible(target) || page.is_aria_hidden(target);
            let mode = NameMode { with_hidden, depth: mode.depth + 1, ..mode };
            self.out.push(' ');
            let before = self.out.len();
            if !self.own_name(target, mode) {
                self.content(target, mode);
                if !self.grew_since(before) {
                    self.fallback_name(target);
                }
            }
            self.out.push(' ');
        }
        self.grew_since(start)
    }

    /// A control inside another's label stands for its value.
    fn embedded_value(&self, id: NodeId) -> Option<String> {
        let role = self.page.role_of(id);
        let has_value = matches!(role, Role::Textbox | Role::Searchbox | Role::Combobox | Role::Listbox)
            || (role.is(Traits::RANGE) && role != Role::Separator);
        has_value.then(|| self.page.value(id).unwrap_or_default())
    }

    /// The name that HTML or SVG gives.
    fn host_name(&mut self, id: NodeId, mode: NameMode) -> bool {
        let page = self.page;
        if self.follow(page.related(id, Relation::Label), mode) {
            return true;
        }
        let child =
            |tag: &'static str| page.children(id).filter(move |&child| page.tag(child) == tag).take(1);
        let stated = match page.tag(id) {
            "input" => match page.input_type(id).unwrap_or_default() {
                "button" => page.non_blank_attribute(id, "value"),
                "submit" => page.non_blank_attribute(id, "value").or(Some("Submit")),
                "reset" => page.non_blank_attribute(id, "value").or(Some("Reset")),
                "image" => ["alt", "value", "title"]
                    .iter()
                    .find_map(|name| page.non_blank_attribute(id, name))
                    .or(Some("Submit")),
                _ => None,
            },
            "img" | "area" => page.non_blank_attribute(id, "alt"),
            "option" | "optgroup" => page.non_blank_attribute(id, "label"),
            "fieldset" => return self.follow(child("legend").filter(|&id| page.is_visible(id)), mode),
            "table" => return self.follow(child("caption").filter(|&id| page.is_visible(id)), mode),
            "figure" if id == self.root => return self.follow(child("figcaption"), mode),
            "html" | "head" | "body" | "div" | "span" => None,
            _ => return self.follow(child("title"), mode),
        };
        stated.inspect(|name| self.push_apart(name)).is_some()
    }

    fn fallback_name(&mut self, id: NodeId) {
        let sources = ["title", "placeholder", "aria-placeholder"];
        if let Some(name) = sources.iter().find_map(|source| self.page.non_blank_attribute(id, source)) {
            self.push_apart(name);
        }
    }

    fn generated(&mut self, id: NodeId, pseudo: &str, boxed: Facts) {
        let Some(content) = self.page.attribute(id, pseudo).filter(|_| self.page.is_visible(id)) else {
            return;
        };
        let text = generated_text(content);
        let apart = self.page.has(id, boxed) || content.contains("\" / ") || content.contains(") / ");
        if apart { self.push_apart(&text) } else { self.out.push_str(&text) }
    }

    fn content(&mut self, root: NodeId, mode: NameMode) {
        let page = self.page;
        let mut walk = page.walk(root);
        // Where the text of each open element began, or None if its content is not used.
        let mut starts = Vec::new();
        while let Some(step) = walk.next().filter(|_| self.out.len() <= MAX_NAME_BYTES) {
            let (WalkEvent::Enter(id) | WalkEvent::Leave(id)) = step;
            let shown = mode.with_hidden || page.is_visible(id);
            if page.is_text(id) {
                if shown {
                    self.out.push_str(&page.drawn_text(id));
                }
                continue;
            }
            let unknown_layout =
                mode.with_hidden && page.has(id, Facts::UNRENDERED) && !is_phrasing(page.tag(id));
            let stands_apart = page.breaks_line(id) || page.has(id, Facts::INLINE_BOX) || unknown_layout;
            let gap = if stands_apart { " " } else { "" };
            if let WalkEvent::Leave(_) = step {
                if let Some(start) = starts.pop().flatten() {
                    self.generated(id, "::after", Facts::BOX_AFTER);
                    if id != root && shown && page.role_of(id) != Role::None && !self.grew_since(start) {
                        self.fallback_name(id);
                    }
                }
                self.out.push_str(gap);
                continue;
            }
            self.out.push_str(gap);
            if id != root && (self.is_left_out(id, mode) || (shown && self.own_name(id, mode))) {
                walk.skip_children();
                starts.push(None);
            } else {
                starts.push(Some(self.out.len()));
                self.generated(id, "::before", Facts::BOX_BEFORE);
            }
        }
    }

    fn is_left_out(&self, id: NodeId, mode: NameMode) -> bool {
        let page = self.page;
        // The items under a tree item or menu item are not part of its name.
        let nested_list = matches!(page.role_of(self.root), Role::TreeItem | Role::MenuItem)
            && matches!(page.role_of(id), Role::Group | Role::Menu);
        id == self.root && !mode.in_reference
            || (self.used.contains(&id) && page.related(id, Relation::LabelledBy).next().is_none())
            || nested_list
            || page.frame_of(id) != page.frame_of(self.root)
            || (!mode.with_hidden && (page.has(id, Facts::UNRENDERED) || page.is_aria_hidden(id)))
    }
}

/// Elements that are inline unless styled otherwise.
fn is_phrasing(tag: &str) -> bool {
    matches!(
        tag,
        "span" | "a" | "b" | "i" | "u" | "em" | "strong" | "small" | "sub" | "sup" | "code" | "abbr"
    )
}
