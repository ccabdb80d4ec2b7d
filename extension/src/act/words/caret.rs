//! Saying where an action has left the caret or the selection.

use lendtab_core::tab::operations;
use lendtab_protocol::policy::Shows;

use crate::act::action::{Action, FRAME_TIMEOUT_MS};
use crate::page::probe;
use crate::runtime::clock::within;
use crate::state::masking;

impl Action<'_> {
    /// With `unless_at_end`, a caret behind all the text goes without saying.
    pub(in crate::act) async fn tell_caret(&mut self, unless_at_end: bool) {
        for &frame in &self.watch.frames {
            let caret =
                within(FRAME_TIMEOUT_MS, probe::call(self.tab, frame, operations::READ_CARET, &())).await;
            let Some(Ok(Some(caret))) = caret else { continue };
            let place = caret.place(&masking::masker(self.tab.session(), Shows::Text));
            if !(unless_at_end && place.characters == 0 && place.after.is_empty()) {
                self.tab.call().facts.borrow_mut().selection = Some(place);
                self.report.changed = true;
            }
            return;
        }
    }
}
