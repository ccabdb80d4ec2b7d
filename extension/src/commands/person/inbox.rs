use lendtab_protocol::commands::{Inbox, InboxRead};
use lendtab_protocol::{Error, Handle, Reason, Result};

use crate::runtime::watch;
use crate::state::handles::InSession;
use crate::user::{interventions, pauses};

impl Handle<Inbox> for InSession {
    async fn handle(&self, request: Inbox) -> Result<InboxRead> {
        let silence = format!("nothing came from the person in {}", self.call().timeout);
        let hint = "Run `bsk inbox --wait` again, or tell the person what you are waiting for.";
        self.call().on_timeout(Error::new(Reason::WaitTimeout, silence).with_hint(hint));
        let read = watch::until(|| {
            interventions::read(|interventions, _| {
                (!request.wait || interventions.has_news(self.id())).then(|| InboxRead {
                    count: interventions.waiting(self.id()).len(),
                    paused: pauses::holds(self.id()),
                })
            })
        });
        Ok(read.await)
    }
}
