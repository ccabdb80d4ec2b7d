//! What each key does when the page does not cancel it. Synthetic keys do nothing by themselves.

use super::control::{Control, Kind};
use super::keys::Chord;
use super::step::{Clipping, Planned, Point, ScrollOrigin, ScrollUnit, Step};

const ARROW_SCROLL_PX: f64 = 40.0;
/// More steps or pages than any control or document has.
pub const TO_THE_END: i32 = 1_000_000;

/// The steps between an uncancelled `keydown` and its `keyup`. Tab is the caller's, as it can leave the frame.
pub fn after_keydown(chord: &Chord, focus: &Control, clipboard: &Clipping) -> Vec<Planned> {
    let kind = focus.kind();
    let writable = kind.takes_text() && !focus.read_only;
    if let Some(c) = chord.text() {
        let effect = match kind {
            _ if writable => insert(&c.to_string()),
            Kind::Select => vec![Step::Seek { letter: c }.into()],
            Kind::Link | Kind::Other if c == ' ' => {
                scroll(0.0, if chord.modifiers.shift { -1.0 } else { 1.0 }, ScrollUnit::Pages)
            }
            _ => vec![],
        };
        return behind_keypress(chord, effect);
    }
    let by_word = if focus.on_mac { chord.modifiers.alt } else { chord.modifiers.ctrl };
    match chord.key.as_str() {
        "Enter" if chord.is_shortcut() || chord.modifiers.alt => vec![],
        "Enter" => behind_keypress(chord, enter(kind, writable, chord.modifiers.shift)),
        "Escape" => vec![Step::Dismiss.into()],
        "Backspace" if writable => delete("backward", by_word),
        "Delete" if writable => delete("forward", by_word),
        "ArrowUp" | "ArrowDown" | "ArrowLeft" | "ArrowRight" | "Home" | "End" | "PageUp" | "PageDown" => {
            navigate(chord, focus, by_word)
        }
        letter if chord.is_shortcut() => {
            shortcut(&letter.to_ascii_lowercase(), chord.modifiers.shift, writable, clipboard)
        }
        _ => vec![],
    }
}

/// The steps after a `keyup`, when its `keydown` went through.
pub fn after_keyup(chord: &Chord, focus: &Control) -> Vec<Planned> {
    let clicks = chord.key == " " && matches!(focus.kind(), Kind::Button | Kind::Checkbox | Kind::Radio);
    clicks.then(|| Step::Activate.unless(&["keyup"])).into_iter().collect()
}

fn behind_keypress(chord: &Chord, effect: Vec<Planned>) -> Vec<Planned> {
    [vec![chord.event("keypress").into()], unless("keypress", effect)].concat()
}

fn unless(cancelled: &'static str, mut plan: Vec<Planned>) -> Vec<Planned> {
    plan.iter_mut().for_each(|planned| planned.unless.push(cancelled));
    plan
}

pub fn edit(input_type: &'static str, command: &'static str, text: Option<&str>) -> Vec<Planned> {
    let text = text.map(String::from);
    vec![
        Step::BeforeInput { input_type, data: text.clone() }.into(),
        Step::Edit { command, text }.unless(&["beforeinput"]),
    ]
}

/// Puts `text` in place of the selection.
pub fn insert(text: &str) -> Vec<Planned> {
    if text.is_empty() { delete("backward", false) } else { edit("insertText", "insertText", Some(text)) }
}

fn enter(kind: Kind, writable: bool, shift: bool) -> Vec<Planned> {
    match kind {
        Kind::Editor if !shift => edit("insertParagraph", "insertParagraph", None),
        Kind::Editor | Kind::TextArea if writable => edit("insertLineBreak", "insertLineBreak", None),
        Kind::Button | Kind::Link => vec![Step::Activate.into()],
        Kind::TextInput | Kind::Number => vec![Step::Commit.into(), Step::SubmitForm.into()],
        Kind::Picker | Kind::Range | Kind::Checkbox | Kind::Radio => vec![Step::SubmitForm.into()],
        _ => vec![],
    }
}

fn delete(direction: &'static str, by_word: bool) -> Vec<Planned> {
    let mut plan = match (direction, by_word) {
        ("backward", false) => edit("deleteContentBackward", "delete", None),
        ("backward", true) => edit("deleteWordBackward", "delete", None),
        (_, false) => edit("deleteContentForward", "forwardDelete", None),
        (_, true) => edit("deleteWordForward", "forwardDelete", None),
    };
    if by_word {
        plan.insert(1, Step::Caret { extend: true, direction, unit: "word" }.unless(&["beforeinput"]));
    }
    plan
}

