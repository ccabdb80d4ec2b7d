//! Fields that turn what is entered into chips, and empty themselves.

use lendtab_protocol::text::{quote, shorten};
use lendtab_protocol::{Error, Reason};

use crate::view::{Facts, NodeId, Page, comparable};

/// How far out from a field its chips may be.
const LEVELS: usize = 4;
const SEPARATORS: [char; 3] = [',', ';', '\n'];
const MAX_ITEMS: usize = 500;

/// What became of the items of a value.
#[derive(Debug, Default, PartialEq)]
pub struct Chips {
    /// As the page writes them.
    pub made: Vec<String>,
    /// The last item is still in the field.
    pub is_unfinished: bool,
    pub missing: Vec<String>,
}

/// A piece of text near a field.
#[derive(Debug, Clone)]
pub struct Caption {
    pub text: String,
    /// The tags and the class by which chips of one field look alike.
    shape: String,
    /// It is in the field's own box.
    is_inside: bool,
    /// It comes before the field, with a button or an icon of its own.
    is_removable: bool,
}

/// What a person sees round a field, apart from labels, messages and suggestions.
pub fn captions_near(page: &Page, field: NodeId) -> Vec<Caption> {
    let is_whole = |&id: &NodeId| matches!(page.tag(id), "body" | "form" | "main" | "dialog");
    let mut boxes: Vec<_> = page.ancestors(field).take(LEVELS).collect();
    boxes.truncate(boxes.iter().position(is_whole).map_or(LEVELS, |at| at + 1));
    let Some(&area) = boxes.last() else { return Vec::new() };
    let holds_other_field = |outer| {
        page.subtree(outer).any(|id| !page.contains(id, field) && page.is_text_field(id) && page.is_seen(id))
    };
    let own_box = boxes.iter().take(3).take_while(|&it| !is_whole(it) && !holds_other_field(*it)).last();
    let is_aside = |id: NodeId| {
        let is_suggestion = page.role(id) == "option" && !page.selected(id);
        is_suggestion || page.tag(id) == "label" || matches!(page.role(id), "alert" | "tooltip" | "heading")
    };
    let caption = |id: NodeId| {
        let own: Vec<_> = page.ancestors(id).take_while(|&outer| !page.contains(outer, field)).collect();
        let class = page.attribute(*own.first()?, "class").unwrap_or_default().split(' ').next()?;
        let text = page.string(id).trim().trim_end_matches(['×', '✕', '✖', '⨯']).trim();
        (!text.is_empty() && !own.iter().any(|&it| is_aside(it))).then(|| Caption {
            text: text.into(),
            shape: own.iter().map(|&it| page.tag(it)).chain([class]).collect::<Vec<_>>().join(" "),
            is_removable: id < field && own.iter().take(3).any(|&it| has_remover(page, it, id)),
            is_inside: own_box.is_some_and(|&it| page.contains(it, id)),
        })
    };
    let is_shown = |&id: &NodeId| stands_alone(page, id) && !page.contains(field, id);
    page.subtree(area).filter(is_shown).filter_map(caption).collect()
}

/// Whether it is text that a person sees, and no part of a sentence such as a complaint.
fn stands_alone(page: &Page, id: NodeId) -> bool {
    let is_prose =
        |it: NodeId| it != id && page.is_text(it) && page.string(it).chars().any(char::is_alphanumeric);
    let is_in_line = |&it: &NodeId| !page.has(it, Facts::BLOCK | Facts::INLINE_BOX);
    let holders = || page.ancestors(id).take(1 + page.ancestors(id).take(2).take_while(is_in_line).count());
    page.is_text(id) && page.is_seen(id) && !holders().any(|it| page.children(it).take(20).any(is_prose))
}

/// Whether a value has become an entry of its own somewhere on the page, as in a list of tasks.
pub fn is_new_entry(before: &Page, after: &Page, value: &str) -> bool {
    let wanted = comparable(value);
    let count = |page: &Page| {
        let is_it = |&id: &NodeId| {
            page.is_text(id) && comparable(page.string(id)) == wanted && stands_alone(page, id)
        };
        let is_message =
            |id| page.ancestors(id).any(|it| matches!(page.role(it), "alert" | "tooltip" | "option"));
        page.subtree(NodeId::ROOT).filter(is_it).filter(|&id| !is_message(id)).count()
    };
    !wanted.is_empty() && count(after) > count(before)
}

fn has_remover(page: &Page, chip: NodeId, text: NodeId) -> bool {
    let is_remover =
        |id| !page.contains(id, text) && (page.is_control(id) || (id > text && page.tag(id) == "svg"));
    let words = |text: &str| text.chars().filter(|c| c.is_alphanumeric()).count();
    words(&page.seen_text(chip)) == words(page.string(text)) && page.subtree(chip).any(is_remover)
}

/// Whether a label is drawn in the field's own box, as a chip or as its choice.
pub fn is_in_box(page: &Page, field: NodeId, label: &str) -> bool {
    captions_near(page, field).iter().any(|it| it.is_inside && comparable(&it.text) == comparable(label))
}

