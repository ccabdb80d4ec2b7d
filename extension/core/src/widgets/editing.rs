//! Text that becomes a field when it is clicked, and text again afterwards.

use lendtab_protocol::RefId;

use crate::access::risk::Trigger;
use crate::input::aim::Rect;
use crate::input::control::Kind;
use crate::input::fill::{self, ReadBack};
use crate::input::step::Point;
use crate::view::{NodeId, Page, Relation};

/// An editor opens no further than this from what was clicked.
const NEAR_PX: f64 = 80.0;
/// A narrower field only catches keys for something else.
const MIN_EDITOR_PX: i32 = 16;
const MAX_TEXT_BYTES: usize = 2000;

/// A click on something with one of these roles does a thing of its own.
const ACTING_ROLES: &str = "button link checkbox radio switch tab option menuitem menuitemcheckbox menuitemradio \
    slider treeitem columnheader";

fn acts(page: &Page, id: NodeId) -> bool {
    ACTING_ROLES.split(' ').any(|role| role == page.role(id))
        || matches!(page.tag(id), "canvas" | "select" | "video")
        || page.referring(id, Relation::Label).any(|control| !page.is_text_field(control))
}

pub fn is_in_cell(page: &Page, id: NodeId) -> bool {
    page.self_and_ancestors(id).take(4).any(|it| matches!(page.role(it), "gridcell" | "cell"))
}

/// Whether to try a click on something that takes no text. Nothing is pressed that is known to do something else.
pub fn may_wake(page: &Page, id: NodeId) -> bool {
    if page.is_text_field(id) {
        return true;
    }
    let inside = || page.subtree(id).skip(1).filter(|&it| !page.is_text(it) && page.is_visible(it));
    if page.self_and_ancestors(id).chain(inside()).any(|it| acts(page, it))
        || matches!(page.role(id), "combobox" | "listbox" | "row")
    {
        return false;
    }
    let text = page.text(id);
    let controls: Vec<_> = inside().filter(|&it| page.is_control(it)).take(2).collect();
    match controls[..] {
        [field] if page.is_text_field(field) => true,
        // An icon may do anything.
        [] if text.is_empty() => {
            matches!(page.role(id), "gridcell" | "cell")
                && !inside().any(|it| matches!(page.tag(it), "svg" | "img" | "i"))
        }
        _ if text.is_empty() || controls.iter().any(|&it| page.text(it) != text) => false,
        _ => {
            let is_line = !text.contains('\n') && page.role(id) != "heading";
            let is_clickable = page.self_and_ancestors(id).take(3).any(|it| page.takes_clicks(it));
            let is_command = text.split(' ').count() <= 3 && Trigger::Pointer(None).is_risky_on(page, id);
            (is_in_cell(page, id) || is_clickable || is_line) && !is_command && text.len() <= MAX_TEXT_BYTES
        }
    }
}

fn rect_of(page: &Page, id: NodeId) -> Rect {
    let rect = page.node(id).rect;
    Rect { x: rect.x.into(), y: rect.y.into(), width: rect.width.into(), height: rect.height.into() }
}

fn distance(a: Rect, b: Rect) -> f64 {
    let across = (a.x - b.x - b.width).max(b.x - a.x - a.width);
    across.max(a.y - b.y - b.height).max(b.y - a.y - a.height)
}

/// Something that was clicked to edit it.
#[derive(Debug, Clone)]
pub struct Clicked {
    pub reference: RefId,
    /// Where it was in the viewport.
    pub place: Rect,
}

