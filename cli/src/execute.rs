//! Carrying out one call, for any front end.

use lendtab_host::Home;
use lendtab_protocol::commands::{
    Batch, Batched, Download, Evaluate, Screenshot, SessionStop, SessionsStopped, Upload, spec_of,
};
use lendtab_protocol::wire::{Answer, Call, Outcome};
use lendtab_protocol::{Effect, EffectState, Error, Level, Reason, Request, Result, Spec};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{files, local, route, transfer};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Caller {
    Shell,
    /// Standard input carries the protocol, and pictures stay in the result.
    Mcp,
}

/// Defaults that keep a result within what MCP clients and models accept.
const MCP_BOUNDS: [(&str, &str, u32); 2] =
    [(Screenshot::SPEC.name, "max_size", 1999), (Evaluate::SPEC.name, "max_chars", 40_000)];

/// Runs a call here or in its browser, with the files that it reads and writes. Dropping the future cancels it.
pub async fn execute(mut call: Call, caller: Caller) -> Outcome {
    let spec = spec_of(&call.method)?;
    let home = Home::from_env()?;
    if spec.level == Level::Local {
        return local::run(home, call, caller).await;
    } else if spec.name == Upload::SPEC.name {
        return transfer::upload(&home, call, caller).await;
    } else if spec.name == Download::SPEC.name {
        return transfer::download(&home, call, caller).await;
    }
    for (method, bound, default) in MCP_BOUNDS {
        if caller == Caller::Mcp && spec.name == method && call.params[bound].is_null() {
            call.params[bound] = default.into();
        }
    }
    let destination =
        files::prepare(&mut call, caller).map_err(|error| failed(&spec, error, EffectState::None))?;
    let mut answer = route::send(&home, &spec, call).await?;
    files::save(&spec, &mut answer.result, destination, caller)
        .map_err(|error| failed(&spec, error, EffectState::Committed))?;
    Ok(answer)
}

/// Zero, unless the answer reports that part of the work failed.
pub fn exit_code(spec: &Spec, answer: &Answer) -> u8 {
    if spec.name == Batch::SPEC.name {
        let report: Batched = typed(&answer.result).unwrap_or_default();
        return report.failed.map_or(0, |step| step.error.exit_code());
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

/// A call's parameters or result as their own type.
pub fn typed<T: DeserializeOwned>(value: &Value) -> Result<T> {
    T::deserialize(value).map_err(|cause| {
        Error::new(Reason::MalformedFrame, format!("the message is not what this bsk expects: {cause}"))
            .with_hint(Reason::UnknownMethod.hint())
    })
}
