//! Bringing a page up to date without working it out again, where nothing that was worked out depends on what changed.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use crate::view::capture::messages::{Capture, Facts};
use crate::view::text::unseen::without_invisibles;
use crate::view::tree::page::{NodeId, Page};
use crate::view::tree::reads::{Aspect, STATE_FACTS};

impl Page {
    /// Takes these nodes of the top frame as `capture` has them. None if the page must be worked out again.
    pub(super) fn edited(mut self, capture: &Capture, sources: &BTreeSet<u32>) -> Option<Self> {
        let is_edited = |&id: &NodeId| self.node(id).document == 0 && sources.contains(&self.node(id).source);
        let range = sources.first().zip(sources.last()).map(|(&first, &last)| first..=last)?;
        let ids = self.subtree(NodeId::ROOT).filter(|&id| range.contains(&self.node(id).source));
        let ids: Vec<_> = ids.filter(is_edited).collect();
        // What is still to be worked out would otherwise be shared with the page as it was.
        part_if_empty(&mut self.drawn);
        part_if_empty(&mut self.control_labels);
        part_if_empty(&mut self.split_tables);
        part_if_empty(&mut self.page_text);
        for &id in &ids {
            let source = self.node(id).source;
            let [_, string, facts] = *capture.nodes.as_chunks().0.get(source as usize)?;
            if self.is_text(id) {
                self.edit_text(id, capture.strings.get(string as u32))?;
            } else {
                self.edit_facts(id, Facts::from_bits_truncate(facts as u32))?;
                self.edit_value(id, capture, source)?;
            }
        }
        self.outdate_outline(ids.iter().map(|id| id.0).collect());
        Some(self)
    }

    fn edit_text(&mut self, id: NodeId, text: &str) -> Option<()> {
        let is_read = self.self_and_ancestors(id).any(|outer| self.reads.has(outer, Aspect::Text));
        (!is_read && without_invisibles(text) == text).then_some(())?;
        self.reword(id, text)
    }

    fn edit_facts(&mut self, id: NodeId, facts: Facts) -> Option<()> {
        for (bits, aspect) in [(Facts::FOCUSED, Aspect::Focus), (STATE_FACTS, Aspect::State)] {
            let changed = (self.node(id).facts ^ facts) & bits;
            (changed.is_empty() || !self.reads.has(id, aspect)).then_some(())?;
            self.tree[id.index()].facts.toggle(changed);
        }
        Some(())
    }

    fn edit_value(&mut self, id: NodeId, capture: &Capture, source: u32) -> Option<()> {
        let rows = capture.attributes.as_chunks::<3>().0;
        let rows = &rows[rows.partition_point(|row| row[0] < source)..];
        for (at, &[.., value]) in self.node(id).attributes.clone().zip(rows) {
            let value = without_invisibles(capture.strings.get(value));
            if self.strings.get(self.attributes[at as usize].1) != value {
                (!self.reads.has(id, Aspect::State)).then_some(())?;
                self.attributes[at as usize].1 = self.strings.push(&value);
            }
        }
        Some(())
    }
}

fn part_if_empty<T>(cell: &mut Rc<OnceCell<T>>) {
    if cell.get().is_none() {
        *cell = Rc::default();
    }
}
