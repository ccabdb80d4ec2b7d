//! `bsk record`: a session of a fixed name, in which the extension journals what the person does.
//!
//! So a recording needs no client: the one that waits can be killed, and any other can end it or wait again.

use std::io::Write;
use std::path::Path;
use std::time::Duration;

use lendtab_protocol::commands::{
    Navigate, RecordPerson, RecordStart, RecordStop, SessionStart, SessionStop, TabBorrow, TabClose, TabList,
    TabScope, Traced,
};
use lendtab_protocol::wire::Scope;
use lendtab_protocol::{EffectState, Error, Reason, Result};
use sha2::{Digest, Sha256};

use super::fetch::{fetch, has_ended};
use super::file;
use crate::commands::context::{Caller, Context};
use crate::fs::{cannot, writable};

const SESSION: &str = "recording";
const FIRST_PAGE: &str = "https://example.com/";
const RETRY_AFTER: Duration = Duration::from_millis(500);

/// Each tenant has a recording of its own.
fn recording(asked: &Scope) -> Scope {
    let digest = |tenant| hex::encode(&Sha256::digest(tenant)[..4]);
    let session =
        asked.tenant.as_ref().map_or(SESSION.into(), |tenant| format!("{SESSION}-{}", digest(tenant)));
    Scope { session: Some(session), timeout: None, ..asked.clone() }
}

/// A path that can be written. MCP has none unless it asks, and gets the trace in the result.
fn destination(request: RecordStop, caller: Caller) -> Result<Option<String>> {
    let out = request.out.or((caller == Caller::Shell).then(|| "trace.json".into()));
    let tried = out.as_deref().map(|out| writable(out).map_err(cannot("write", Path::new(out))));
    tried.transpose().map(|_| out).map_err(|error| error.with_effect(EffectState::None))
}

pub async fn start(request: RecordStart, scope: &Scope, context: Context) -> Result<Traced> {
    let (out, scope) = (destination(request.destination.clone(), context.caller)?, recording(scope));
    let session =
        SessionStart { name: scope.session.clone(), browser: request.browser.clone(), ..Default::default() };
    let unnamed = Scope { session: None, ..scope.clone() };
    let reused = context.ask(session, &unnamed).await?.reused;
    let begun = async {
        if !reused {
            open_first_page(&request, &scope, context).await?;
        }
        context
            .ask(RecordPerson { purpose: request.purpose.clone().unwrap_or_default(), wait: false }, &scope)
            .await
    };
    if let Err(error) = begun.await {
        if !reused {
            _ = context.ask(SessionStop::default(), &scope).await;
        }
        return Err(error);
    }
    if context.caller == Caller::Shell {
        let state = if reused { "a recording is under way already" } else { "recording" };
        _ = writeln!(
            std::io::stderr(),
            "{state}: finish in Lendtab's popup, close the window, or run `bsk record stop`"
        );
    }
    await_end(&scope, context).await?;
    collect(&scope, out, context).await
}

async fn open_first_page(request: &RecordStart, scope: &Scope, context: Context) -> Result<()> {
    if let Some(tab) = request.borrow {
        let blanks = context.ask(TabList { scope: TabScope::Agent }, scope).await?.tabs;
        let purpose = request.purpose.as_ref().map(|purpose| format!(": {purpose}")).unwrap_or_default();
        let reason = Some(format!("Record what you do in this tab{purpose}"));
        context.ask(TabBorrow { tab, reason, ..Default::default() }, scope).await?;
        // With no other tab, taking this one back ends the recording.
        for blank in blanks {
            context.ask(TabClose { tab: blank.tab_id }, scope).await?;
        }
    }
    let url = request.url.clone().or(request.borrow.is_none().then(|| FIRST_PAGE.into()));
    let Some(url) = url else { return Ok(()) };
    match context.ask(Navigate { url: Some(url), ..Default::default() }, scope).await {
        // The usual first page is only somewhere to type an address.
        Err(_) if request.url.is_none() => Ok(()),
        loaded => loaded.map(drop),
    }
}

/// Outlasts a pause, and a restart of the host or the worker.
async fn await_end(scope: &Scope, context: Context) -> Result<()> {
    loop {
        match context.ask(RecordPerson { wait: true, ..Default::default() }, scope).await {
            Err(Error {
                reason:
                    Reason::DeadlineExceeded | Reason::Paused | Reason::ConnectionLost | Reason::WorkerPanicked,
                ..
            }) => tokio::time::sleep(RETRY_AFTER).await,
            Err(error) if !has_ended(&error) && error.reason != Reason::NoBrowser => return Err(error),
            _ => return Ok(()),
        }
    }
}

pub async fn stop(request: RecordStop, scope: &Scope, context: Context) -> Result<Traced> {
    let (out, scope) = (destination(request, context.caller)?, recording(scope));
    match context.ask(SessionStop::default(), &scope).await {
        Err(error) if !has_ended(&error) && error.reason != Reason::NoBrowser => Err(error),
        _ => collect(&scope, out, context).await,
    }
}

async fn collect(scope: &Scope, out: Option<String>, context: Context) -> Result<Traced> {
    let trace = fetch(scope, context).await.map_err(|error| match error.reason {
        Reason::SessionNotFound => Error::new(error.reason, "nothing has been recorded")
            .with_hint("Begin with `bsk record start --url URL`.")
            .with_effect(EffectState::None),
        _ => error,
    })?;
    let written = file::deliver(trace, out.as_deref()).map_err(|error| {
        error.with_hint("The recording is kept. Get it with `bsk record stop --output FILE`.")
    })?;
    Ok(Traced { window_closed: Some(true), ..written })
}
