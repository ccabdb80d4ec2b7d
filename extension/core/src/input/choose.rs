//! Finding options by value or label.

use lendtab_protocol::text::{quote, shorten};
use lendtab_protocol::{Error, Reason, RefId, Result};

use super::control::Choice;
use crate::view::{NodeId, Page, plain};

const LISTED: usize = 25;

/// The option that `wanted` names: by value, else by label, else by label as it reads.
pub fn find(options: &[Choice], wanted: &str) -> Result<usize> {
    let loose = |text: &str| plain(text).to_lowercase();
    let first = |matches: &dyn Fn(&Choice) -> bool| {
        options
            .iter()
            .enumerate()
            .filter(|(_, option)| matches(option))
            .min_by_key(|(_, option)| option.disabled)
    };
    let found = first(&|option| option.value == wanted)
        .or_else(|| first(&|option| option.label == wanted))
        .or_else(|| first(&|option| loose(&option.label) == loose(wanted)));
    match found {
        Some((_, Choice { disabled: true, label, .. })) => {
            Err(Error::new(Reason::ElementDisabled, format!("option {} is disabled", quote(label)))
                .with_hint("Choose another."))
        }
        Some((index, _)) => Ok(index),
        None => Err(not_found(options, wanted)),
    }
}

fn not_found(options: &[Choice], wanted: &str) -> Error {
    let wanted = quote(&shorten(wanted, 80));
    if options.is_empty() {
        return Error::new(Reason::OptionNotFound, format!("no option is {wanted}; there are: none"))
            .with_hint("Its choices may not be marked as options. Run `bsk observe` and click one.");
    }
    let describe = |option: &Choice| match quote(&shorten(&option.label, 60)) {
        label if option.value == option.label => label,
        label => format!("{label}={}", quote(&shorten(&option.value, 60))),
    };
    let mut listed: Vec<_> = options.iter().take(LISTED).map(describe).collect();
    listed.extend((options.len() > LISTED).then(|| format!("and {} more", options.len() - LISTED)));
    Error::new(Reason::OptionNotFound, format!("no option is {wanted}; there are: {}", listed.join(", ")))
}

pub fn visible_options(page: &Page) -> impl Iterator<Item = NodeId> {
    page.nodes()
        .filter(|&node| matches!(page.role(node), "option" | "menuitemradio") && page.is_visible(node))
}

/// The options inside the owner or the list that it names; failing that, all that were not there before.
pub fn options_of(page: &Page, owner: RefId, unrelated: &[RefId]) -> Vec<(NodeId, Choice)> {
    let owner = page.node_of(owner);
    let list =
        owner.and_then(|owner| page.attribute(owner, "aria-controls").or(page.attribute(owner, "aria-owns")));
    let belongs = |&option: &NodeId| {
        let mut around = std::iter::successors(Some(option), |&node| page.parent(node));
        around.any(|node| Some(node) == owner || (list.is_some() && page.attribute(node, "id") == list))
    };
    let mut nodes: Vec<_> = visible_options(page).filter(belongs).collect();
    if nodes.is_empty() {
        nodes = visible_options(page)
            .filter(|&node| page.ref_of(node).is_none_or(|id| !unrelated.contains(&id)))
            .collect();
    }
    let choice = |node| {
        let label = page.name(node);
        let value = page
            .attribute(node, "data-value")
            .or(page.attribute(node, "value"))
            .map_or(label.clone(), String::from);
        let disabled = page.attribute(node, "aria-disabled") == Some("true");
        (node, Choice { value, label, selected: page.selected(node), disabled })
    };
    nodes.into_iter().map(choice).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_wins_over_a_label() {
        let option = |value: &str, label: &str| Choice {
            value: value.into(),
            label: label.into(),
            ..Default::default()
        };
        let options =
            [option("1", "2"), option("2", "Red  kale"), Choice { disabled: true, ..option("3", "Gone") }];
        assert_eq!(find(&options, "2"), Ok(1));
        assert_eq!(find(&options, "red kale"), Ok(1));
        assert_eq!(find(&options, "Gone").unwrap_err().reason, Reason::ElementDisabled);
        assert!(find(&[], "red").unwrap_err().hint().contains("click one"));
        assert!(find(&options, "red").unwrap_err().message.contains(r#""Red  kale"="2""#));
    }
}
