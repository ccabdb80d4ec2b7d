//! The `[ctx: …]` that tells controls with the same label apart.

use foldhash::{HashMap, HashMapExt, HashSet};

use crate::view::text::tidy::excerpt;
use crate::view::tree::label::Label;
use crate::view::tree::page::{NodeId, Page};
use crate::view::tree::role::{Role, Traits};

const MAX_CONTEXT_CHARS: usize = 32;
/// How far to look, in nodes and in levels, which keeps the cost per control constant.
const MAX_NODES: usize = 120;
const MAX_LEVELS: usize = 12;

impl Page {
    pub(crate) fn add_contexts(&self, labels: &mut [(NodeId, Label)]) {
        let mut groups: HashMap<_, Vec<usize>> = HashMap::with_capacity(labels.len());
        for (index, (id, label)) in labels.iter().enumerate().filter(|(_, it)| !self.is_editable_block(it.0))
        {
            groups
                .entry((label.role, &label.name, &label.hint, self.outside_host(*id)))
                .or_default()
                .push(index);
        }
        // Links to one place are interchangeable, unless the place is only a stand-in for a script.
        let destination = |index: usize| {
            let target = self.link_target(labels[index].0);
            target.filter(|target| !target.ends_with('#') && !target.starts_with("javascript:"))
        };
        let differ = |group: &Vec<usize>| {
            let first = destination(group[0]);
            group.len() > 1
                && self.role_of(labels[group[0]].0) != Role::Row
                && (first.is_none() || group.iter().any(|&index| destination(index) != first))
        };
        // Of several links to one place and a stray to another, only the stray needs explaining.
        let without_majority = |mut group: Vec<usize>| {
            let common = destination(group[0]).filter(|&first| {
                group.iter().filter(|&&index| destination(index) == Some(first)).count() * 2 > group.len()
            });
            group.retain(|&index| common.is_none() || destination(index) != common);
            group
        };
        let groups: Vec<_> = groups.into_values().filter(differ).map(without_majority).collect();
        let grouped: HashSet<_> = groups.iter().flatten().copied().collect();
        let vague = (0..labels.len()).filter(|index| !grouped.contains(index));
        let vague: Vec<_> =
            vague.filter_map(|index| Some((index, self.item_of_vague(&labels[index])?))).collect();
        if groups.is_empty() && vague.is_empty() {
            return;
        }
        let mut is_twin = vec![false; self.tree.len()];
        groups.iter().flatten().for_each(|&index| is_twin[labels[index].0.index()] = true);
        let headings = self.nodes().filter(|&id| self.role_of(id) == Role::Heading && self.is_visible(id));
        let surroundings = Surroundings { page: self, is_twin, headings: headings.collect() };

        for (index, item) in vague {
            let (id, label) = &mut labels[index];
            let nodes = self.subtree(item).filter(|&inner| !self.contains(*id, inner));
            let found =
                surroundings.first_text(nodes).filter(|it| !label.hint.starts_with(it.trim_end_matches('…')));
            label.context = found.unwrap_or_default();
        }
        for group in groups {
            let twins: Vec<_> = group.iter().map(|&index| labels[index].0).collect();
            let near: Vec<_> = (0..twins.len()).map(|at| surroundings.near(&twins, at)).collect();
            let near_uses = tally(&near);
            let widened = |(&twin, near): (&NodeId, &String)| {
                let wide = if near_uses[near] > 1 { surroundings.wide(twin) } else { String::new() };
                let parts = [&wide, near].into_iter().filter(|part| !part.is_empty());
                parts.take(if wide == *near { 1 } else { 2 }).cloned().collect::<Vec<_>>().join(" > ")
            };
            let wide: Vec<_> = twins.iter().zip(&near).map(widened).collect();
            let wide_uses = tally(&wide);
            for ((&index, near), wide) in group.iter().zip(&near).zip(&wide) {
                // Long lists of links are common, and a context that still fits several is not worth its length.
                if wide_uses[wide] > 1 && self.role_of(labels[index].0) == Role::Link {
                    continue;
                }
                labels[index].1.context = if wide_uses[wide] < near_uses[near] { wide } else { near }.clone();
            }
        }
    }

