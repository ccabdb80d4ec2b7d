//! A call's line in the person's feed.

use lendtab_core::secrets::{KnownSecrets, Masker};
use lendtab_core::user::feed::{Entry, EntryId, Status, describe, failure, remark, success};
use lendtab_protocol::policy::{Input, ResultInfo};
use lendtab_protocol::wire::Outcome;

use crate::state::call::CallContext;
use crate::state::masking;
use crate::user::feed;

/// If it is dropped unfinished, the agent has hung up.
pub struct FeedLine<'a> {
    id: EntryId,
    call: &'a CallContext,
}

impl<'a> FeedLine<'a> {
    pub fn begin(call: &'a CallContext) -> Option<Self> {
        if call.policy.is_internal {
            return None;
        }
        // Until the field has been seen, whatever is entered may be a secret.
        let mut entered = KnownSecrets::default();
        if let Input::Typed(text) | Input::Filled(text) = &call.info.input {
            entered.add(text);
        }
        let [note, foreground] =
            masked_remarks(call).map(|it| Some(Masker::new([&entered]).text(&it?).into()));
        let text = describe(&call.info, None);
        Some(Self {
            id: feed::add(Entry { text, note, foreground, ..feed::entry(call.named_session()) }),
            call,
        })
    }

    pub fn end(self, outcome: &Outcome, info: &ResultInfo) {
        let status = match outcome {
            Ok(_) => Status::Done(success(info.ending).into()),
            Err(error) => Status::Failed(failure(error)),
        };
        let [note, foreground] = masked_remarks(self.call);
        let text = describe(&self.call.info, self.call.target.get());
        let started = info.started.as_ref().map(|(session, _)| feed::entry(session));
        let finish = |entry: &mut Entry| {
            (entry.text, entry.status) = (text.clone(), status.clone());
            if outcome.is_ok() {
                (entry.note, entry.foreground) = (note.clone(), foreground.clone());
            }
            if let Some(Entry { session, mark, .. }) = started.clone() {
                (entry.session, entry.mark) = (session, mark);
            }
        };
        feed::settle(|entry| entry.id == self.id, finish);
        if let Some((tab, note)) = info.tab.zip(note) {
            feed::set_note(tab, note);
        }
    }
}

impl Drop for FeedLine<'_> {
    fn drop(&mut self) {
        feed::fail(|entry| entry.id == self.id, "The agent stopped waiting");
    }
}

/// The agent's note, and its reason for taking focus.
fn masked_remarks(call: &CallContext) -> [Option<String>; 2] {
    let remarks = [&call.scope.note, &call.scope.foreground];
    remarks.map(|it| remark(&masking::masked_words(call.named_session(), it.as_ref()?)))
}
