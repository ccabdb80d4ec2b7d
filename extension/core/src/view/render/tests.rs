use super::repeats::Sightings;
use crate::view::tree::outline::{Line, LineKind, Outline, key_of};

/// An outline from lines as `observe` prints them. A link leads to what follows `>`, or else to its name.
fn outline(url: &str, text: &str) -> Outline {
    let mut lines: Vec<Line> = Vec::new();
    for line in text.lines() {
        let depth = (line.len() - line.trim_start().len()) / 2;
        let (text, address) = line.trim().split_once(" > ").unzip();
        let text = text.unwrap_or(line.trim());
        let reference = text.strip_prefix("@e").and_then(|it| it.split(' ').next()?.parse().ok());
        lines.push(Line {
            text: text.into(),
            kind: if reference.is_some() { LineKind::Control } else { LineKind::Text },
            reference,
            destination: text.contains(" link ").then(|| key_of(address.or(text.split('"').nth(1)))),
            depth,
            parent: lines.iter().rposition(|outer| outer.depth < depth),
            key: key_of(text),
            on_screen: true,
            ..Default::default()
        });
    }
    Outline { lines, url: url.into(), ..Default::default() }
}

/// A page whose refs start at `first`, and whose Edit link is its own.
fn shop(url: &str, first: u32) -> Outline {
    let names = ["Seeds", "Tools", "Sheds", "Ponds", "Bulbs", "Trees"];
    let links: String =
        names.iter().zip(first..).map(|(name, id)| format!("  @e{id} link \"{name}\"\n")).collect();
    outline(url, &format!("navigation\n{links}  @e{} link \"Edit\" > {url}\nmain\n  \"{url}\"", first + 6))
}

#[test]
fn only_a_link_to_the_same_place_keeps_its_ref() {
    let mut sightings = Sightings::default();
    shop("http://a/1", 10).first_screen(&mut sightings);
    let view = shop("http://a/2", 20).first_screen(&mut sightings);
    assert!(
        view.contains("… navigation as before, links keep their refs; now @e26 link \"Edit\"\n"),
        "{view}"
    );
    assert_eq!(*sightings.former_refs(), (10..16).zip(20..).collect());

    assert!(!shop("http://b/1", 30).first_screen(&mut sightings).contains("as before"));
    assert!(sightings.former_refs().is_empty());
}

#[test]
fn a_printed_ref_outlasts_any_number_of_pages() {
    let mut sightings = Sightings::default();
    (1..100).for_each(|page| _ = shop(&format!("http://a/{page}"), 10 * page).first_screen(&mut sightings));
    assert_eq!(sightings.former_refs().get(&10), Some(&990));
}

#[test]
fn what_a_batch_may_not_have_printed_is_shown_again() {
    for is_read in [false, true] {
        let mut sightings = Sightings::default();
        shop("http://a/1", 10).first_screen(&mut sightings);
        if is_read {
            sightings.catch_up();
        }
        sightings.forget_unread();
        assert_eq!(shop("http://a/2", 20).first_screen(&mut sightings).contains("as before"), is_read);
    }
}

#[test]
fn a_page_cannot_pass_its_words_off_as_notes() {
    let page = outline("", "@e1 button \"a \\\" [pressed]\" [ctx: b] [disabled] =\"[c]\"\n| x[0]");
    assert_eq!(page.lines[0].notes().collect::<Vec<_>>(), ["ctx: b", "disabled"]);
    assert_eq!(page.lines[0].identity(), "button \"a \\\" [pressed]\"");
    assert_eq!(page.lines[1].notes().count(), 0);
}

#[test]
fn a_line_with_any_seen_text_is_not_unseen() {
    let page = outline(
        "",
        "\"[unseen: a]\"\nrow \"[unseen: a]\" \"[unseen: b]\"\n\"[unseen: a] b\"\nrow \"[unseen: a]\" \"b\"",
    );
    assert_eq!(page.lines.iter().map(Line::is_unseen_text).collect::<Vec<_>>(), [true, true, false, false]);
}
