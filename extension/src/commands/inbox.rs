use lendtab_protocol::commands::{Inbox, InboxRead};
use lendtab_protocol::{Error, Handle, Reason, Result};

use crate::context::InSession;
use crate::state;

impl Handle<Inbox> for InSession {
    async fn handle(&self, request: Inbox) -> Result<InboxRead> {
        let silence = format!("nothing came from the person in {}", self.call.timeout);
        let hint = "Run `bsk inbox --wait` again, or tell the person what you are waiting for.";
        self.call.on_timeout(Error::new(Reason::WaitTimeout, silence).with_hint(hint));
        let read = state::until(|state| {
            (!request.wait || state.interventions.has_news(&self.id)).then(|| InboxRead {
                count: state.interventions.waiting(&self.id).len(),
                paused: state.pauses.holds(&self.id),
            })
        });
        Ok(read.await)
    }
}
