//! `bsk batch`: every step is checked first, and then each runs as its own command would.

mod script;

use lendtab_protocol::commands::{
    Batch, Batched, FailedStep, Logs, RecordStart, RecordStop, Replay, SessionImport, SessionStart,
    SessionStop, Stepped,
};
use lendtab_protocol::wire::{Call, Scope};
use lendtab_protocol::{EffectState, Request, Result, Spec, Target, Tool};

use self::script::{Line, invalid};
use super::context::{Caller, Context};
use super::{conditions, tenant};
use crate::args::{self, Action, scope};
use crate::client::{session_of, typed};
use crate::fs::read;

/// Commands that never end, that have steps of their own, or that begin or end a session.
const NOT_STEPS: [&str; 8] = [
    Batch::SPEC.name,
    Logs::SPEC.name,
    RecordStart::SPEC.name,
    RecordStop::SPEC.name,
    Replay::SPEC.name,
    SessionImport::SPEC.name,
    SessionStart::SPEC.name,
    SessionStop::SPEC.name,
];

pub async fn run(batch: Batch, scope: &Scope, context: Context) -> Result<Batched> {
    let calls =
        prepare(batch, scope, context.caller).map_err(|error| error.with_effect(EffectState::None))?;
    let mut report = Batched { total: calls.len(), ..Default::default() };
    for (line, call) in calls {
        let command = call.method.clone();
        match context.execute(call).await {
            Ok(answer) => {
                report.steps.push(Stepped { line, command, result: answer.result, notices: answer.notices })
            }
            Err(error) => {
                let hint = error.hint().to_owned();
                report.failed = Some(FailedStep { line, command, error: error.with_hint(hint) });
                break;
            }
        }
    }
    Ok(report)
}

fn prepare(Batch { script, steps }: Batch, scope: &Scope, caller: Caller) -> Result<Vec<(usize, Call)>> {
    let lines = match script.as_deref() {
        None if !steps.is_empty() || caller == Caller::Mcp => script::from_list(steps)?,
        None if std::io::IsTerminal::is_terminal(&std::io::stdin()) => {
            return Err(invalid("no steps were given", "Name a file, pipe the steps in, or pass --step."));
        }
        source => script::from_file(&read(source.unwrap_or("-"), script::MAX_BYTES as u64)?)?,
    };
    let checked = |line: &Line| Ok((line.number, call(line, scope).map_err(|error| line.blame(error))?));
    lines.iter().map(checked).collect()
}

fn call(line: &Line, batch: &Scope) -> Result<Call> {
    let invocation = args::parse(&line.words).map_err(|usage| {
        let problem = if usage.use_stderr() { args::complaint(&usage) } else { "help is not a step".into() };
        invalid(problem, "No step has run. Quote a value that has spaces; see the command's --help.")
    })?;
    let is_step = |spec: &Spec| spec.tool != Tool::Internal && !NOT_STEPS.contains(&spec.name);
    let (spec, mut call) = match invocation.action? {
        Action::Call(definition, call) if is_step(&definition.spec) => (definition.spec, call),
        _ => return Err(invalid("this command cannot be a step", "Run it by itself.")),
    };
    if call.params["text"]["value_file"] == "-" {
        return Err(invalid("a step cannot read standard input", "Pass --value, or name a file."));
    }
    check_target(&call)?;
    call.scope.note = call.scope.note.or(batch.note.clone());
    if !invocation.names_owner {
        call.scope.owner.clone_from(&batch.owner);
    }
    call.scope.takeover |= batch.takeover;
    call.scope.silent |= batch.silent;
    call.scope.tenant.clone_from(&batch.tenant);
    tenant::check(&call)?;
    conditions::inline(&mut call, false)?;
    if scope::takes(&spec, "session") {
        // The step's own flag wins, then the batch's, and the variable comes last.
        if !invocation.names_session {
            call.scope.session = batch.session.clone();
        }
        session_of(&call.scope)?;
    }
    if scope::takes(&spec, "tab_id") && call.scope.session == batch.session {
        call.scope.tab_id = call.scope.tab_id.or(batch.tab_id);
    }
    Ok(call)
}

/// The parser lets a target be left out, since there are several ways to give one.
fn check_target(Call { method, params, .. }: &Call) -> Result<()> {
    let needs_one = match method.as_str() {
        "upload" | "fill" | "select" | "check" | "uncheck" | "focus" | "blur" | "scroll-to" => true,
        "click" | "hover" => params["offset"]["x"].is_null(),
        _ => false,
    };
    if needs_one { typed::<Target>(&params["target"])?.required().map(drop) } else { Ok(()) }
}
