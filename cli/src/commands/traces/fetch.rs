//! A session's trace, from the journal that the host keeps.

use lendtab_host::Home;
use lendtab_host::client::{discover, journal_entries};
use lendtab_protocol::commands::{ExportTrace, JournalName, JournalSync, Traced};
use lendtab_protocol::text::quote;
use lendtab_protocol::trace::Trace;
use lendtab_protocol::wire::{JournalId, Scope};
use lendtab_protocol::{Error, Reason, Result};
use serde_json::{Value, json};

use super::{file, journal};
use crate::client::session_of;
use crate::commands::context::Context;
use crate::commands::subcalls::Subcalls;

pub async fn export(request: ExportTrace, scope: &Scope, context: Context) -> Result<Traced> {
    file::deliver(fetch(scope, context).await?, request.out.as_deref())
}

/// The trace of the scope's session, or of the last one of its name if that has ended.
pub async fn fetch(scope: &Scope, context: Context) -> Result<Trace> {
    let (home, session) = (Home::from_env()?, session_of(scope)?);
    let created_at_ms = match discover(&home).await?.is_empty() {
        true => None,
        false => match context.ask(JournalSync::default(), scope).await {
            Ok(JournalName { created_at_ms }) => Some(created_at_ms),
            Err(error) if has_ended(&error) || error.reason == Reason::NoBrowser => None,
            Err(error) => return Err(error),
        },
    };
    let id = JournalId { session: session.into(), created_at_ms, tenant: scope.tenant.clone() };
    let lines = journal_entries(&home, id).await?;
    let entries: Vec<Value> = lines.iter().filter_map(|line| serde_json::from_str(line).ok()).collect();
    let owner = entries.iter().rev().find_map(|entry| entry.get("owner")).and_then(Value::as_str);
    match owner
        .filter(|&owner| created_at_ms.is_none() && !scope.takeover && scope.owner.as_deref() != Some(owner))
    {
        Some(owner) => Err(Error::new(
            Reason::SessionOwnedByAnotherThread,
            format!("session {session} belonged to {}", quote(owner)),
        )),
        None => Ok(journal::to_trace(&entries)),
    }
}

/// The same, for a command that works through subcalls.
pub async fn fetch_with(subcalls: &Subcalls) -> Result<Trace> {
    subcalls.keep_messages(fetch(&subcalls.scope(), subcalls.context).await)
}

/// Makes a trace's steps the first of the session's own.
pub async fn import(trace: &Trace, scope: &Scope, context: Context) -> Result<()> {
    context.ask(JournalSync { import: Some(json!(trace)) }, scope).await.map(drop)
}

pub fn has_ended(error: &Error) -> bool {
    matches!(error.reason, Reason::SessionNotFound | Reason::SessionStopped | Reason::StoppedByPerson)
}
