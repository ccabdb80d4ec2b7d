//! Each element's role, by HTML-AAM and WAI-ARIA.

use crate::view::capture::messages::Relation;
use crate::view::tree::page::{NodeId, Page};
use crate::view::tree::role::{Role, Traits};

impl Page {
    pub fn role(&self, id: NodeId) -> &str {
        self.role_of(id).name()
    }

    pub(crate) fn role_of(&self, id: NodeId) -> Role {
        self.node(id).role
    }

    /// Parents come first, so a role may depend on those around it.
    pub(crate) fn assign_roles(&mut self) {
        for id in self.subtree(NodeId::ROOT) {
            if !self.is_text(id) {
                self.tree[id.index()].role = self.stated_role(id).unwrap_or_else(|| self.implicit_role(id));
            }
        }
    }

    fn stated_role(&self, id: NodeId) -> Option<Role> {
        let tokens = self.attribute(id, "role")?.split_ascii_whitespace();
        tokens.filter_map(|token| Role::parse(&token.to_ascii_lowercase())).find(|role| match role {
            // Whatever it calls itself, it takes text.
            _ if self.is_editor(id) && !role.is(Traits::WIDGET | Traits::CELL) => false,
            // What can be focused or has been given a name is never merely presentational.
            Role::None => !(self.is_focusable(id) || self.has_aria_name(id)),
            Role::Region | Role::Form => self.has_author_name(id),
            _ => true,
        })
    }

    fn is_focusable(&self, id: NodeId) -> bool {
        self.attribute(id, "tabindex").is_some() || self.implicit_role(id).is(Traits::WIDGET)
    }

    pub(crate) fn has_aria_name(&self, id: NodeId) -> bool {
        self.non_blank_attribute(id, "aria-label").is_some()
            || self.related(id, Relation::LabelledBy).next().is_some()
    }

    fn has_author_name(&self, id: NodeId) -> bool {
        self.has_aria_name(id) || self.non_blank_attribute(id, "title").is_some()
    }

    /// The root of an editable region.
    pub(crate) fn is_editor(&self, id: NodeId) -> bool {
        self.attribute(id, "contenteditable").is_some_and(|value| {
            ["", "true", "plaintext-only"].iter().any(|editable| value.eq_ignore_ascii_case(editable))
        })
    }

