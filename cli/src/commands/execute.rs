//! Carrying out one call, for any front end.

use futures_util::future::BoxFuture;
use lendtab_host::Home;
use lendtab_protocol::commands::{
    Batch, Batched, Download, Evaluate, Replay, Replayed, Screenshot, SessionImport, SessionImported,
    SessionStart, SessionStop, SessionsStopped, Upload, spec_of,
};
use lendtab_protocol::wire::{Answer, Call, Outcome};
use lendtab_protocol::{Definition, EffectState, Level, Request, Result, Spec};

use super::context::{Caller, Context, Executor};
use super::{conditions, evidence, files, local, memory, tenant, transfer};
use crate::client::{failed, route, typed};

/// A model's API refuses the whole conversation over one larger picture, so no argument raises this.
const MCP_PICTURE_SIDE: u64 = 1999;
/// A default that keeps a value within what MCP clients accept.
const MCP_VALUE_CHARS: u32 = 40_000;

/// Runs a call here or in its browser, with the files that it reads and writes. Dropping the future cancels it.
pub async fn execute(mut call: Call, caller: Caller) -> Outcome {
    let context = Context { caller, executor: &Nested };
    let spec = spec_of(&call.method)?;
    tenant::check(&call).map_err(|error| failed(&spec, error, EffectState::None))?;
    if let Some(folder) = call.scope.evidence.take() {
        return evidence::on_failure(&spec, call, &folder, context).await;
    }
    conditions::inline(&mut call, caller == Caller::Shell)
        .map_err(|error| failed(&spec, error, EffectState::None))?;
    let home = Home::from_env()?;
    let scope = call.scope.clone();
    if spec.level == Level::Local {
        let answer = local::run(home.clone(), call, context).await?;
        route::add_to_receipt(&home, scope, &answer.result).await;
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
    route::add_to_receipt(&home, scope, &answer.result).await;
    Ok(answer)
}

struct Nested;

impl Executor for Nested {
    fn execute(&self, call: Call, caller: Caller) -> BoxFuture<'static, Outcome> {
        Box::pin(execute(call, caller))
    }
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

/// The plain output of a command, followed by its notices.
pub fn plain(definition: &Definition, answer: &Answer) -> Result<String> {
    let mut text = (definition.plain)(&answer.result)?;
    for line in answer.notices.lines() {
        if !text.is_empty() && !text.ends_with('\n') {
            text.push('\n');
        }
        text.push_str(&line);
    }
    Ok(text)
}
