//! Traces: made from a session's journal, kept in files, recorded from the person, and replayed.

mod checks;
mod entry;
mod file;
mod journal;
mod orders;
mod overrides;
mod player;
mod record;
mod variables;

use lendtab_host::Home;
use lendtab_host::client::{discover, journal_entries};
use lendtab_protocol::commands::{ExportTrace, JournalName, JournalSync, Replay, Replayed, Traced};
use lendtab_protocol::text::quote;
use lendtab_protocol::trace::Trace;
use lendtab_protocol::wire::{JournalId, Scope};
use lendtab_protocol::{EffectState, Error, Reason, Request, Result};
use serde_json::{Value, json};

pub use self::file::check;
pub use self::player::{check_is_whole, replay};
pub use self::record::{start as record_start, stop as record_stop};
pub use self::variables::MASK;
use crate::execute::{Caller, call_of, execute_nested, session_of, typed};

pub async fn export(request: ExportTrace, scope: &Scope, caller: Caller) -> Result<Traced> {
    file::deliver(fetch(scope, caller).await?, request.out.as_deref())
}

pub async fn replay_file(request: Replay, scope: &Scope, caller: Caller) -> Result<Replayed> {
    let trace =
        file::load(&request.trace, scope, caller).map_err(|error| error.with_effect(EffectState::None))?;
    replay(&trace, &request.overrides, request.from, scope, caller).await
}

/// The trace of the scope's session, or of the last one of its name if that has ended.
pub async fn fetch(scope: &Scope, caller: Caller) -> Result<Trace> {
    let (home, session) = (Home::from_env()?, session_of(scope)?);
    let created_at_ms = match discover(&home).await?.is_empty() {
        true => None,
        false => match ask(JournalSync::default(), scope, caller).await {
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
        None => Ok(journal::fold(&entries)),
    }
}

/// Makes a trace's steps the first of the session's own.
pub async fn import(trace: &Trace, scope: &Scope, caller: Caller) -> Result<()> {
    ask(JournalSync { import: Some(json!(trace)) }, scope, caller).await.map(drop)
}

fn has_ended(error: &Error) -> bool {
    matches!(error.reason, Reason::SessionNotFound | Reason::SessionStopped | Reason::StoppedByPerson)
}

async fn ask<R: Request>(request: R, scope: &Scope, caller: Caller) -> Result<R::Reply> {
    typed(&execute_nested(call_of(&request, scope.clone()), caller).await?.result)
}