/// Whether it is there as a chip that can be removed.
pub fn has_chip(page: &Page, field: NodeId, label: &str) -> bool {
    let is_it = |it: &Caption| it.is_inside && it.is_removable && comparable(&it.text) == comparable(label);
    captions_near(page, field).iter().any(is_it)
}

/// None unless some of `value` has left the field, which holds `held`, and shows as a chip.
pub fn judge(before: &[Caption], after: &[Caption], value: &str, held: &str) -> Option<Chips> {
    let by_separator = judge_items(before, after, value.split(SEPARATORS), held);
    let by_word = || judge_items(before, after, value.split([',', ';', '\n', ' ']), held);
    match by_separator {
        Some(chips) if chips.missing.is_empty() => Some(chips),
        chips => by_word().filter(|it| it.missing.is_empty()).or(chips),
    }
}

fn judge_items<'a>(
    before: &[Caption],
    after: &[Caption],
    items: impl Iterator<Item = &'a str>,
    held: &str,
) -> Option<Chips> {
    let mut items: Vec<_> = items.map(str::trim).filter(|it| !it.is_empty()).collect();
    let held = comparable(held.trim_matches(|c: char| c.is_whitespace() || SEPARATORS.contains(&c)));
    let is_unfinished = items.pop_if(|last| comparable(last) == held).is_some();
    if items.len() > MAX_ITEMS {
        return None;
    }
    let key = |text: &str| comparable(text.trim_start_matches('#'));
    let [old_keys, keys] = [before, after].map(|all| all.iter().map(|it| key(&it.text)).collect::<Vec<_>>());
    let count = |keys: &[String], wanted: &String| keys.iter().filter(|&it| it == wanted).count();
    let reading_as = |item: &str| {
        let wanted = key(item);
        let is_new = count(&keys, &wanted) > count(&old_keys, &wanted);
        after.iter().zip(&keys).filter(move |(_, it)| **it == wanted).map(move |(it, _)| (it, is_new))
    };
    let shapes: Vec<_> =
        items.iter().flat_map(|it| reading_as(it)).filter(|it| it.1).map(|it| &it.0.shape).collect();
    let mut chips = Chips { is_unfinished, ..Default::default() };
    for item in items {
        // A field does not add a chip that it has already.
        let is_chip =
            |it: &Caption| if shapes.is_empty() { it.is_inside } else { shapes.contains(&&it.shape) };
        match reading_as(item).find(|(it, _)| is_chip(it)) {
            Some((chip, _)) if chips.made.contains(&chip.text) => {}
            Some((chip, _)) => chips.made.push(chip.text.clone()),
            None => chips.missing.push(item.into()),
        }
    }
    let is_accounted_for = is_unfinished || held.is_empty() || !chips.missing.is_empty();
    (!chips.made.is_empty() && is_accounted_for).then_some(chips)
}

impl Chips {
    /// The error for items that were lost.
    pub fn shortfall(&self, description: &str) -> Option<Error> {
        let list = |items: &[String]| {
            shorten(&items.iter().map(|it| quote(&shorten(it, 60))).collect::<Vec<_>>().join(", "), 400)
        };
        let message = format!(
            "{description} shows chips for {}, but none for {}",
            list(&self.made),
            list(&self.missing)
        );
        let hint = "Those chips stay, so do not enter them again. It may refuse the rest, or fold them away.";
        (!self.missing.is_empty()).then(|| Error::new(Reason::FillValueMismatch, message).with_hint(hint))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Text in brackets is a chip, and any other lies further off.
    fn judged(before: &[&str], after: &[&str], value: &str, held: &str) -> Option<String> {
        let caption = |text: &&str| Caption {
            text: text.trim_matches(['[', ']']).into(),
            shape: text.starts_with('[').to_string(),
            is_inside: text.starts_with('['),
            is_removable: false,
        };
        let [before, after] = [before, after].map(|all| all.iter().map(caption).collect::<Vec<_>>());
        let Chips { made, is_unfinished, missing } = judge(&before, &after, value, held)?;
        Some(format!("{}|{is_unfinished}|{}", made.join("+"), missing.join("+")))
    }

    #[test]
    fn each_item_is_a_chip_or_in_the_field_or_missing() {
        assert_eq!(judged(&[], &["[Ash]", "[red oak]"], "ash, red oak,", "").unwrap(), "Ash+red oak|false|");
        assert_eq!(judged(&[], &["[a]"], "a,b", "b").unwrap(), "a|true|");
        assert_eq!(judged(&[], &["[a]", "[b]"], "a b ", "").unwrap(), "a+b|false|");
        assert_eq!(judged(&["[a]"], &["[a]"], "a,", "").unwrap(), "a|false|");
        assert_eq!(judged(&["b"], &["b", "[a]"], "a,b,", "").unwrap(), "a|false|b");
    }

    #[test]
    fn text_that_was_there_or_a_complaint_is_no_chip() {
        assert_eq!(judged(&["a"], &["a"], "a,", ""), None);
        assert_eq!(judged(&[], &["a is not allowed"], "a,", ""), None);
        assert_eq!(judged(&[], &["[a]"], "a", "old"), None);
    }
}
