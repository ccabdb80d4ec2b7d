//! What a session has been shown of a tab.

use std::collections::BTreeMap;
use std::rc::Rc;

use lendtab_protocol::RefId;

use crate::view::{Cursors, Label, Outline, Page};

const MAX_LABELS: usize = 20_000;
/// A page with fewer nodes is captured in a small fraction of a second.
const LIGHT_NODES: usize = 10_000;

#[derive(Default)]
pub struct Shown {
    /// What each ref stood for, to find its successor when it goes stale.
    labels: BTreeMap<RefId, Label>,
    /// The last whole page that it observed.
    pub last: Option<Rc<Outline>>,
    pub cursors: Cursors,
    /// The last capture found only the top frame, and no document has arrived since.
    pub frameless: bool,
    /// The last capture found few nodes, and no document has arrived since.
    pub light: bool,
}

impl Shown {
    pub fn label(&self, reference: RefId) -> Option<Label> {
        self.labels.get(&reference).cloned()
    }

    pub fn note(&mut self, page: &Page) {
        for (reference, label) in page.labels().take(MAX_LABELS) {
            if self.labels.get(&reference) != Some(&label) {
                self.labels.insert(reference, label.into_owned());
            }
        }
        while self.labels.len() > MAX_LABELS {
            self.labels.pop_first();
        }
        self.light = page.nodes().nth(LIGHT_NODES).is_none();
    }
}
