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

use super::{ask, fetch, file, has_ended};
use crate::execute::Caller;
use crate::files::{self, cannot};

const SESSION: &str = "recording";
const FIRST_PAGE: &str = "https://example.com/";
const RETRY_AFTER: Duration = Duration::from_millis(500);

/// Each tenant has a recording of its own.
fn recording(caller: &Scope) -> Scope {
    let digest =
        |tenant| Sha256::digest(tenant).iter().take(4).map(|byte| format!("{byte:02x}")).collect::<String>();
    let session =
        caller.tenant.as_ref().map_or(SESSION.into(), |tenant| format!("{SESSION}-{}", digest(tenant)));
    Scope { session: Some(session), timeout: None, ..caller.clone() }
}

/// A path that can be written. MCP has none unless it asks, and gets the trace in the result.
fn destination(request: RecordStop, caller: Caller) -> Result<Option<String>> {
    let out = request.out.or((caller == Caller::Shell).then(|| "trace.json".into()));
    let tried = out.as_deref().map(|out| files::writable(out).map_err(cannot("write", Path::new(out))));
    tried.transpose().map(|_| out).map_err(|error| error.with_effect(EffectState::None))
}

pub async fn start(request: RecordStart, scope: &Scope, caller: Caller) -> Result<Traced> {
    let (out, scope) = (destination(request.destination.clone(), caller)?, recording(scope));
    let session =
        SessionStart { name: scope.session.clone(), browser: request.browser.clone(), ..Default::default() };
    let unnamed = Scope { session: None, ..scope.clone() };
    let reused = ask(session, &unnamed, caller).await?.reused;
    let begun = async {
        if !reused {
            open_first_page(&request, &scope, caller).await?;
        }
        ask(
            RecordPerson { purpose: request.purpose.clone().unwrap_or_default(), wait: false },
            &scope,
            caller,
        )
        .await
    };
    if let Err(error) = begun.await {
        if !reused {
            _ = ask(SessionStop::default(), &scope, caller).await;
        }
        return Err(error);
    }
    if caller == Caller::Shell {
        let state = if reused { "a recording is under way already" } else { "recording" };
        _ = writeln!(
            std::io::stderr(),
            "{state}: finish in Lendtab's popup, close the window, or run `bsk record stop`"
        );
    }
    await_end(&scope, caller).await?;
    collect(&scope, out, caller).await
}

async fn open_first_page(request: &RecordStart, scope: &Scope, caller: Caller) -> Result<()> {
    if let Some(tab) = request.borrow {
        let blanks = ask(TabList { scope: TabScope::Agent }, scope, caller).await?.tabs;
        let purpose = request.purpose.as_ref().map(|purpose| format!(": {purpose}")).unwrap_or_default();
        let reason = Some(format!("Record what you do in this tab{purpose}"));
        ask(TabBorrow { tab, reason, ..Default::default() }, scope, caller).await?;
        // With no other tab, taking this one back ends the recording.
        for blank in blanks {
            ask(TabClose { tab: blank.tab_id }, scope, caller).await?;
        }
    }
    let url = request.url.clone().or(request.borrow.is_none().then(|| FIRST_PAGE.into()));
    let Some(url) = url else { return Ok(()) };
    match ask(Navigate { url: Some(url), ..Default::default() }, scope, caller).await {
        // The usual first page is only somewhere to type an address.
        Err(_) if request.url.is_none() => Ok(()),
        loaded => loaded.map(drop),
    }
}

/// Outlasts a pause, and a restart of the host or the worker.
async fn await_end(scope: &Scope, caller: Caller) -> Result<()> {
    loop {
        match ask(RecordPerson { wait: true, ..Default::default() }, scope, caller).await {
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

pub async fn stop(request: RecordStop, scope: &Scope, caller: Caller) -> Result<Traced> {
    let (out, scope) = (destination(request, caller)?, recording(scope));
    match ask(SessionStop::default(), &scope, caller).await {
        Err(error) if !has_ended(&error) && error.reason != Reason::NoBrowser => Err(error),
        _ => collect(&scope, out, caller).await,
    }
}

async fn collect(scope: &Scope, out: Option<String>, caller: Caller) -> Result<Traced> {
    let trace = fetch(scope, caller).await.map_err(|error| match error.reason {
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
