//! Carrying out one call, for any front end.

use futures_util::future::BoxFuture;
use lendtab_host::Home;
use lendtab_protocol::commands::{
    Batch, Batched, Download, Evaluate, Replay, Replayed, Screenshot, SessionImport, SessionImported,
    SessionStart, SessionStop, SessionsStopped, Upload, spec_of,
};
use lendtab_protocol::wire::{Answer, Call, Outcome, Scope};
use lendtab_protocol::{Effect, EffectState, Error, Level, Reason, Request, Result, Spec};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::{contracts, evidence, files, local, memory, route, tenant, transfer};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Caller {
    Shell,
    /// Standard input carries the protocol, and pictures stay in the result.
    Mcp,
}

/// A model's API refuses the whole conversation over one larger picture, so no argument raises this.
const MCP_PICTURE_SIDE: u64 = 1999;
/// A default that keeps a value within what MCP clients accept.
const MCP_VALUE_CHARS: u32 = 40_000;

/// Runs a call here or in its browser, with the files that it reads and writes. Dropping the future cancels it.
pub async fn execute(mut call: Call, caller: Caller) -> Outcome {
    let spec = spec_of(&call.method)?;
    tenant::check(&call).map_err(|error| failed(&spec, error, EffectState::None))?;
    if let Some(folder) = call.scope.evidence.take() {
        return evidence::on_failure(&spec, call, &folder, caller).await;
    }
    contracts::inline(&mut call, caller == Caller::Shell)
        .map_err(|error| failed(&spec, error, EffectState::None))?;
    let home = Home::from_env()?;
    let scope = call.scope.clone();
    if spec.level == Level::Local {
        let answer = local::run(home.clone(), call, caller).await?;
        route::note_file(&home, scope, &answer.result).await;
        return Ok(answer);
    } else if spec.name == Upload::SPEC.name {
        return transfer::upload(&home, call, caller).await;
    } else if spec.name == Download::SPEC.name {
        return transfer::download(&home, call, caller).await;
    } else if spec.name == SessionStart::SPEC.name {
        lendtab_installers::harness::skill::refresh_quietly(&home);
    }
    if caller == Caller::Mcp && spec.name == Screenshot::SPEC.name {
        let asked = call.params["max_size"].as_u64().unwrap_or(u64::MAX);
        call.params["max_size"] = asked.min(MCP_PICTURE_SIDE).into();
    } else if caller == Caller::Mcp && spec.name == Evaluate::SPEC.name && call.params["max_chars"].is_null()
    {
        call.params["max_chars"] = MCP_VALUE_CHARS.into();
    }
    let destination =
        files::prepare(&mut call, caller).map_err(|error| failed(&spec, error, EffectState::None))?;
    let tenant = call.scope.tenant.clone();
    let mut answer = route::send(&home, &spec, call).await?;
    memory::name_known_flows(&home, tenant.as_deref(), &mut answer.notices).await;
    files::save(&spec, &mut answer.result, destination, caller)
        .map_err(|error| failed(&spec, error, EffectState::Committed))?;
    route::note_file(&home, scope, &answer.result).await;
    Ok(answer)
}

/// For a command that `execute` runs and that makes calls of its own: a future that recurs must be boxed.
pub fn execute_nested(call: Call, caller: Caller) -> BoxFuture<'static, Outcome> {
    Box::pin(execute(call, caller))
}

/// Zero, unless the answer reports that part of the work failed.
pub fn exit_code(spec: &Spec, answer: &Answer) -> u8 {
    if spec.name == Batch::SPEC.name {
        let report: Batched = typed(&answer.result).unwrap_or_default();
        return report.failed.map_or(0, |step| step.error.exit_code());
    }
    if spec.name == Replay::SPEC.name {
        let report: Replayed = typed(&answer.result).unwrap_or_default();
        return report.failed.map_or(0, |step| step.error.exit_code());
    }
    if spec.name == SessionImport::SPEC.name {
        let report: SessionImported = typed(&answer.result).unwrap_or_default();
        return report.failed.first().map_or(0, |tab| tab.reason.code().exit_code());
    }
    if spec.name != SessionStop::SPEC.name {
        return 0;
    }
    let report: SessionsStopped = typed(&answer.result).unwrap_or_default();
    let sessions = report.failed.iter().map(|failure| failure.code);
    let mut codes = sessions.chain(report.return_failures.iter().map(|failure| failure.code));
    codes.next().map_or(0, |code| code.exit_code())
}

/// Says what a failed command did, unless it is a read or the error already says.
pub fn failed(spec: &Spec, error: Error, state: EffectState) -> Error {
    if spec.effect == Effect::Read || error.effect_state.is_some() { error } else { error.with_effect(state) }
}

pub fn call_of<R: Request>(request: &R, scope: Scope) -> Call {
    Call { method: R::SPEC.name.into(), scope, params: json!(request) }
}

pub fn session_of(scope: &Scope) -> Result<&str> {
    scope.session.as_deref().ok_or_else(|| Error::new(Reason::SessionRequired, "no session was given"))
}

/// A call's parameters or result as their own type.
pub fn typed<T: DeserializeOwned>(value: &Value) -> Result<T> {
    T::deserialize(value).map_err(|cause| {
        Error::new(Reason::MalformedFrame, format!("the message is not what this bsk expects: {cause}"))
            .with_hint(Reason::UnknownMethod.hint())
    })
}