fn shortcut(letter: &str, shift: bool, writable: bool, clipboard: &Clipping) -> Vec<Planned> {
    let event = |event, content| vec![Planned::from(Step::Clipboard { event, content })];
    match letter {
        "a" => vec![Step::Edit { command: "selectAll", text: None }.into()],
        "c" => event("copy", None),
        "x" if writable => [event("cut", None), unless("cut", edit("deleteByCut", "delete", None))].concat(),
        "x" => event("cut", None),
        "v" if writable && !clipboard.text.is_empty() => {
            let inserted = edit("insertFromPaste", "insertText", Some(&clipboard.text));
            [event("paste", Some(clipboard.clone())), unless("paste", inserted)].concat()
        }
        "v" => event("paste", Some(clipboard.clone())),
        "z" if writable && !shift => edit("historyUndo", "undo", None),
        "z" | "y" if writable => edit("historyRedo", "redo", None),
        _ => vec![],
    }
}

fn navigate(chord: &Chord, focus: &Control, by_word: bool) -> Vec<Planned> {
    let key = chord.key.as_str();
    let forward = matches!(key, "ArrowDown" | "ArrowRight" | "End" | "PageDown");
    let sign = if forward { 1 } else { -1 };
    let (vertical, to_edge, by_page) = (
        key.ends_with("Up") || key.ends_with("Down"),
        matches!(key, "Home" | "End"),
        key.starts_with("Page"),
    );
    let steps = if to_edge {
        TO_THE_END
    } else if by_page {
        10
    } else {
        1
    };
    let nudge = |by| if focus.read_only { vec![] } else { vec![Step::Nudge { by }.into()] };
    match focus.kind() {
        Kind::Select => nudge(sign * steps),
        Kind::Radio if steps == 1 => nudge(sign),
        // Up means more.
        Kind::Range => nudge(if vertical { -sign } else { sign } * steps),
        Kind::Number if vertical && steps == 1 => nudge(-sign),
        kind if kind.takes_text() && !by_page => {
            let unit = match (to_edge, vertical) {
                (true, _) if chord.is_shortcut() => "documentboundary",
                (true, _) => "lineboundary",
                (_, true) => "line",
                _ if by_word => "word",
                _ => "character",
            };
            let direction = match key {
                "ArrowLeft" => "left",
                "ArrowRight" => "right",
                _ if forward => "forward",
                _ => "backward",
            };
            vec![Step::Caret { extend: chord.modifiers.shift, direction, unit }.into()]
        }
        Kind::Picker => vec![],
        _ if to_edge => scroll(0.0, f64::from(sign * TO_THE_END), ScrollUnit::Pages),
        _ if by_page => scroll(0.0, f64::from(sign), ScrollUnit::Pages),
        _ if vertical => scroll(0.0, f64::from(sign) * ARROW_SCROLL_PX, ScrollUnit::Pixels),
        _ => scroll(f64::from(sign) * ARROW_SCROLL_PX, 0.0, ScrollUnit::Pixels),
    }
}

fn scroll(x: f64, y: f64, unit: ScrollUnit) -> Vec<Planned> {
    vec![Step::Scroll { from: ScrollOrigin::Focus, by: Point { x, y }, unit }.into()]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn control(tag: &str, input_type: &str) -> Control {
        Control { tag: tag.into(), input_type: input_type.into(), ..Default::default() }
    }

    fn steps(key: &str, focus: &Control) -> Vec<Planned> {
        after_keydown(&Chord::parse(key, Default::default()).unwrap(), focus, &Clipping::default())
    }

    #[test]
    fn enter_depends_on_what_has_focus() {
        let last = |focus| steps("Enter", &focus).pop().unwrap().step;
        assert_eq!(last(control("input", "text")), Step::SubmitForm);
        assert_eq!(last(control("button", "")), Step::Activate);
        assert_eq!(last(control("textarea", "")), Step::Edit { command: "insertLineBreak", text: None });
    }

    #[test]
    fn cancelling_keypress_or_beforeinput_stops_the_edit() {
        assert_eq!(steps("a", &control("input", "text")).pop().unwrap().unless, ["beforeinput", "keypress"]);
    }

    /// The browser would put the text wherever the selection last was.
    #[test]
    fn nothing_is_edited_unless_the_focus_takes_text() {
        for focus in [
            control("input", "date"),
            control("body", ""),
            Control { read_only: true, ..control("textarea", "") },
        ] {
            for key in ["a", "Backspace", "Enter", "Ctrl+x", "Ctrl+v", "Ctrl+z"] {
                assert!(!steps(key, &focus).iter().any(|it| matches!(it.step, Step::Edit { .. })), "{key}");
            }
        }
    }
}
