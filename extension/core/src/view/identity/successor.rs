//! Finding a control again after the page has drawn it anew.

use lendtab_protocol::RefId;

use super::counters::steady;
use super::{Identities, Identity, Reading};
use crate::view::tree::page::{NodeId, Page};

impl Page {
    /// The element that stands for what `reference` named in `before`: itself, or the one drawn in its place.
    /// None unless that is beyond doubt.
    pub fn continuation(&self, before: &Page, reference: RefId) -> Option<NodeId> {
        let itself = self.node_of(reference);
        let Some(old) = before.node_of(reference).filter(|&old| before.is_control(old)) else {
            return itself;
        };
        let role = before.label(old).role;
        let of_role = |page: &Page| {
            let labels = page.control_labels().iter();
            page.identities(labels.filter(|(_, label)| label.role == role).map(|&(id, _)| id))
        };
        let (earlier, later) = (of_role(before), of_role(self));
        let was = earlier.0.get(&reference)?;
        // A list that reuses its elements may have given one the record of another.
        let was_anothers = |now: &Identity| {
            !was.is(now, Reading::Exact)
                && earlier.0.iter().any(|(&other, it)| other != reference && it.reads_as(now))
        };
        if itself.is_some() && !later.0.get(&reference).is_some_and(was_anothers) {
            return itself;
        }

        let attribute = |page: &Page, id, name| {
            page.non_blank_attribute(page.represented_control(id), name).map(String::from)
        };
        let marks =
            |page: &Page, id| (page.frame_of(id), page.tag(id).to_owned(), attribute(page, id, "name"));
        let alike = |page: &Page, identities: &Identities, fits: &dyn Fn(NodeId, &Identity) -> bool| {
            let controls = page.control_labels().iter().filter_map(|&(id, _)| Some((id, page.ref_of(id)?)));
            let alike = controls.filter(|(id, reference)| {
                identities.0.get(reference).is_some_and(|it| fits(*id, it))
                    && marks(page, *id) == marks(before, old)
            });
            alike.collect::<Vec<_>>()
        };
        let has_its_name = |_, it: &Identity| was.has_name_of(it, Reading::WithoutCounters);
        let (twins, mut found) = (alike(before, &earlier, &has_its_name), alike(self, &later, &has_its_name));
        if let Some(id) = attribute(before, old, "id").filter(|_| found.is_empty() && twins.len() == 1) {
            // Its name may say what state it is in.
            found = alike(self, &later, &|node, _| attribute(self, node, "id").as_ref() == Some(&id));
        }

        let may_be_it = |&(_, other): &(NodeId, RefId)| {
            let now = &later.0[&other];
            !was_anothers(now) && !earlier.0.get(&other).is_some_and(|it| it.reads_as(now))
        };
        let uses = earlier.uses();
        let key = was.row.as_ref().and_then(|row| row.key(&uses));
        let is_in_its_row = |&(_, other): &(NodeId, RefId)| {
            let now = &later.0[&other];
            match (key, &now.row) {
                (Some(key), Some(row)) => row.pieces.contains(key),
                _ => was.row.is_some() && now.row.is_some() && was.has_row_of(now, Reading::Exact),
            }
        };
        let in_row: Vec<_> = found.iter().copied().filter(may_be_it).filter(is_in_its_row).collect();
        let in_place = || {
            let place = twins.iter().position(|&(id, _)| id == old).filter(|_| twins.len() == found.len())?;
            Some(found[place]).filter(may_be_it)
        };
        if let ([(only, _)], Some(_)) = (&in_row[..], key) {
            return Some(*only);
        }
        let (node, _) = if let [only] = in_row[..] { only } else { in_place()? };
        // The next step of a wizard may have the same fields.
        (steady(&self.descriptor(node).section) == steady(&before.descriptor(old).section)).then_some(node)
    }
}
