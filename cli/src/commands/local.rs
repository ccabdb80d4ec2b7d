//! The commands that run in the client.

use std::sync::OnceLock;
use std::time::Duration;

use lendtab_host::Home;
use lendtab_host::client::log_lines;
use lendtab_protocol::commands::{
    Batch, Batched, BrowserList, Browsers, Description, Evidence, ExportTrace, LogLines, Logs, MemoryExport,
    MemoryForget, MemoryImport, MemoryList, MemorySave, MemoryShow, RecordStart, RecordStop, Replay,
    Replayed, SessionExport, SessionImport, SessionList, Sessions, Status, StatusReport, Traced, WaitMs,
    Waited, dispatch_local,
};
use lendtab_protocol::wire::{Answer, Call, HostInfo, Outcome, Scope};
use lendtab_protocol::{EffectState, Error, Handle, Reason, Request, Result};

use super::context::Context;
use super::subcalls::{self, Subcalls};
use super::{batch, evidence, memory, session, traces};
use crate::client::{discovery, failed, no_browser};
use crate::fs::print;

const FOLLOW_INTERVAL: Duration = Duration::from_millis(250);

pub async fn run(home: Home, call: Call, context: Context) -> Outcome {
    let subcalls = Subcalls::new(&call.scope, context);
    let local = Local { home, scope: call.scope, context, subcalls, notes: OnceLock::new() };
    let result = dispatch_local(&local, &call.method, call.params).await;
    let mut notices = local.subcalls.take_notices();
    let result = result.map_err(|mut error| {
        subcalls::pass_on(&mut error, std::mem::take(&mut notices.from_person));
        error
    })?;
    notices.notes.extend(local.notes.into_inner().unwrap_or_default());
    Ok(Answer { result, notices, from_file: None })
}

struct Local {
    home: Home,
    scope: Scope,
    context: Context,
    subcalls: Subcalls,
    notes: OnceLock<Vec<String>>,
}

impl Local {
    /// The browsers that answered, each with its socket. The others become notes, or the error if none did.
    async fn answering(&self, timeout: Duration) -> Result<Vec<(String, HostInfo, Description)>> {
        let (mut answering, mut notes, mut failure) = (Vec::new(), Vec::new(), None);
        for browser in discovery::browsers(&self.home, &self.scope, timeout).await? {
            match &browser.described {
                Ok((host, it)) => answering.push((browser.endpoint.path.clone(), host.clone(), it.clone())),
                Err(error) => {
                    notes.push(browser.trouble(error));
                    failure = Some(error.clone());
                }
            }
        }
        if answering.is_empty() {
            failure.map_or(Ok(()), Err)?;
            notes.push(format!("{}. {}", no_browser().message, no_browser().hint()));
        }
        _ = self.notes.set(notes);
        Ok(answering)
    }
}

impl Handle<Status> for Local {
    async fn handle(&self, _: Status) -> Result<StatusReport> {
        let answering = self.answering(discovery::connect_timeout(Status::SPEC.default_timeout)?).await?;
        let (socket, host, _) = answering.first().ok_or_else(no_browser)?;
        let browsers: Vec<_> = answering.iter().map(|(_, _, it)| it.browser.clone()).collect();
        Ok(StatusReport {
            daemon_version: host.version.product.clone(),
            protocol_version: host.version.protocol,
            pid: host.pid,
            uptime_secs: lendtab_host::now_ms().saturating_sub(host.started_at_ms) / 1000,
            ws_port: None,
            sock_path: socket.clone(),
            sessions: answering.iter().flat_map(|(_, _, it)| it.sessions.clone()).collect(),
            version_skew_browsers: browsers.iter().filter(|browser| browser.version_skew).cloned().collect(),
            browsers,
        })
    }
}

impl Handle<Browsers> for Local {
    async fn handle(&self, _: Browsers) -> Result<BrowserList> {
        let answering = self.answering(discovery::connect_timeout(Browsers::SPEC.default_timeout)?).await?;
        Ok(BrowserList(answering.into_iter().map(|(_, _, it)| it.browser).collect()))
    }
}

impl Handle<SessionList> for Local {
    async fn handle(&self, _: SessionList) -> Result<Sessions> {
        let answering = self.answering(Duration::ZERO).await?;
        Ok(Sessions(answering.into_iter().flat_map(|(_, _, it)| it.sessions).collect()))
    }
}

impl Handle<Logs> for Local {
    async fn handle(&self, request: Logs) -> Result<LogLines> {
        let mut kept = log_lines(&self.home).await?;
        let mut unseen = LogLines { lines: kept[kept.len().saturating_sub(request.lines)..].into() };
        if !request.follow {
            return Ok(unseen);
        }
        while print(&unseen.to_string())? {
            tokio::time::sleep(FOLLOW_INTERVAL).await;
            // Each line starts with its time, so the last one seen can be found again after a rotation.
            let last = kept.pop();
            kept = log_lines(&self.home).await?;
            let seen = kept.iter().rposition(|line| Some(line) == last.as_ref()).map_or(0, |index| index + 1);
            unseen.lines = kept[seen..].into();
        }
        Ok(LogLines::default())
    }
}

impl Handle<Batch> for Local {
    async fn handle(&self, request: Batch) -> Result<Batched> {
        batch::run(request, &self.scope, self.context).await
    }
}

impl Handle<ExportTrace> for Local {
    async fn handle(&self, request: ExportTrace) -> Result<Traced> {
        traces::export(request, &self.scope, self.context).await
    }
}

impl Handle<Replay> for Local {
    async fn handle(&self, request: Replay) -> Result<Replayed> {
        match memory::flow_meant(&request.trace, &self.scope) {
            Some(name) => memory::replay(name, request, &self.scope, &self.subcalls).await,
            None => traces::replay_file(request, &self.scope, self.context).await,
        }
    }
}

impl Handle<RecordStart> for Local {
    async fn handle(&self, request: RecordStart) -> Result<Traced> {
        traces::record_start(request, &self.scope, self.context).await
    }
}

impl Handle<RecordStop> for Local {
    async fn handle(&self, request: RecordStop) -> Result<Traced> {
        traces::record_stop(request, &self.scope, self.context).await
    }
}

impl Handle<WaitMs> for Local {
    async fn handle(&self, WaitMs { duration }: WaitMs) -> Result<Waited> {
        let limit = WaitMs::SPEC.default_timeout;
        if duration > limit {
            return Err(Error::new(
                Reason::InvalidArgument,
                format!("{duration} is over the limit of {limit}"),
            ));
        }
        tokio::time::sleep(Duration::from_millis(duration.0)).await;
        Ok(Waited { waited_ms: duration.0 })
    }
}

/// Commands that work through subcalls. Unless an error of theirs says otherwise, nothing was done.
macro_rules! with_subcalls {
    ($($request:ident => $run:path,)*) => {$(
        impl Handle<$request> for Local {
            async fn handle(&self, request: $request) -> Result<<$request as Request>::Reply> {
                $run(request, &self.subcalls).await.map_err(|error| failed(&$request::SPEC, error, EffectState::None))
            }
        }
    )*};
}

with_subcalls! {
    Evidence => evidence::save,
    MemorySave => memory::save,
    MemoryList => memory::list,
    MemoryShow => memory::show,
    MemoryForget => memory::forget,
    MemoryExport => memory::export,
    MemoryImport => memory::import,
    SessionExport => session::export,
    SessionImport => session::import,
}
