//! Finding options by value or label.

use std::collections::BTreeSet;

use lendtab_protocol::commands::SelectOptions;
use lendtab_protocol::text::{quote, shorten};
use lendtab_protocol::trace::Selection;
use lendtab_protocol::{Error, Reason, Result};
use serde_json::json;

use super::control::Choice;
use crate::view::{NodeId, Page, plain};
use crate::widgets::lists;

const LISTED: usize = 25;

/// How an option is asked for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Wanted<'a> {
    /// Its label, or `GROUP > LABEL`.
    Label(&'a str),
    /// Its value, or failing that its label.
    Value(&'a str),
    /// Its label, with the value that it once had to tell it from twins. Values are often ids, which do not last.
    Known { label: &'a str, value: &'a str },
}

impl<'a> Wanted<'a> {
    pub fn all_of(request: &'a SelectOptions) -> Vec<Self> {
        let recorded = request.recorded.iter().map(|Selection { value, label }| match label {
            Some(label) => Self::Known { label, value },
            None => Self::Value(value),
        });
        let labels = request.options.iter().map(|label| Self::Label(label));
        labels.chain(request.values.iter().map(|value| Self::Value(value))).chain(recorded).collect()
    }

    pub fn text(self) -> &'a str {
        let (Self::Label(text) | Self::Value(text) | Self::Known { label: text, .. }) = self;
        text
    }
}

/// The index of the one option that `wanted` names.
pub fn find(options: &[Choice], wanted: Wanted) -> Result<usize> {
    let (text, loose) = (wanted.text(), |text: &str| plain(text).to_lowercase());
    let tests: [&dyn Fn(&Choice) -> bool; 4] = [
        &|option| match wanted {
            Wanted::Label(_) => false,
            Wanted::Value(value) => option.value == value,
            Wanted::Known { label, value } => option.label == label && option.value == value,
        },
        &|option| option.label == text,
        &|option| loose(&option.label) == loose(text),
        &|option| !option.group.is_empty() && loose(&full_label(option)) == loose(text),
    ];
    let passing =
        |test: &&dyn Fn(&Choice) -> bool| (0..options.len()).filter(|&at| test(&options[at])).collect();
    let found: Vec<usize> = tests.iter().map(passing).find(|it: &Vec<_>| !it.is_empty()).unwrap_or_default();
    let usable: Vec<_> = found.iter().copied().filter(|&at| !options[at].disabled).collect();
    // One option may be listed twice, as among the popular ones. Without values, only the group tells.
    let is_same = |one: &Choice, other: &Choice| {
        one.value == other.value && (one.value != one.label || one.group == other.group)
    };
    match (usable.first(), found.first()) {
        (Some(&first), _) if usable.iter().all(|&at| is_same(&options[first], &options[at])) => Ok(first),
        (Some(_), _) => Err(ambiguous(&usable.iter().map(|&at| &options[at]).collect::<Vec<_>>(), text)),
        (None, Some(&at)) => Err(Error::new(
            Reason::ElementDisabled,
            format!("option {} is disabled", quote(&options[at].label)),
        )
        .with_hint("Choose another.")),
        (None, None) => Err(not_found(options, text)),
    }
}

/// A warning if the option was `chosen` by a value that a person would take for another one.
pub fn mix_up(options: &[Choice], wanted: Wanted, chosen: &Choice) -> Option<String> {
    let Wanted::Value(value) = wanted else { return None };
    let reads_so = |option: &Choice| plain(&option.label) == plain(value);
    let (label, value) = (quote(&shorten(&chosen.label, 60)), quote(&shorten(value, 60)));
    (chosen.value == wanted.text() && !reads_so(chosen) && options.iter().any(reads_so)).then(|| {
        format!("--value {value} chose the option labelled {label}. For the one labelled {value}, pass --option {value}.")
    })
}

/// Whether a select holds what was chosen from `offered`. The page may have renumbered or reworded its options,
/// so an option that it did not offer before need only have the same label or the same value.
pub fn is_kept(offered: &[Choice], chosen: &[Choice], held: &[Choice]) -> bool {
    let is_same = |one: &Choice, other: &Choice| (&one.value, &one.label) == (&other.value, &other.label);
    let stands_for = |held: &Choice, chosen: &Choice| match offered.iter().any(|it| is_same(it, held)) {
        true => is_same(held, chosen),
        false if offered.iter().any(|it| it.label == held.label) => held.label == chosen.label,
        false => held.value == chosen.value,
    };
    held.len() == chosen.len() && chosen.iter().all(|chosen| held.iter().any(|held| stands_for(held, chosen)))
}

/// Its label, after that of its group.
pub fn full_label(option: &Choice) -> String {
    if option.group.is_empty() {
        option.label.clone()
    } else {
        format!("{} > {}", option.group, option.label)
    }
}

/// Whether a select that shows this option is asking for a choice, as a menu of actions does after each one.
pub fn is_prompt(option: &Choice) -> bool {
    let label = option.label.trim();
    option.value.is_empty() || option.disabled || label.starts_with("--") || label.ends_with(['…', ':', '.'])
}

