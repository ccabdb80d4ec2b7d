//! An element's states and value.

use crate::view::capture::messages::{Facts, Relation};
use crate::view::text::tidy::tidy;
use crate::view::tree::page::{ControlKind, NodeId, Page};
use crate::view::tree::role::{Role, Traits};

impl Page {
    /// The element whose state `id` shows: itself, or the hidden control that a label stands for.
    pub(crate) fn represented_control(&self, id: NodeId) -> NodeId {
        match self.node(id).control {
            Some(ControlKind::Proxy) => self.referring(id, Relation::Label).next().unwrap_or(id),
            _ => id,
        }
    }

    /// None if it cannot be checked. Mixed counts as unchecked.
    pub fn checked(&self, id: NodeId) -> Option<bool> {
        let id = self.represented_control(id);
        if matches!(self.input_type(id), Some("checkbox" | "radio")) {
            return Some(self.has(id, Facts::CHECKED) && !self.is_mixed(id));
        }
        let checkable =
            self.role_of(id).is(Traits::CHECKABLE) || self.non_blank_attribute(id, "aria-checked").is_some();
        checkable.then(|| self.is_true(id, "aria-checked"))
    }

    pub fn selected(&self, id: NodeId) -> bool {
        self.has(id, Facts::SELECTED) || self.is_true(id, "aria-selected")
    }

    fn is_mixed(&self, id: NodeId) -> bool {
        (self.has(id, Facts::MIXED) && self.input_type(id) == Some("checkbox"))
            || ["aria-checked", "aria-pressed"].iter().any(|name| self.attribute(id, name) == Some("mixed"))
    }

    fn expanded(&self, id: NodeId) -> Option<bool> {
        match self.parent(id).filter(|&parent| self.tag(id) == "summary" && self.tag(parent) == "details") {
            Some(details) => Some(self.attribute(details, "open").is_some()),
            None => self.attribute(id, "aria-expanded")?.parse().ok(),
        }
    }

    /// Keys would go to it. A frame's own focus counts only while the frame has the page's.
    pub(crate) fn is_focused(&self, id: NodeId) -> bool {
        let holds_focus = |id: NodeId| {
            let mut owners = std::iter::successors(Some(id), |&inner| self.frame_owner(self.frame_of(inner)));
            self.has(id, Facts::FOCUSED) && owners.all(|owner| self.has(owner, Facts::FOCUSED))
        };
        holds_focus(id) && !self.owners.contains_key(&id)
    }

    /// A header that holds only controls has no line, so the first of them says how it sorts.
    fn sort_of_header(&self, id: NodeId) -> Option<&str> {
        let header = self.ancestors(id).take(6).find(|&outer| self.role_of(outer) == Role::ColumnHeader)?;
        let sort = self.attribute(header, "aria-sort").filter(|_| !self.is_control(header))?;
        let controls = || self.subtree(header).filter(|&inner| self.is_control(inner));
        let first = controls().find(|&inner| !self.text(inner).is_empty()).or_else(|| controls().next());
        (first == Some(id)).then_some(sort)
    }

