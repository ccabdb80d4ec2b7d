//! Classes that say what state an element is in.

/// These are states after any prefix, as in `tab-active`.
const SURE: [&str; 6] = ["active", "selected", "checked", "pressed", "current", "toggled"];
/// These are also what buttons do or lead to, as in `clear-completed` and `sign-on`.
const LIKELY: [&str; 18] = [
    "on",
    "lit",
    "enabled",
    "disabled",
    "done",
    "complete",
    "completed",
    "unread",
    "read",
    "starred",
    "flagged",
    "pinned",
    "liked",
    "chosen",
    "highlighted",
    "asc",
    "desc",
    "sorted",
];
const PLACES: [&str; 8] = ["first", "last", "odd", "even", "hover", "focus", "focused", "ripple"];

/// The words of a name such as `tab--on` or `Tab_isActive__x3f`, without those that a bundler has added.
fn parts(name: &str) -> Vec<&str> {
    let is_written = |part: &&str| !part.is_empty() && !part.contains(|c: char| c.is_ascii_digit());
    let mut parts = Vec::new();
    for mut rest in name.split(['-', '_']).filter(is_written) {
        while let Some(at) =
            rest.as_bytes().windows(2).position(|it| it[0].is_ascii_lowercase() && it[1].is_ascii_uppercase())
        {
            parts.push(&rest[..=at]);
            rest = &rest[at + 1..];
        }
        parts.push(rest);
    }
    parts
}

/// The states that the classes name.
pub(super) fn states_in(class: &str) -> impl Iterator<Item = &'static str> {
    let names = move || class.split_ascii_whitespace().take(24);
    // A name with a colon or a bracket is a rule for some state, and is there in all of them.
    names().filter(|name| !name.contains([':', '['])).filter_map(move |name| {
        let parts = parts(name);
        let (last, before) = parts.split_last()?;
        let state = *SURE.iter().chain(&LIKELY).find(|state| state.eq_ignore_ascii_case(last))?;
        let lead = before.last().map(|word| word.to_ascii_lowercase());
        let stem = name[..name.rfind(last)?].trim_end_matches(['-', '_']);
        let is_state = match lead.as_deref() {
            // Alone, `desc` is a description.
            None => state != "desc",
            Some("not" | "no" | "non" | "un" | "in" | "de") => false,
            Some("is" | "state" | "sort" | "sorted" | "sorting" | "toggle" | "switch") => true,
            _ if state == "desc" => false,
            _ => {
                SURE.contains(&state) || name[stem.len()..].starts_with("--") || names().any(|it| it == stem)
            }
        };
        is_state.then_some(state)
    })
}

/// The first class that `usual` lacks, unless one of those is about its place or the pointer.
pub(super) fn extra_class<'a>(class: &'a str, usual: &str) -> Option<&'a str> {
    let is_extra = |name: &&str| !name.contains(':') && usual.split_ascii_whitespace().all(|it| it != *name);
    let mut extras = class.split_ascii_whitespace().take(24).filter(is_extra);
    let is_place =
        |name| parts(name).iter().any(|part| PLACES.iter().any(|it| it.eq_ignore_ascii_case(part)));
    if extras.clone().any(is_place) { None } else { extras.next() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_state_is_told_from_a_purpose() {
        for (class, state) in [
            ("btn on", "on"),
            ("tab-active", "active"),
            ("row row-done", "done"),
            ("row--unread", "unread"),
            ("Tab_isSelected__x3f9", "selected"),
            ("col sort-desc", "desc"),
        ] {
            assert_eq!(states_in(class).next(), Some(state), "{class}");
        }
        for class in [
            "clear-completed",
            "sign-on",
            "not-active",
            "inactive",
            "hover:active",
            "active-list",
            "item item-desc",
        ] {
            assert_eq!(states_in(class).next(), None, "{class}");
        }
    }

    #[test]
    fn a_place_is_no_state() {
        assert_eq!(extra_class("chip bg-blue", "chip bg-grey"), Some("bg-blue"));
        assert_eq!(extra_class("chip wide chip-last", "chip"), None);
    }

    proptest::proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_class_is_read(class in "(on|Active|is|é|[-_ :A-Z0-9]){0,12}") {
            states_in(&class).count();
            extra_class(&class, "on");
        }
    }
}