    /// An `input`'s type, in lower case.
    pub(crate) fn input_type(&self, id: NodeId) -> Option<&'static str> {
        const TYPES: &str = "text hidden checkbox radio submit button password search email number tel url file \
                             image reset range color date time datetime-local month week";
        let stated = (self.tag(id) == "input").then(|| self.attribute(id, "type").unwrap_or("text"))?;
        Some(TYPES.split(' ').find(|known| known.eq_ignore_ascii_case(stated)).unwrap_or("text"))
    }

    pub(crate) fn link_target(&self, id: NodeId) -> Option<&str> {
        let href = || self.attribute(id, "href").or_else(|| self.attribute(id, "xlink:href"));
        matches!(self.tag(id), "a" | "area").then(href)?
    }

    fn implicit_role(&self, id: NodeId) -> Role {
        if self.is_editor(id) {
            return Role::Textbox;
        }
        match self.tag(id) {
            "div" | "span" => Role::Generic,
            "a" | "area" if self.link_target(id).is_some() => Role::Link,
            "li" => Role::ListItem,
            "p" => Role::Paragraph,
            "td" | "th" | "tr" | "tbody" | "thead" | "tfoot" => self.table_part_role(id),
            "button" => Role::Button,
            "summary" if self.parent(id).is_some_and(|parent| self.tag(parent) == "details") => Role::Button,
            "input" => self.input_role(id),
            "textarea" => Role::Textbox,
            "select" => {
                let rows = self.attribute(id, "size").and_then(|size| size.trim().parse().ok());
                let rows = rows.filter(|&rows| rows > 0);
                let listed = rows.map_or(self.attribute(id, "multiple").is_some(), |rows: u32| rows > 1);
                if listed { Role::Listbox } else { Role::Combobox }
            }
            "option" => Role::Option,
            "img" if self.attribute(id, "alt") == Some("") && !self.has_author_name(id) => Role::None,
            "img" | "svg" => Role::Img,
            "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => Role::Heading,
            "ul" | "ol" | "menu" => Role::List,
            "table" => Role::Table,
            "caption" | "figcaption" => Role::Caption,
            "nav" => Role::Navigation,
            "main" => Role::Main,
            "search" => Role::Search,
            "header" if !self.is_in_section(id, true) => Role::Banner,
            "footer" if !self.is_in_section(id, true) => Role::ContentInfo,
            "aside" if self.has_author_name(id) || !self.is_in_section(id, false) => Role::Complementary,
            "section" if self.has_author_name(id) => Role::Region,
            "form" => Role::Form,
            "article" => Role::Article,
            "dialog" => Role::Dialog,
            "fieldset" | "details" | "optgroup" | "address" | "hgroup" => Role::Group,
            "figure" => Role::Figure,
            "iframe" | "frame" => Role::Iframe,
            "progress" => Role::ProgressBar,
            "meter" => Role::Meter,
            "output" => Role::Status,
            "hr" => Role::Separator,
            "blockquote" => Role::Blockquote,
            "code" => Role::Code,
            "em" => Role::Emphasis,
            "strong" => Role::Strong,
            "del" | "s" => Role::Deletion,
            "ins" => Role::Insertion,
            "mark" => Role::Mark,
            "sub" => Role::Subscript,
            "sup" => Role::Superscript,
            "time" => Role::Time,
            "dt" | "dfn" => Role::Term,
            "dd" => Role::Definition,
            "math" => Role::Math,
            _ => Role::Generic,
        }
    }

    fn input_role(&self, id: NodeId) -> Role {
        match self.input_type(id).unwrap_or_default() {
            "hidden" => Role::None,
            "checkbox" => Role::Checkbox,
            "radio" => Role::Radio,
            "button" | "submit" | "reset" | "image" | "file" => Role::Button,
            "range" => Role::Slider,
            "number" => Role::SpinButton,
            "text" | "search" | "email" | "tel" | "url" if self.non_blank_attribute(id, "list").is_some() => {
                Role::Combobox
            }
            "search" => Role::Searchbox,
            _ => Role::Textbox,
        }
    }

    fn table_part_role(&self, id: NodeId) -> Role {
        let table = self.ancestors(id).take(3).find(|&outer| self.tag(outer) == "table");
        let table = table.map_or(Role::Table, |table| self.role_of(table));
        match self.tag(id) {
            _ if !table.is_table() => Role::None,
            "tr" => Role::Row,
            "td" if table == Role::Table => Role::Cell,
            "td" => Role::GridCell,
            "th" => match self.attribute(id, "scope") {
                Some("row" | "rowgroup") => Role::RowHeader,
                Some("col" | "colgroup") => Role::ColumnHeader,
                _ if self
                    .parent(id)
                    .is_some_and(|row| self.children(row).take(8).any(|c| self.tag(c) == "td")) =>
                {
                    Role::RowHeader
                }
                _ => Role::ColumnHeader,
            },
            _ => Role::RowGroup,
        }
    }

    fn is_in_section(&self, id: NodeId, main_counts: bool) -> bool {
        self.ancestors(id).take_while(|&outer| self.tag(outer) != "body").any(|outer| {
            let role = self.role_of(outer);
            matches!(self.tag(outer), "section" | "aside")
                || matches!(role, Role::Article | Role::Complementary | Role::Navigation | Role::Region)
                || (main_counts && role == Role::Main)
        })
    }

    pub(crate) fn heading_level(&self, id: NodeId) -> usize {
        let stated = self.attribute(id, "aria-level").and_then(|level| level.parse().ok());
        stated.or_else(|| self.tag(id).strip_prefix('h')?.parse().ok()).unwrap_or(2)
    }
}
