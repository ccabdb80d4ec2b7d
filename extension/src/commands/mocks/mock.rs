use lendtab_core::access::Access;
use lendtab_core::session::registry::Session;
use lendtab_protocol::commands::{MockAdd, MockAdded, MockClear, MockList, MocksCleared, MocksListed};
use lendtab_protocol::{EffectState, Error, Handle, Reason, Result};

use crate::access::gate;
use crate::page::mocks::answering;
use crate::state::handles::InSession;
use crate::state::{registry, tab_state};

impl Handle<MockAdd> for InSession {
    async fn handle(&self, request: MockAdd) -> Result<MockAdded> {
        gate::of_session(self.id(), |gate| gate.permit(Access::Script, ""))?;
        let current = registry::session(self.id(), Session::current_tab)?;
        // The agent's next step would go to the real server.
        if let Some(tab) = current.filter(|&tab| !answering::is_own(tab)) {
            let message =
                format!("tab {tab} is on loan from the person, and mocks bind only the session's own tabs");
            return Err(Error::new(Reason::TabIsBorrowed, message)
                .with_hint("Open the page with `bsk tab create --url URL`, and add the mock there."));
        }
        let page = current.and_then(tab_state::url).unwrap_or_default();
        let added = answering::change(self.id(), |mocks| {
            mocks.add(self.id(), request, &page).inspect(|_| self.call().effect.set(EffectState::Committed))
        });
        Ok(MockAdded { mock: added.await? })
    }
}

impl Handle<MockList> for InSession {
    async fn handle(&self, _: MockList) -> Result<MocksListed> {
        Ok(MocksListed { mocks: answering::read(|mocks| mocks.of(self.id()).cloned().collect()) })
    }
}

impl Handle<MockClear> for InSession {
    async fn handle(&self, request: MockClear) -> Result<MocksCleared> {
        let cleared = answering::change(self.id(), |mocks| {
            let removed = mocks.clear(self.id(), request.pattern.as_deref())?;
            self.call().effect.set(EffectState::Committed);
            Ok(MocksCleared { removed, left: mocks.of(self.id()).count() })
        });
        cleared.await
    }
}
