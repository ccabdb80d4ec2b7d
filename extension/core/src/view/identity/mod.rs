//! What makes an element the one that an agent saw: its name, and the record that its row shows.

mod counters;
mod hit;
mod rows;
mod successor;
mod surroundings;
#[cfg(test)]
mod tests;
pub(super) mod twins;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::rc::Rc;

use foldhash::{HashMap, HashMapExt};
use lendtab_protocol::RefId;
use lendtab_protocol::text::{quote, shorten};

use self::counters::{marked, steady, unmarked};
use self::rows::{Row, Rows};
use super::text::tidy::excerpt;
use super::tree::page::{NodeId, Page};

const MAX_TEXT_CHARS: usize = 300;
const PRINTED_CHARS: usize = 120;
/// How far into a control to look for a badge.
const BADGE_NODES: usize = 24;

#[derive(Debug, Clone, PartialEq)]
pub struct Identity {
    role: &'static str,
    name: String,
    link: Option<String>,
    row: Option<Rc<Row>>,
    /// How many levels above the element its row is.
    levels: usize,
    pub(crate) is_control: bool,
}

/// The identity of each element of one capture that has a ref.
#[derive(Debug, Clone, Default)]
pub struct Identities(pub(crate) BTreeMap<RefId, Identity>);

#[derive(Clone, Copy)]
enum Reading {
    Exact,
    WithoutCounters,
}

impl Reading {
    fn same(self, one: &str, other: &str) -> bool {
        one == other || (matches!(self, Self::WithoutCounters) && steady(one) == steady(other))
    }
}

impl Identity {
    fn has_name_of(&self, other: &Self, reading: Reading) -> bool {
        self.name == other.name || (self.link == other.link && reading.same(&self.name, &other.name))
    }

    fn has_row_of(&self, other: &Self, reading: Reading) -> bool {
        self.row.as_ref().zip(other.row.as_ref()).is_none_or(|(one, other)| one.goes_on_as(other, reading))
    }

    fn is(&self, other: &Self, reading: Reading) -> bool {
        self.has_name_of(other, reading) && self.has_row_of(other, reading)
    }

    /// Whether nothing at all tells the two apart, though they may be of different captures.
    pub(crate) fn reads_as(&self, other: &Self) -> bool {
        let pieces = |it: &Self| it.row.as_ref().map(|row| row.pieces.clone());
        (self.role, &self.name) == (other.role, &other.name) && pieces(self) == pieces(other)
    }

    /// Whether only its name has changed, and no other control has or had either name.
    pub(crate) fn is_only_renamed(&self, now: &Self, others: &[&Self]) -> bool {
        let shares_a_name = |other: &&Self| other.name == self.name || other.name == now.name;
        self.has_row_of(now, Reading::WithoutCounters) && !others.iter().any(shares_a_name)
    }

    /// Takes the row from `now` if its own is the one in `before`.
    pub(crate) fn follow_row(&mut self, before: &Self, now: &Self) {
        if self.has_row_of(before, Reading::WithoutCounters) {
            (self.row, self.levels) = (now.row.clone(), now.levels);
        }
    }

    /// It and `now` in words, each with its row if that is what differs.
    pub(crate) fn contrast(&self, now: &Self) -> [String; 2] {
        let rows = self.row.as_ref().zip(now.row.as_ref()).filter(|_| !self.has_row_of(now, Reading::Exact));
        let place = |row: &Row, other| format!(" in the row {}", quote(&row.summary_against(other)));
        let [old, new] = rows.map(|(old, new)| [place(old, new), place(new, old)]).unwrap_or_default();
        [format!("{self}{old}"), format!("{now}{new}")]
    }
}

impl fmt::Display for Identity {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(if matches!(self.role, "generic" | "none") { "text" } else { self.role })?;
        match self.name.as_str() {
            "" => Ok(()),
            name => write!(f, " {}", quote(&shorten(&unmarked(name), PRINTED_CHARS))),
        }
    }
}

/// What an action did to a row.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum RowChange {
    /// It shows the same record, with something new in it.
    Edited,
    /// It is known by the same words, but some of the rest came from another row.
    Traded,
    Replaced,
}

impl Identities {
    /// Whether `now`, one of these, is the element that `seen` was.
    pub(crate) fn is_still(&self, seen: &Identity, now: &Identity) -> bool {
        // A number that is all that tells it from another control is no counter.
        let is_rival = |other: &Identity| {
            other.role == now.role
                && other.row.is_some() == now.row.is_some()
                && !other.reads_as(now)
                && other.is(now, Reading::WithoutCounters)
                && !other.is(now, Reading::Exact)
        };
        seen.is(now, Reading::Exact)
            || (seen.is(now, Reading::WithoutCounters) && !self.0.values().any(is_rival))
    }

