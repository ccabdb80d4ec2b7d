//! Letting a caller into a session, or handing it over.

use lendtab_core::session::ownership::{Admission, check_owner};
use lendtab_protocol::Result;
use lendtab_protocol::text::quote;

use crate::clock::{self, uninterrupted};
use crate::context::Running;
use crate::{feed, journal, loans, state};

impl Running {
    pub async fn enter(&self, id: &str) -> Result<()> {
        check_owner(self.scope.owner.as_deref())?;
        if state::read(|state| state.registry.admit(id, &self.scope, clock::now()))? == Admission::Granted {
            return Ok(());
        }
        let (session, owner) = (id.to_owned(), self.scope.owner.clone());
        let previous = uninterrupted(async move {
            // The person lent those tabs to another agent, so they go home before the session changes hands.
            loans::end_all(&session, "went home, as the session was taken over").await;
            state::update_registry(|registry| {
                registry.session_mut(&session).map(|it| std::mem::replace(&mut it.owner, owner))
            })
        });
        let previous = quote(&previous.await?.unwrap_or_default());
        journal::write(id, serde_json::json!({ "command": "takeover" }));
        feed::tell(id, format!("Another agent took the session over from {previous}"));
        self.note(format!("took session {id} over from {previous}"));
        Ok(())
    }
}
