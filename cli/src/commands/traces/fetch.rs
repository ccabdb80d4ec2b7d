//! A session's trace, from the journal that the host keeps.

use futures_util::future::join_all;
use lendtab_host::Home;
use lendtab_host::client::{discover, journal_entries};
use lendtab_host::journal::health;
use lendtab_protocol::commands::{
    CountJournal, ExportTraceAs, JournalSync, TraceExported, TraceFormat, Traced,
};
use lendtab_protocol::text::quote;
use lendtab_protocol::trace::Trace;
use lendtab_protocol::wire::{JournalId, Scope};
use lendtab_protocol::{Error, Reason, Result};
use serde_json::{Value, json};

use super::{file, journal, losses, playwright};
use crate::client::session_of;
use crate::commands::context::Context;
use crate::commands::subcalls::Subcalls;

pub async fn export(request: ExportTraceAs, scope: &Scope, context: Context) -> Result<TraceExported> {
    let (trace, out) = (fetch(scope, context).await?, request.export.out.as_deref());
    if request.format == TraceFormat::Json {
        return Ok(TraceExported { traced: file::deliver(trace, out)?, test: None });
    }
    let test = playwright::generate(&trace)?;
    let output = out.map(|out| file::write(out, &test.code)).transpose()?;
    Ok(TraceExported { traced: Traced { output, trace, window_closed: None }, test: Some(test) })
}

/// The trace of the scope's session, or of the last one of its name if that has ended.
pub async fn fetch(scope: &Scope, context: Context) -> Result<Trace> {
    let (home, session) = (Home::from_env()?, session_of(scope)?);
    let hosts = discover(&home).await?;
    let live = match hosts.is_empty() {
        true => None,
        false => match context.ask(CountJournal::default(), scope).await {
            Ok(count) => Some(count),
            Err(error) if has_ended(&error) || error.reason == Reason::NoBrowser => None,
            Err(error) => return Err(error),
        },
    };
    let created_at_ms = live.as_ref().map(|it| it.name.created_at_ms);
    let mut id = JournalId { session: session.into(), created_at_ms, tenant: scope.tenant.clone() };
    let told = join_all(hosts.iter().map(|host| health(host, Some(&id)))).await;
    let loss = told.into_iter().flatten().flat_map(|it| it.losses).max_by_key(|loss| loss.created_at_ms);
    id.created_at_ms = created_at_ms.or(loss.as_ref().map(|loss| loss.created_at_ms));
    let is_known = id.created_at_ms.is_some();
    let lines = match journal_entries(&home, id).await {
        Err(error) if error.reason == Reason::SessionNotFound && is_known => Vec::new(),
        lines => lines?,
    };
    let entries: Vec<Value> = lines.iter().filter_map(|line| serde_json::from_str(line).ok()).collect();
    let owner = entries.iter().rev().find_map(|entry| entry.get("owner")).and_then(Value::as_str);
    match owner
        .filter(|&owner| created_at_ms.is_none() && !scope.takeover && scope.owner.as_deref() != Some(owner))
    {
        Some(owner) => Err(Error::new(
            Reason::SessionOwnedByAnotherThread,
            format!("session {session} belonged to {}", quote(owner)),
        )),
        None => {
            let trace = journal::to_trace(&entries);
            let unexplained = || losses::unexplained(&entries, live.map(|it| it.entries));
            let incomplete = loss.map(|loss| loss.why()).or(trace.incomplete).or_else(unexplained);
            Ok(Trace { incomplete, ..trace })
        }
    }
}

/// The same, for a command that works through subcalls.
pub async fn fetch_with(subcalls: &Subcalls) -> Result<Trace> {
    subcalls.keep_messages(fetch(&subcalls.scope(), subcalls.context).await)
}

/// Makes a trace's steps the first of the session's own.
pub async fn import(trace: &Trace, scope: &Scope, context: Context) -> Result<()> {
    context.ask(CountJournal { sync: JournalSync { import: Some(json!(trace)) } }, scope).await.map(drop)
}

pub fn has_ended(error: &Error) -> bool {
    matches!(error.reason, Reason::SessionNotFound | Reason::SessionStopped | Reason::StoppedByPerson)
}
