//! Letting a caller into a session, or handing it over.

use lendtab_core::session::ownership::{Admission, check_owner};
use lendtab_protocol::Result;
use lendtab_protocol::text::quote;
use serde_json::json;

use super::{journal, loans};
use crate::runtime::clock::{self, uninterrupted};
use crate::state::call::CallContext;
use crate::state::handles::InSession;
use crate::state::registry;
use crate::user::feed;

pub fn check(call: &CallContext, id: &str) -> Result<Admission> {
    registry::read(|registry| registry.admit(id, &call.scope, clock::now()))
}

pub async fn enter(call: &CallContext, id: &str) -> Result<()> {
    check_owner(call.scope.owner.as_deref())?;
    if check(call, id)? == Admission::Granted {
        return Ok(());
    }
    let (session, owner) = (id.to_owned(), call.scope.owner.clone());
    let previous = uninterrupted(async move {
        // The person lent those tabs to another agent, so they are returned before the session changes hands.
        loans::end_all(&session, "was given back, as the session was taken over").await;
        registry::update_session(&session, |it| std::mem::replace(&mut it.owner, owner))
    });
    let previous = quote(&previous.await?.unwrap_or_default());
    journal::write(id, json!({ "command": "takeover" }));
    feed::tell(id, format!("Another agent took the session over from {previous}"));
    call.note(format!("took session {id} over from {previous}"));
    Ok(())
}

/// Fails once the session is stopped, or taken over, in the middle of a call.
pub async fn until_lost<T>(session: &InSession) -> Result<T> {
    let id = session.id();
    registry::until(|registry| {
        let ended = registry.live_session(id).err().map(|_| lendtab_core::session::registry::stopped(id));
        ended.or_else(|| check(session.call(), id).err()).map(Err)
    })
    .await
}