fn listing<'a>(options: impl ExactSizeIterator<Item = &'a Choice>) -> Vec<String> {
    let describe = |option: &Choice| match quote(&shorten(&full_label(option), 80)) {
        label if option.value == option.label => label,
        label => format!("{label}={}", quote(&shorten(&option.value, 60))),
    };
    let more = (options.len() > LISTED).then(|| format!("and {} more", options.len() - LISTED));
    options.take(LISTED).map(describe).chain(more).collect()
}

fn ambiguous(twins: &[&Choice], wanted: &str) -> Error {
    let listed = listing(twins.iter().copied()).join(", ");
    let message = format!("{} options are {}: {listed}", twins.len(), quote(&shorten(wanted, 80)));
    let facts = twins
        .iter()
        .take(LISTED)
        .map(|it| json!({ "group": it.group, "label": it.label, "value": it.value }));
    let error = Error::new(Reason::AmbiguousOption, message).with_data("options", facts.collect::<Vec<_>>());
    let groups: BTreeSet<_> = twins.iter().map(|it| &it.group).filter(|it| !it.is_empty()).collect();
    if groups.len() < twins.len() {
        return error;
    }
    error.with_hint(format!("Name its group too, as in --option {}.", quote(&full_label(twins[0]))))
}

fn not_found(options: &[Choice], wanted: &str) -> Error {
    let wanted = quote(&shorten(wanted, 80));
    if options.is_empty() {
        return Error::new(Reason::OptionNotFound, format!("no option is {wanted}; there are: none"))
            .with_hint("Its choices may not be marked as options. Run `bsk observe` and click one.");
    }
    let listed = listing(options.iter()).join(", ");
    Error::new(Reason::OptionNotFound, format!("no option is {wanted}; there are: {listed}"))
}

pub fn choice_at(page: &Page, option: NodeId) -> Choice {
    let is_marked = lists::is_option(page, option);
    let label = Some(page.seen_text(option).replace('\n', " ")).filter(|it| !is_marked && !it.is_empty());
    let label = label.unwrap_or_else(|| page.name(option));
    let is_ticked = || page.subtree(option).take(12).any(|node| page.checked(node) == Some(true));
    let value = page.attribute(option, "data-value").or(page.attribute(option, "value"));
    let around = std::iter::successors(page.parent(option), |&node| page.parent(node)).take(3);
    let mut around = around.take_while(|&node| !matches!(page.role(node), "listbox" | "combobox" | "menu"));
    let group = around.find(|&node| page.role(node) == "group");
    Choice {
        value: value.map_or(label.clone(), String::from),
        label,
        group: group.map(|group| page.name(group)).unwrap_or_default(),
        selected: page.selected(option) || is_ticked(),
        disabled: page.attribute(option, "aria-disabled") == Some("true"),
    }
}

#[cfg(test)]
mod tests {
    use super::Wanted::*;
    use super::*;

    fn option(value: &str, label: &str, group: &str) -> Choice {
        Choice { value: value.into(), label: label.into(), group: group.into(), ..Default::default() }
    }

    #[test]
    fn a_value_wins_over_a_label_with_a_warning() {
        let gone = Choice { disabled: true, ..option("3", "Gone", "") };
        let options = [option("1", "2", ""), option("2", "Red  kale", ""), gone];
        assert_eq!(
            [Value("2"), Label("2"), Value("red kale")].map(|it| find(&options, it)),
            [1, 0, 1].map(Ok)
        );
        assert!(mix_up(&options, Value("2"), &options[1]).is_some_and(|it| it.contains("--option \"2\"")));
        assert_eq!(mix_up(&options, Value("1"), &options[0]), None);
        assert_eq!(find(&options, Label("1")).unwrap_err().reason, Reason::OptionNotFound);
        assert_eq!(find(&options, Value("Gone")).unwrap_err().reason, Reason::ElementDisabled);
        assert!(find(&[], Value("red")).unwrap_err().hint().contains("click one"));
        assert!(find(&options, Value("red")).unwrap_err().message.contains(r#""Red  kale"="2""#));
    }

    #[test]
    fn twins_are_told_apart_by_their_group_or_their_value() {
        let options = [option("or", "Portland", "Oregon"), option("me", "Portland", "Maine")];
        for wanted in [Label("Portland"), Value("Portland"), Known { label: "Portland", value: "7" }] {
            let error = find(&options, wanted).unwrap_err();
            assert!(error.message.ends_with(r#""Oregon > Portland"="or", "Maine > Portland"="me""#));
        }
        for wanted in [Label("maine > portland"), Value("me"), Known { label: "Portland", value: "me" }] {
            assert_eq!(find(&options, wanted), Ok(1));
        }
        assert_eq!(
            find(&[option("fr", "France", "Popular"), option("fr", "France", "All")], Label("France")),
            Ok(0)
        );
        let bare = [option("Other", "Other", "Fruit"), option("Other", "Other", "Roots")];
        assert_eq!(find(&bare, Value("Other")).unwrap_err().reason, Reason::AmbiguousOption);
    }
}
