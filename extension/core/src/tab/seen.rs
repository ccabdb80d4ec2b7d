//! What each ref stood for when the agent was last shown it.

use std::collections::BTreeMap;
use std::rc::Rc;

use lendtab_protocol::{Error, Reason, RefId, Result};

use crate::view::identity::{Identities, Identity, RowChange};
use crate::view::{NodeId, Page};

const MAX_REFS: usize = 20_000;

#[derive(Default)]
pub struct Seen {
    /// Of the last capture, whether or not anything of it was shown.
    latest: Rc<Identities>,
    shown: BTreeMap<RefId, Identity>,
    /// What was shown before results that the agent has yet to read, as those of a batch that is still running.
    read: BTreeMap<RefId, Identity>,
    /// The target of the action that is under way.
    target: Option<RefId>,
}

impl Seen {
    pub fn latest(&self) -> Rc<Identities> {
        self.latest.clone()
    }

    pub fn target(&self) -> Option<RefId> {
        self.target
    }

    pub fn note(&mut self, page: &Page) {
        self.latest = Rc::default();
        self.add(page, page.nodes().filter(|&id| page.ref_of(id).is_some()).take(MAX_REFS));
    }

    /// Adds elements of the last capture. Until a ref is shown, it stands for what it was given to.
    pub fn add(&mut self, page: &Page, nodes: impl Iterator<Item = NodeId>) {
        let mut identities = page.identities(nodes);
        for (&reference, identity) in &identities.0 {
            self.shown.entry(reference).or_insert_with(|| identity.clone());
        }
        while self.shown.len() > MAX_REFS {
            self.shown.pop_first();
        }
        Rc::make_mut(&mut self.latest).0.append(&mut identities.0);
    }

    pub fn is_control(&self, reference: RefId) -> Option<bool> {
        self.latest.0.get(&reference).map(|it| it.is_control)
    }

    /// A result has printed the ref as it is in the last capture.
    pub fn show(&mut self, reference: RefId) {
        let Some(now) = self.latest.0.get(&reference) else { return };
        if self.shown.get(&reference) == Some(now) {
            return;
        }
        if let Some(old) = self.shown.insert(reference, now.clone()).filter(|old| !old.reads_as(now)) {
            self.read.entry(reference).or_insert(old);
        }
    }

    /// The agent has picked out the element as it is now, whatever it knew before.
    pub fn choose(&mut self, reference: RefId) {
        self.show(reference);
        self.trust(reference);
        self.target = Some(reference);
    }

    /// Whoever acts on a ref twice in a batch expects the first step to change it.
    pub fn trust(&mut self, reference: RefId) {
        self.read.remove(&reference);
    }

    /// The agent has read every result so far.
    pub fn catch_up(&mut self) {
        self.read.clear();
        self.target = None;
    }

    /// An action's result prints what changed in a row, though not the row's controls again. They stay good
    /// unless it now shows another record.
    pub fn follow_action(&mut self, before: &Identities, hit: Option<RefId>) {
        self.target = None;
        for (reference, change) in self.latest.row_changes(before, hit) {
            let (old, now) = (&before.0[&reference], &self.latest.0[&reference]);
            let Some(shown) = self.shown.get_mut(&reference) else { continue };
            match change {
                RowChange::Replaced => continue,
                RowChange::Traded => _ = self.read.entry(reference).or_insert_with(|| shown.clone()),
                RowChange::Edited => {
                    self.read.get_mut(&reference).into_iter().for_each(|it| it.follow_row(old, now))
                }
            }
            shown.follow_row(old, now);
        }
    }

    /// Refuses a ref that no longer stands for what the agent saw. `page` is the last capture.
    pub fn check(&self, page: &Page, reference: RefId) -> Result<()> {
        let Some((node, now)) = page.node_of(reference).zip(self.latest.0.get(&reference)) else {
            return Ok(());
        };
        let change_from = |seen: &Identity| {
            Some(page.placed_like(node, now, seen)).filter(|now| !self.latest.is_still(seen, now))
        };
        // A batch may go on with a control that its own steps renamed, as from Next to Finish.
        let unread = self.read.get(&reference).and_then(|read| {
            let others = self.latest.0.iter().chain(&self.read).chain(&self.shown);
            let others: Vec<_> = others.filter(|&(&other, _)| other != reference).map(|(_, it)| it).collect();
            change_from(read).filter(|now| !read.is_only_renamed(now, &others)).map(|now| (read, now))
        });
        let unshown = || self.shown.get(&reference).and_then(|shown| Some((shown, change_from(shown)?)));
        unread.or_else(unshown).map_or(Ok(()), |(seen, now)| Err(self.refusal(page, reference, seen, &now)))
    }

    fn refusal(&self, page: &Page, reference: RefId, seen: &Identity, now: &Identity) -> Error {
        let [old, new] = seen.contrast(now);
        let error = Error::new(Reason::RefChanged, format!("@e{reference} was {old}, and is now {new}"))
            .with_data("was", old)
            .with_data("now", new);
        let mut places = self.latest.0.iter().filter(|(_, it)| it.reads_as(seen)).map(|(&other, _)| other);
        let moved = places.next().filter(|_| places.next().is_none());
        match moved.and_then(|other| Some((other, page.describe(page.node_of(other)?)))) {
            Some((other, description)) => error
                .with_hint(format!("Nothing was done. What you saw is now {description}. Use that ref."))
                .with_data("successor", format!("e{other}")),
            None => error.with_hint(format!(
                "{} If it keeps changing, use --role with --name, or a selector.",
                Reason::RefChanged.hint()
            )),
        }
    }
}
