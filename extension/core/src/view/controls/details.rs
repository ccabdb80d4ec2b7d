//! What follows an element's label: its states and its value.

use std::fmt::Write;

use lendtab_protocol::text::quote;

use super::label::SHORT_NAME;
use crate::view::text::tidy::excerpt;
use crate::view::tree::label::{Label, push_note};
use crate::view::tree::page::{ControlKind, EditorPart, NodeId, Page};
use crate::view::tree::role::{Role, Traits};

/// A longer value is cut, and given in full under its field.
const LONG_VALUE: usize = 200;

impl Page {
    /// Everything after the label that a change to the page could alter.
    pub(crate) fn write_details(&self, out: &mut String, id: NodeId, label: &Label) {
        if let Some(target) = self.link_target(id) {
            let scheme =
                || ["mailto", "tel"].into_iter().find(|&scheme| target.split(':').next() == Some(scheme));
            push_note(out, "→ ", self.outside_host(id).or_else(scheme).unwrap_or_default());
        }
        let subject = self.represented_control(id);
        let value = self.value(id).filter(|value| !value.is_empty());
        let rich = self.rich_text(id);
        let is_empty = value.is_none() && rich.is_none();
        self.block_notes(id).iter().for_each(|note| push_note(out, "", note));
        if self.is_text_field(subject) {
            out.push_str(match is_empty {
                false => " [filled]",
                true if self.is_key_proxy(subject) => " [text drawn nearby]",
                true => " [empty]",
            });
            push_note(out, "", if rich.is_some() { "rich" } else { "" });
        } else if self.is_editable_block(id) && is_empty {
            out.push_str(" [empty]");
        }
        // These take a value in a set form.
        let kinds = ["password", "file", "color", "date", "time", "datetime-local", "month", "week"];
        push_note(
            out,
            "type=",
            self.input_type(subject).filter(|kind| kinds.contains(kind)).unwrap_or_default(),
        );
        self.states(id).into_iter().for_each(|state| push_note(out, "", state));
        self.drawn_notes(id).iter().for_each(|note| push_note(out, "", note));
        // The lines under a group without a name have their own marks.
        if self.is_control(id) || !label.name.is_empty() {
            let role = self.role_of(id);
            let is_named_by_text = !role.is(Traits::GROUP | Traits::GROUP_IF_NAMED) && role != Role::Row;
            push_note(out, "", self.sight_note(id, is_named_by_text && !label.name.is_empty()));
        }
        match self.node(id).control {
            Some(ControlKind::Surface) if label.role == "pdf" => out.push_str(" [PDF: read gives its text]"),
            Some(ControlKind::Surface) if label.role != "audio" => out.push_str(" [visual:screenshot]"),
            Some(ControlKind::Draggable) if label.role != "draggable" => out.push_str(" [draggable]"),
            _ => {}
        }
        if self.role_of(subject).is(Traits::RANGE) || self.tag(subject) == "input" {
            let limits = self.limits(subject);
            if limits != [None, None] {
                let [least, most] = limits.map(|limit| excerpt(limit.unwrap_or_default(), 24));
                push_note(out, "range ", &format!("{least}..{most}"));
            }
        }
        let placeholder =
            self.non_blank_attribute(subject, "placeholder").or_else(|| self.drawn_placeholder(id));
        let placeholder = placeholder.map(|text| excerpt(text, LONG_VALUE));
        if let Some(placeholder) = placeholder.filter(|text| *text != label.name && is_empty) {
            _ = write!(out, " placeholder={}", quote(&placeholder));
        }
        // A list's options say for themselves which are selected, and a document's blocks what they hold.
        let is_told_below =
            self.role_of(subject) == Role::Listbox || self.node(id).editor_part == Some(EditorPart::Document);
        let shown = match (rich, value) {
            (Some(rich), _) => Some(rich.text).filter(|text| !is_long_markup(text)),
            _ if is_told_below => None,
            (None, Some(value)) if is_long_value(&value) => Some(excerpt(&value, SHORT_NAME)),
            (None, value) => value,
        };
        if let Some(shown) = shown {
            _ = write!(out, " ={}", quote(&shown));
        }
        out.extend(self.hover_markers.get(&id).map(String::as_str));
    }
}

pub(crate) fn is_long_value(value: &str) -> bool {
    value.chars().nth(LONG_VALUE).is_some() || value.contains('\n')
}

/// Formatted text is never cut. If it is long, it goes under its line.
pub(crate) fn is_long_markup(markup: &str) -> bool {
    markup.chars().nth(LONG_VALUE).is_some()
}