    /// The states that hold, apart from focus.
    pub(crate) fn states(&self, id: NodeId) -> Vec<&'static str> {
        let id = self.represented_control(id);
        // Most controls are plain links, with none to look for.
        let is_inert = self.has(id, Facts::INERT) && self.is_control(id);
        if self.tag(id) == "a"
            && !is_inert
            && self.sort_of_header(id).is_none()
            && self.attributes_of(id).all(|(name, _)| !name.starts_with("aria-"))
        {
            let active = self.referring(id, Relation::Active).next();
            return active.map(|_| "active").into_iter().collect();
        }
        let stated = |name| self.non_blank_attribute(id, name).is_some_and(|value| value != "false");
        let either = |native, aria| self.attribute(id, native).is_some() || self.is_true(id, aria);
        let disabled = self.has(id, Facts::DISABLED)
            || self.self_and_ancestors(id).take(4).any(|outer| self.is_true(outer, "aria-disabled"));
        let sort = self.attribute(id, "aria-sort").or_else(|| self.sort_of_header(id));
        let states = [
            ("checked", self.checked(id) == Some(true)),
            ("mixed", self.is_mixed(id)),
            ("selected", self.selected(id)),
            ("pressed", self.is_true(id, "aria-pressed")),
            ("expanded", self.expanded(id) == Some(true)),
            ("collapsed", self.expanded(id) == Some(false)),
            ("has-submenu", stated("aria-haspopup") && self.role_of(id) != Role::Combobox),
            ("current", stated("aria-current")),
            ("active", self.referring(id, Relation::Active).next().is_some()),
            ("ascending", sort == Some("ascending")),
            ("descending", sort == Some("descending")),
            ("disabled", disabled),
            ("inert", is_inert),
            ("broken", self.has(id, Facts::BROKEN)),
            ("readonly", either("readonly", "aria-readonly")),
            ("required", either("required", "aria-required")),
            ("invalid", self.has(id, Facts::INVALID) || stated("aria-invalid")),
            ("multiple", either("multiple", "aria-multiselectable")),
            ("busy", self.is_true(id, "aria-busy")),
        ];
        states.into_iter().filter_map(|(state, holds)| holds.then_some(state)).collect()
    }

    /// Whether it takes typed text.
    pub(crate) fn is_text_field(&self, id: NodeId) -> bool {
        match self.role_of(id) {
            Role::Textbox | Role::Searchbox => true,
            Role::Combobox | Role::SpinButton => {
                matches!(self.tag(id), "input" | "textarea") || self.is_editor(id)
            }
            role => role.is(Traits::CELL) && self.is_editor(id),
        }
    }

    /// A field that stands in for an editor or terminal which draws its own text, so that it is empty
    /// whatever that holds.
    pub(crate) fn is_key_proxy(&self, id: NodeId) -> bool {
        let rect = self.node(id).rect;
        match self.tag(id) {
            "textarea" => self.is_visible(id) && rect.width.min(rect.height) <= 1,
            "input" => false,
            _ => self.is_true(id, "aria-multiline") && !self.is_editor(id) && self.subtree(id).len() == 1,
        }
    }

    /// What a field, list or range holds. A secret has been masked by the probe.
    pub(crate) fn value(&self, id: NodeId) -> Option<String> {
        let id = self.represented_control(id);
        let role = self.role_of(id);
        if role.is(Traits::RANGE) {
            let sources = ["aria-valuetext", "aria-valuenow", "value"];
            let sources = &sources[if self.has(id, Facts::SECRET) { 2 } else { 0 }..];
            return sources.iter().find_map(|source| self.non_blank_attribute(id, source)).map(Into::into);
        }
        let native = || self.attribute(id, "value").map(Into::into);
        match self.tag(id) {
            "input" if self.input_type(id) == Some("file") => native(),
            "input" | "textarea" => self.is_text_field(id).then(native)?,
            _ if self.is_text_field(id) || self.is_editable_block(id) => Some(self.verbatim_text(id)),
            tag if tag == "select" || role == Role::Listbox => {
                let chosen =
                    self.subtree(id).filter(|&id| self.role_of(id) == Role::Option && self.selected(id));
                Some(chosen.map(|option| self.option_text(option)).collect::<Vec<_>>().join(", "))
            }
            _ if role == Role::Combobox => {
                let field = self.subtree(id).skip(1).find(|&inner| self.tag(inner) == "input");
                let list = self.subtree(id).find(|&inner| self.role_of(inner) == Role::Listbox);
                let shown = (id.0..list.map_or(self.node(id).end, |list| list.0)).map(NodeId);
                let shown = shown.filter(|&inner| self.is_text(inner) && self.is_visible(inner));
                let typed = field.and_then(|field| self.non_blank_attribute(field, "value"));
                Some(typed.map_or_else(
                    || tidy(&shown.map(|text| self.string(text)).collect::<String>()),
                    Into::into,
                ))
            }
            _ => None,
        }
    }

    pub(crate) fn option_text(&self, option: NodeId) -> String {
        let texts =
            || self.subtree(option).filter(|&id| self.is_text(id)).map(|id| self.drawn_text(id)).collect();
        tidy(&self.non_blank_attribute(option, "label").map_or_else(texts, String::from))
    }

    /// The least and most of a range, where they are known.
    pub(crate) fn limits(&self, id: NodeId) -> [Option<&str>; 2] {
        let defaults = match (self.tag(id), self.role_of(id)) {
            ("progress" | "meter", _) => [Some("0"), Some("1")],
            (_, Role::Slider) => [Some("0"), Some("100")],
            _ => [None, None],
        };
        let limit = |aria, native| {
            self.non_blank_attribute(id, aria).or_else(|| self.non_blank_attribute(id, native))
        };
        [limit("aria-valuemin", "min").or(defaults[0]), limit("aria-valuemax", "max").or(defaults[1])]
    }
}
