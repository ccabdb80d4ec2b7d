//! How an element is described: role, name, context, states and value.

use std::borrow::Cow;
use std::fmt::Write;

use lendtab_protocol::RefId;
use lendtab_protocol::text::quote;

use super::class_names;
use super::details::is_long_markup;
use crate::view::text::tidy::{excerpt, tidy};
use crate::view::tree::label::Label;
use crate::view::tree::page::{ControlKind, EditorPart, NodeId, Page};
use crate::view::tree::role::{Role, Traits};

/// A longer name is cut to [`SHORT_NAME`], and the text is given in full under it.
const LONG_NAME: usize = 300;
pub(super) const SHORT_NAME: usize = 60;

/// The host of an http or https URL, without `www.`.
fn host_of(url: &str) -> Option<&str> {
    let rest = url.strip_prefix("https://").or_else(|| url.strip_prefix("http://"))?;
    let host = rest.split(['/', '?', '#']).next()?.rsplit('@').next()?;
    Some(host.strip_prefix("www.").unwrap_or(host))
}

impl Page {
    /// The label of everything that has a ref.
    pub fn labels(&self) -> impl Iterator<Item = (RefId, Cow<'_, Label>)> {
        self.nodes().filter_map(|id| Some((self.ref_of(id)?, self.label(id))))
    }

    /// The one control that has most likely taken the place of an element with this label.
    pub fn successor(&self, label: &Label) -> Option<NodeId> {
        let only = |fits: &dyn Fn(&Label) -> bool| {
            let mut found = self.control_labels().iter().filter(|(_, other)| fits(other));
            found.next().filter(|_| found.next().is_none()).map(|&(id, _)| id)
        };
        let same =
            |other: &Label| (other.role, &other.name, &other.hint) == (label.role, &label.name, &label.hint);
        // A lone survivor of several twins is not the one that went, unless its surroundings say so.
        let lone = only(&same).filter(|&id| {
            let near = |outer| self.text(outer).contains(label.context.trim_end_matches('…'));
            label.context.is_empty() || self.ancestors(id).take(3).any(near)
        });
        only(&|other| other == label).or(lone)
    }

    /// One line that introduces an element, as `observe` would.
    pub fn describe(&self, id: NodeId) -> String {
        let mut label = self.label(id).into_owned();
        if label.name.is_empty() && !self.is_control(id) {
            label.name = self.marker_title(id).unwrap_or_else(|| excerpt(self.text(id), SHORT_NAME));
        }
        if matches!(label.role, "generic" | "none") {
            label.hint = self.selector_hint(id);
        }
        let mut line = self.ref_of(id).map(|reference| format!("@e{reference} ")).unwrap_or_default();
        line.push_str(&label.to_string());
        self.write_details(&mut line, id, &label);
        if self.rich_text(id).is_some_and(|rich| is_long_markup(&rich.text)) {
            _ = write!(line, " ={}", quote(&excerpt(self.text(id), SHORT_NAME)));
        }
        if !self.is_visible(id) {
            line.push_str(" [hidden]");
        }
        line
    }

