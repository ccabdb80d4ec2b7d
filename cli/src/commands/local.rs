//! The handlers of the commands that run in the client.

use std::time::Duration;

use lendtab_host::Home;
use lendtab_protocol::commands::{
    AnyCommand, Batch, Browsers, Evidence, ExportSession, ExportTraceAs, Logs, MemoryExport, MemoryForget,
    MemoryImport, MemoryList, MemorySave, MemoryShow, RecordStart, RecordStop, Replay, SessionImport,
    SessionList, Status, WaitMs, Waited,
};
use lendtab_protocol::wire::{Answer, Outcome, Scope};
use lendtab_protocol::{EffectState, Error, Handle, Reason, Request, Result};

use super::context::Context;
use super::subcalls::{self, Subcalls};
use super::{batch, evidence, memory, session, status, traces};
use crate::client::{failed, unprinted};

pub async fn run(home: &Home, command: AnyCommand, scope: Scope, context: Context) -> Outcome {
    let local = Local { home: home.clone(), subcalls: Subcalls::new(&scope, context), scope, context };
    let result = unprinted(command.run_local(&local)).await;
    let mut notices = local.subcalls.take_notices();
    let result = result.map_err(|mut error| {
        subcalls::pass_on(&mut error, std::mem::take(&mut notices.from_person));
        error
    })?;
    Ok(Answer { result, notices, from_file: None })
}

struct Local {
    home: Home,
    scope: Scope,
    context: Context,
    subcalls: Subcalls,
}

/// Implements [`Handle`], as `Type => |local, arguments| reply;`.
macro_rules! handlers {
    ($($request:ident => |$local:pat_param, $it:pat_param| $reply:expr;)*) => {$(
        impl Handle<$request> for Local {
            async fn handle(&self, $it: $request) -> Result<<$request as Request>::Reply> {
                let $local = self;
                $reply
            }
        }
    )*};
}

handlers! {
    Status => |local, _| status::status(&local.home, &local.subcalls).await;
    Browsers => |local, _| status::browsers(&local.home, &local.subcalls).await;
    SessionList => |local, _| status::sessions(&local.home, &local.subcalls).await;
    Logs => |local, it| status::logs(&local.home, it).await;
    WaitMs => |_, it| wait(it).await;
    Batch => |local, it| batch::run(it, &local.scope, local.context, &local.subcalls).await;
    ExportTraceAs => |local, it| traces::export(it, &local.scope, local.context).await;
    RecordStart => |local, it| traces::record_start(it, &local.scope, local.context).await;
    RecordStop => |local, it| traces::record_stop(it, &local.scope, local.context).await;
    Replay => |local, it| match memory::flow_meant(&it.trace, &local.scope) {
        Some(name) => memory::replay(name, it, &local.scope, &local.subcalls).await,
        None => traces::replay_file(it, &local.scope, local.context).await,
    };
    Evidence => |local, it| local.all_or_nothing(it, evidence::save).await;
    MemorySave => |local, it| local.all_or_nothing(it, memory::save).await;
    MemoryList => |local, it| local.all_or_nothing(it, memory::list).await;
    MemoryShow => |local, it| local.all_or_nothing(it, memory::show).await;
    MemoryForget => |local, it| local.all_or_nothing(it, memory::forget).await;
    MemoryExport => |local, it| local.all_or_nothing(it, memory::export).await;
    MemoryImport => |local, it| local.all_or_nothing(it, memory::import).await;
    ExportSession => |local, it| local.all_or_nothing(it, session::export).await;
    SessionImport => |local, it| local.all_or_nothing(it, session::import).await;
}

impl Local {
    /// Unless the handler's error says otherwise, nothing was done.
    async fn all_or_nothing<'a, R: Request, F: Future<Output = Result<R::Reply>>>(
        &'a self,
        request: R,
        handler: impl FnOnce(R, &'a Subcalls) -> F,
    ) -> Result<R::Reply> {
        handler(request, &self.subcalls).await.map_err(|error| failed(&R::SPEC, error, EffectState::None))
    }
}

async fn wait(WaitMs { duration }: WaitMs) -> Result<Waited> {
    let limit = WaitMs::SPEC.default_timeout;
    if duration > limit {
        return Err(Error::new(Reason::InvalidArgument, format!("{duration} is over the limit of {limit}")));
    }
    tokio::time::sleep(Duration::from_millis(duration.0)).await;
    Ok(Waited { waited_ms: duration.0 })
}
