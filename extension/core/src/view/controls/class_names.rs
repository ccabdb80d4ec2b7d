//! What the names in a `class` attribute say about an element that has no role or name.

use crate::view::text::tidy::words;

const ACTIONS: [&str; 21] = [
    "close", "dismiss", "delete", "trash", "remove", "clear", "edit", "star", "like", "reply", "forward",
    "share", "more", "menu", "toggle", "toggler", "expand", "collapse", "next", "prev", "send",
];
const ICON_SETS: [&str; 8] = ["icon", "fa", "bi", "mdi", "lucide", "glyphicon", "codicon", "octicon"];
/// An icon's class that ends in one of these says how it is laid out, not what it shows.
const ICON_LAYOUTS: [&str; 9] = ["icon", "img", "space", "only", "wrapper", "fw", "sm", "lg", "solid"];
/// These come and go, or are the same on everything.
const STATES_AND_STYLES: [&str; 8] =
    ["state", "active", "visible", "hover", "focus", "focused", "corner", "clearfix"];

/// The words that name something a button does.
pub(crate) fn actions(class: &str) -> impl Iterator<Item = &str> {
    words(class).filter(|word| ACTIONS.contains(word))
}

/// Whether it marks what a drag library moves. Those set no cursor until the drag has begun, if then.
pub(crate) fn is_drag_handle(class: &str) -> bool {
    let marks = |name: &str| {
        let mut last = name.rsplit(['-', '_']).filter(|word| !word.is_empty());
        match (last.next(), last.next()) {
            (Some("handle"), Some(kind)) => matches!(kind, "drag" | "draggable" | "sortable" | "slider"),
            (Some("draggable"), before) => !matches!(before, Some("no" | "non" | "not")),
            _ => false,
        }
    };
    (class.contains("handle") || class.contains("draggable")) && class.split_ascii_whitespace().any(marks)
}

/// Whether it marks an edge that is dragged, rather than a button with an icon for resizing.
pub(crate) fn is_resize_handle(class: &str) -> bool {
    let has =
        |wanted: &[&str]| words(class).any(|word| wanted.iter().any(|it| it.eq_ignore_ascii_case(word)));
    has(&["resizer"]) || (has(&["resize", "resizable"]) && has(&["handle", "grip"]))
}

/// The name that says which icon is shown.
pub(crate) fn icon_name(class: &str) -> Option<&str> {
    let is_icon = |name: &str| words(name).any(|word| ICON_SETS.contains(&word));
    let is_layout = |name: &str| words(name).skip(1).last().is_none_or(|last| ICON_LAYOUTS.contains(&last));
    let names = || class.split_ascii_whitespace();
    // As in `icon add`.
    let beside = || match names().take(3).collect::<Vec<_>>()[..] {
        [icon, name] if is_icon(icon) && !is_icon(name) && !STATES_AND_STYLES.contains(&name) => {
            name.bytes().all(|byte| byte.is_ascii_lowercase()).then_some(name)
        }
        _ => None,
    };
    names().rfind(|name| is_icon(name) && !is_layout(name)).or_else(beside)
}

/// The name most likely to say what the element is: not generated, abbreviated or about its state.
pub(crate) fn descriptive_name(class: &str) -> Option<&str> {
    let is_word = |word: &str| word.len() >= 4 && word.bytes().all(|byte| byte.is_ascii_alphabetic());
    let mut names = class.split_ascii_whitespace().rev().filter(|name| words(name).any(is_word));
    names.clone().find(|name| !words(name).any(|word| STATES_AND_STYLES.contains(&word))).or(names.next())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_handle_is_told_from_its_list_and_from_other_handles() {
        for class in ["row ui-sortable-handle", "drag-handle", "react-draggable", "rc-slider__handle"] {
            assert!(is_drag_handle(class), "{class}");
        }
        for class in ["ui-sortable", "user-handle", "handle", "not-draggable", "draggable-list"] {
            assert!(!is_drag_handle(class), "{class}");
        }
    }

    #[test]
    fn a_hint_says_what_a_thing_is() {
        assert_eq!(icon_name("fa fa-trash fa-fw"), Some("fa-trash"));
        assert_eq!(icon_name("sheet-icon-img add"), Some("add"));
        assert_eq!(icon_name("button-icon-space"), None);
        assert_eq!(descriptive_name("volume-knob corner-all state-default"), Some("volume-knob"));
        assert_eq!(descriptive_name("x1 active"), Some("active"));
    }
}