impl Clicked {
    /// The field that has opened for it.
    pub fn editor(&self, before: &Page, page: &Page) -> Option<NodeId> {
        let target = page.node_of(self.reference).filter(|&id| page.is_seen(id));
        let place = target.map_or(self.place, |id| rect_of(page, id));
        let is_open = |&id: &NodeId| {
            let is_field = page.is_text_field(id)
                || page.tag(id) == "input" && page.attribute(id, "type") == Some("date");
            is_field
                && page.is_seen(id)
                && page.node(id).rect.width >= MIN_EDITOR_PX
                && !page.is_in_state(id, "readonly")
        };
        let belongs = |&id: &NodeId| {
            let earlier = page.ref_of(id).and_then(|it| before.node_of(it));
            let is_new = !earlier.is_some_and(|it| before.is_seen(it) && before.is_text_field(it));
            let is_over = rect_of(page, id).contains(place.middle()) && page.is_focused(id);
            let is_near =
                distance(rect_of(page, id), place) <= if page.is_focused(id) { NEAR_PX } else { -1.0 };
            target.is_some_and(|target| page.contains(target, id)) || is_over || (is_new && is_near)
        };
        let fields: Vec<_> = page.nodes().filter(is_open).filter(belongs).collect();
        fields
            .iter()
            .copied()
            .find(|&id| page.is_focused(id))
            .or(fields.first().copied().filter(|_| fields.len() == 1))
    }

    /// The text that it shows now, or that is drawn in its place.
    pub fn text(&self, page: &Page) -> Option<String> {
        if let Some(id) = page.node_of(self.reference).filter(|&id| page.is_visible(id)) {
            return Some(page.seen_text(id));
        }
        let start = Point { x: self.place.x + 2.0, y: self.place.middle().y };
        let fits = |&id: &NodeId| {
            let rect = rect_of(page, id);
            page.is_seen(id) && rect.contains(start) && rect.height <= 2.0 * self.place.height
        };
        page.nodes().filter(fits).last().map(|id| page.seen_text(id))
    }
}

/// Whether Enter in an editor would submit a form that holds more than the editor.
pub fn is_in_wider_form(page: &Page, editor: NodeId) -> bool {
    let is_field = |id| matches!(page.tag(id), "input" | "select" | "textarea") && page.is_visible(id);
    let form = page.ancestors(editor).find(|&id| page.tag(id) == "form");
    form.is_some_and(|form| {
        page.node(form).rect.height > 3 * page.node(editor).rect.height.max(30)
            || page.subtree(form).any(|id| id != editor && is_field(id) && page.role(id) != "button")
    })
}

/// How text that read `old` has taken a value.
pub fn judge(old: &str, wanted: &str, shown: &str) -> ReadBack {
    let words = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let (old, wanted, shown) = (words(old), words(wanted), words(shown));
    match fill::judge(Kind::TextInput, &wanted, &shown) {
        // What is empty often shows a prompt.
        ReadBack::Mismatch if wanted.is_empty() && shown != old => ReadBack::Reformatted,
        // A caption or a unit stays as it was round the value.
        ReadBack::Mismatch if shown != old && !wanted.is_empty() => match shown.split_once(&wanted) {
            Some((lead, tail)) if is_apart(lead, tail) && old.starts_with(lead) && old.ends_with(tail) => {
                ReadBack::Reformatted
            }
            _ => ReadBack::Mismatch,
        },
        verdict => verdict,
    }
}

fn is_apart(lead: &str, tail: &str) -> bool {
    let is_gap = |c: char| c == ' ';
    (lead.is_empty() || lead.ends_with(": ")) && tail.chars().next().is_none_or(is_gap)
}

#[cfg(test)]
mod tests {
    use super::ReadBack::*;
    use super::*;

    #[test]
    fn the_text_must_come_to_show_the_value() {
        for (old, wanted, shown, verdict) in [
            ("Kale", "Red  chard", "Red chard", Exact),
            ("$5.00", "1200", "$1,200.00", Reformatted),
            ("Name: Kale", "Leek", "Name: Leek", Reformatted),
            ("Kale", "", "Empty", Reformatted),
            ("Kale", "Leek", "Kale", Mismatch),
            ("Kale", "", "Kale", Mismatch),
            ("4", "42", "442", Mismatch),
            ("Red ", "kale", "Red kale", Mismatch),
        ] {
            assert_eq!(judge(old, wanted, shown), verdict, "{old} > {shown}");
        }
    }
}