    /// The rows that differ from those `before` an action on `hit`, by the refs in them.
    pub(crate) fn row_changes(&self, before: &Self, hit: Option<RefId>) -> Vec<(RefId, RowChange)> {
        if std::ptr::eq(self, before) {
            return Vec::new();
        }
        let pairs = self.0.iter().filter_map(|(&reference, now)| {
            let (old, new) = (before.0.get(&reference)?.row.as_ref()?, now.row.as_ref()?);
            (old.pieces != new.pieces).then_some((reference, old, new))
        });
        let pairs: Vec<_> = pairs.collect();
        if pairs.is_empty() {
            return Vec::new();
        }
        let (old_uses, new_uses) = (before.uses(), self.uses());
        let own = hit.and_then(|hit| Some(before.0.get(&hit)?.row.as_ref()?.node));
        let judge = |old: &Row, new: &Row| {
            let has_moved_in =
                |piece: &String| !old.pieces.contains(piece) && old_uses.get(piece) >= new_uses.get(piece);
            let keeps_key = old.key(&old_uses).is_some_and(|key| new.pieces.contains(key));
            match (keeps_key, new.pieces.iter().any(has_moved_in)) {
                (true, false) => RowChange::Edited,
                (true, true) => RowChange::Traded,
                (false, false) if own == Some(old.node) => RowChange::Edited,
                (false, _) => RowChange::Replaced,
            }
        };
        pairs.into_iter().map(|(reference, old, new)| (reference, judge(old, new))).collect()
    }

    /// In how many rows each text is.
    fn uses(&self) -> HashMap<&String, usize> {
        let rows = self.0.values().filter_map(|it| it.row.as_ref());
        let places: BTreeSet<_> =
            rows.flat_map(|row| row.pieces.iter().map(|piece| (piece, row.node))).collect();
        let mut uses = HashMap::new();
        places.into_iter().for_each(|(piece, _)| *uses.entry(piece).or_default() += 1);
        uses
    }
}

impl Page {
    pub(crate) fn identities(&self, nodes: impl Iterator<Item = NodeId>) -> Identities {
        let mut rows = Rows::new(self);
        let shown = nodes.filter(|&id| self.is_control(id) || self.is_visible(id));
        Identities(shown.filter_map(|id| Some((self.ref_of(id)?, self.identity(id, &mut rows)))).collect())
    }

    fn identity(&self, id: NodeId, rows: &mut Rows) -> Identity {
        let (label, is_control) = (self.label(id), self.is_control(id));
        let link = self.link_target(id).filter(|to| !to.ends_with('#') && !to.starts_with("javascript:"));
        let mut name = match label.name.as_str() {
            "" if !is_control && !self.node(id).holds_control => excerpt(self.text(id), MAX_TEXT_CHARS),
            // A placeholder may cycle through examples, and an editor may be named by what it holds.
            name if self.attribute(id, "placeholder") == Some(name) => String::new(),
            name if self.is_text_field(id) && self.text(id) == name => String::new(),
            name => name.into(),
        };
        for inner in self.subtree(id).skip(1).take(BADGE_NODES).filter(|&inner| !self.is_text(inner)) {
            // A link that leads where it did is the same link, whatever number it carries.
            if (self.shows_counter(inner) || (link.is_some() && self.is_bare_number(inner)))
                && let Some(at) = name.rfind(self.text(inner))
            {
                name.replace_range(at..at + self.text(inner).len(), &marked(self.text(inner)));
                break;
            }
        }
        let (row, levels) = rows.of(id, &label).unzip();
        let (role, link, levels) = (label.role, link.map(Into::into), levels.unwrap_or_default());
        Identity { role, name, link, row, levels, is_control }
    }

    /// `now` with what stands where `seen` had its row. A control that has lost its twins has no row of its own.
    pub(crate) fn placed_like(&self, id: NodeId, now: &Identity, seen: &Identity) -> Identity {
        let outer = self.self_and_ancestors(id).nth(seen.levels).filter(|_| seen.row.is_some());
        let row = now.row.clone().or_else(|| Some(Rows::new(self).read(outer?, id)));
        Identity { row, ..now.clone() }
    }
}