    /// The row or item of a control that has no words for a name. It may be the only one of its kind, as when
    /// it shows only under the pointer, or each has an id of its own.
    fn item_of_vague(&self, (id, label): &(NodeId, Label)) -> Option<NodeId> {
        if !matches!(label.role, "button" | "clickable" | "checkbox") || label.name.chars().nth(1).is_some() {
            return None;
        }
        let is_small =
            |&outer: &NodeId| self.subtree(outer).len() <= MAX_NODES || self.role_of(outer) == Role::Row;
        let is_item = |&outer: &NodeId| {
            let siblings = || self.parent(outer).into_iter().flat_map(|list| self.children(list).take(8));
            let is_like = |other| {
                other != outer
                    && self.first_class(other) == self.first_class(outer)
                    && self.lead_of(other) == self.lead_of(outer)
            };
            matches!(self.role_of(outer), Role::Row | Role::ListItem)
                || (self.role_of(outer) == Role::Generic
                    && self.first_class(outer).is_some()
                    && !self.is_control(outer)
                    && self.text(outer).len() > self.text(*id).len()
                    && siblings().any(is_like))
        };
        let is_symbol = !label.name.contains(|c: char| c.is_alphanumeric() && !matches!(c, 'x' | 'X'));
        is_symbol.then(|| self.ancestors(*id).take(4).take_while(is_small).find(is_item))?
    }
}

fn tally(texts: &[String]) -> HashMap<&String, usize> {
    let mut uses = HashMap::new();
    texts.iter().for_each(|text| *uses.entry(text).or_default() += 1);
    uses
}

struct Surroundings<'a> {
    page: &'a Page,
    is_twin: Vec<bool>,
    headings: Vec<NodeId>,
}

impl Surroundings<'_> {
    /// What the row, card or section that holds only this one of the twins is about.
    fn near(&self, twins: &[NodeId], at: usize) -> String {
        let (page, twin) = (self.page, twins[at]);
        let neighbours = [at.checked_sub(1), Some(at + 1)].map(|at| twins.get(at?));
        let is_own =
            |&outer: &NodeId| !neighbours.iter().flatten().any(|&&other| page.contains(outer, other));
        let is_small =
            |&outer: &NodeId| page.subtree(outer).len() <= 2 * MAX_NODES || page.role_of(outer) == Role::Row;
        let mut widest = None;
        for outer in page.ancestors(twin).take(MAX_LEVELS).take_while(is_own).take_while(is_small) {
            widest = Some(outer);
            let role = page.role_of(outer);
            let is_item = matches!(role, Role::Row | Role::ListItem | Role::Article | Role::Heading);
            let found = self.title_of(outer).or_else(|| is_item.then(|| self.summary(outer, twin))?);
            if let Some(found) = found {
                return found;
            }
        }
        let before = || {
            let start = neighbours[0].map_or(0, |&previous| page.node(previous).end);
            self.first_text((start..twin.0).rev().map(NodeId))
        };
        widest.and_then(|widest| self.summary(widest, twin)).or_else(before).unwrap_or_default()
    }

    /// The named group or the heading that it stands under.
    fn wide(&self, twin: NodeId) -> String {
        let named = self.page.ancestors(twin).take(MAX_LEVELS).find_map(|outer| self.title_of(outer));
        let heading = || Some(excerpt(self.page.text(self.heading_before(twin)?), MAX_CONTEXT_CHARS));
        named.or_else(heading).unwrap_or_default()
    }

    fn title_of(&self, id: NodeId) -> Option<String> {
        let is_group = self.page.role_of(id).is(Traits::GROUP | Traits::GROUP_IF_NAMED);
        is_group.then(|| excerpt(&self.page.name(id), MAX_CONTEXT_CHARS)).filter(|name| !name.is_empty())
    }

    fn heading_before(&self, id: NodeId) -> Option<NodeId> {
        self.headings[..self.headings.partition_point(|&heading| heading < id)].last().copied()
    }

    fn summary(&self, item: NodeId, twin: NodeId) -> Option<String> {
        let page = self.page;
        let after = self.headings.get(self.headings.partition_point(|&heading| heading < twin)).copied();
        let headings = [self.heading_before(twin), after].into_iter().flatten();
        let mut sources = headings.filter(|&heading| page.contains(item, heading)).chain([item]);
        sources.find_map(|source| self.first_text(page.subtree(source)))
    }

    /// The first words among these nodes that are not a twin's own. Mere numbers are a last resort.
    fn first_text(&self, nodes: impl Iterator<Item = NodeId>) -> Option<String> {
        let page = self.page;
        let mut number = None;
        for id in nodes.take(MAX_NODES).filter(|&id| page.is_text(id)) {
            let text = page.text(id);
            if !text.contains(char::is_alphanumeric)
                || page.ancestors(id).take(4).any(|up| self.is_twin[up.index()])
            {
                continue;
            }
            // Markup inside a phrase should not cut it short.
            let phrase = page.parent(id).filter(|&parent| !page.node(parent).holds_control);
            let text = phrase
                .map(|phrase| page.text(phrase))
                .filter(|whole| whole.starts_with(text))
                .unwrap_or(text);
            let text = excerpt(text, MAX_CONTEXT_CHARS);
            if text.contains(char::is_alphabetic) {
                return Some(text);
            }
            number.get_or_insert(text);
        }
        number
    }
}