    pub fn label(&self, id: NodeId) -> Cow<'_, Label> {
        let labels = self.is_control(id).then(|| self.control_labels()).map_or(&[][..], |labels| labels);
        match labels.binary_search_by_key(&id, |&(control, _)| control) {
            Ok(index) => Cow::Borrowed(&labels[index].1),
            Err(_) => Cow::Owned(self.bare_label(id)),
        }
    }

    /// Every control's label, in reading order.
    pub(crate) fn control_labels(&self) -> &[(NodeId, Label)] {
        self.worked_out::<Vec<_>>(&self.control_labels, || {
            let controls = self.nodes().filter(|&id| self.is_control(id));
            let mut labels: Vec<_> = controls.map(|id| (id, self.bare_label(id))).collect();
            self.add_contexts(&mut labels);
            self.add_own_words(&mut labels);
            labels
        })
    }

    /// The role as printed, which for a control without one says what it does.
    pub(crate) fn shown_role(&self, id: NodeId) -> &'static str {
        if let Some(EditorPart::Block(role)) = self.node(id).editor_part {
            return role.name();
        }
        let role = self.role_of(self.represented_control(id));
        let tells = role.is(Traits::all()) || role == Role::Img;
        match self.node(id).control {
            Some(ControlKind::Surface) if self.shows_pdf(id) => "pdf",
            Some(ControlKind::Surface) => {
                ["canvas", "video", "audio"].into_iter().find(|&tag| tag == self.tag(id)).unwrap_or("embed")
            }
            Some(ControlKind::Clickable) if !tells => "clickable",
            Some(ControlKind::Draggable) if !tells => "draggable",
            Some(ControlKind::Scrollable) if !tells => "scrollable",
            _ => role.name(),
        }
    }

    fn bare_label(&self, id: NodeId) -> Label {
        // Its text is a value, which is there to be changed.
        if self.is_editable_block(id) {
            return Label { role: self.shown_role(id), ..Default::default() };
        }
        let (control, role) = (self.node(id).control, self.role_of(id));
        let is_box = (role.is(Traits::GROUP | Traits::GROUP_IF_NAMED) && self.node(id).holds_control)
            || (control.is_some() && self.holds_rows(id));
        let mut name = tidy(&match control {
            // A row's cells are given one by one.
            _ if role == Role::Row => self.compute_name(id, false),
            Some(ControlKind::Clickable | ControlKind::Draggable | ControlKind::Proxy) => {
                self.compute_name(id, !is_box)
            }
            _ => self.name_if_shown(id),
        });
        if role.is(Traits::CELL) && self.is_editor(id) {
            return Label {
                role: role.name(),
                name: tidy(&self.compute_name(id, false)),
                ..Default::default()
            };
        }
        if name.is_empty() && role.is(Traits::NAME_FROM_CONTENT) && role != Role::Row && control.is_some() {
            name = excerpt(self.text(id), LONG_NAME);
        }
        if name.len() > LONG_NAME && name.chars().count() > LONG_NAME {
            name = excerpt(&name, if self.text(id).len() > LONG_NAME { SHORT_NAME } else { LONG_NAME });
        }
        let needs_hint = name.is_empty() && role != Role::Row && control.is_some();
        // A drop-down drawn by hand shows its value, and only its tooltip says of what.
        let tip = || self.non_blank_attribute(id, "data-tooltip").or_else(|| self.wrapper_tip(id));
        let hint = match control {
            _ if needs_hint => self.hint(id),
            Some(ControlKind::Clickable) if role == Role::Generic => {
                tip().filter(|tip| !name.contains(tip)).map(|tip| excerpt(tip, 32))
            }
            _ => None,
        };
        let hint = hint.unwrap_or_default();
        Label { role: self.shown_role(id), name, hint, ..Default::default() }
    }

    /// Whether there is a table in it, whose cells one name would run together.
    pub(super) fn holds_rows(&self, id: NodeId) -> bool {
        let is_row = |&inner: &NodeId| {
            let mut cells = self.children(inner).filter(|&cell| self.role_of(cell).is(Traits::CELL));
            self.role_of(inner) == Role::Row && cells.nth(1).is_some()
        };
        self.subtree(id).skip(1).take(200).filter(is_row).nth(1).is_some()
    }

    /// The tooltip of a wrapper that holds no other control.
    fn wrapper_tip(&self, id: NodeId) -> Option<&str> {
        let is_other = |inner| self.is_control(inner) && !self.contains(id, inner);
        let wraps = |&outer: &NodeId| {
            self.subtree(outer).len() <= self.subtree(id).len() + 8 && !self.subtree(outer).any(is_other)
        };
        let tip =
            |outer| ["data-tooltip", "title"].iter().find_map(|name| self.non_blank_attribute(outer, name));
        self.ancestors(id).take(3).take_while(wraps).find_map(tip)
    }

    /// The best clue to what an unnamed control is for.
    fn hint(&self, id: NodeId) -> Option<String> {
        let role = self.role_of(self.represented_control(id));
        let is_field = role.is(Traits::WIDGET) && !matches!(role, Role::Link | Role::Button);
        let near = if self.takes_clicks(id) && !is_field { 8 } else { 1 };
        let inner =
            |name: &str| self.subtree(id).take(near).find_map(|inner| self.non_blank_attribute(inner, name));
        let stated = ["aria-label", "title", "alt", "data-tooltip", "data-placeholder", "data-icon"];
        let icon = || {
            let parts = self.subtree(id).take(near).rev();
            parts.filter_map(|inner| self.attribute(inner, "class")).find_map(class_names::icon_name)
        };
        let sprite = || {
            let sprite = self.subtree(id).take(near).find(|&inner| self.tag(inner) == "use")?;
            self.non_blank_attribute(sprite, "href")
                .or_else(|| self.non_blank_attribute(sprite, "xlink:href"))?
                .rsplit('#')
                .next()
        };
        let own = || {
            let names = &["data-testid", "name", "id", "data-value"][..if is_field { 3 } else { 4 }];
            names.iter().find_map(|name| self.non_blank_attribute(id, name))
        };
        let stated = stated.iter().find_map(|name| inner(name));
        if let Some(beside) = (is_field && stated.is_none()).then(|| self.text_beside(id)).flatten() {
            return Some(excerpt(beside, SHORT_NAME));
        }
        let hint = (stated.or_else(|| self.wrapper_tip(id)))
            .or_else(sprite)
            .or_else(icon)
            .or_else(own)
            .or_else(|| self.link_target(id).and_then(last_segment))
            .or_else(|| inner("src").and_then(last_segment))
            .or_else(|| class_names::descriptive_name(inner("class")?))?;
        Some(excerpt(hint, 32))
    }

    /// The host that a link leads to, if it is not the page's own.
    pub(crate) fn outside_host(&self, id: NodeId) -> Option<&str> {
        host_of(self.link_target(id)?).filter(|&host| Some(host) != host_of(self.url()))
    }

    /// Such as `div#id` or `div.class`.
    pub(crate) fn selector_hint(&self, id: NodeId) -> String {
        let class = || Some(format!(".{}", self.attribute(id, "class")?.split_ascii_whitespace().next()?));
        let mark = self.non_blank_attribute(id, "id").map(|id| format!("#{id}")).or_else(class);
        excerpt(&format!("{}{}", self.tag(id), mark.unwrap_or_default()), 40)
    }
}

/// The last part of a URL's path, or its fragment.
fn last_segment(url: &str) -> Option<&str> {
    let host = host_of(url)?;
    let path = url.split('?').next()?;
    path.rsplit(['/', '#']).find(|part| !part.is_empty()).filter(|part| !part.ends_with(host))
}
