//! Replaying a flow by its name, and counting how that went.

use std::path::Path;

use lendtab_host::memory::{Ask, Tally};
use lendtab_protocol::commands::{MemoryShow, Replay, Replayed, StoppedStep};
use lendtab_protocol::flow::{FlowName, FlowSummary};
use lendtab_protocol::wire::Scope;
use lendtab_protocol::{Code, EffectState, Error, Reason, Result};

use super::flows::{memory, show};
use crate::commands::context::Context;
use crate::commands::subcalls::Subcalls;
use crate::commands::traces;

/// The flow that `replay`'s argument names, unless it is a file's name. A tenant has no files.
pub fn flow_meant(source: &str, scope: &Scope) -> Option<FlowName> {
    let is_file = || scope.tenant.is_none() && Path::new(source).is_file();
    source.parse().ok().filter(|_| !is_file())
}

pub async fn replay(name: FlowName, request: Replay, scope: &Scope, subcalls: &Subcalls) -> Result<Replayed> {
    let flow = show(MemoryShow { name: name.clone() }, subcalls).await.map_err(|error| {
        let message = format!("there is no flow or file named {name}");
        let error = if error.reason == Reason::FlowNotFound { Error { message, ..error } } else { error };
        error.with_effect(EffectState::None)
    })?;
    let context = Context { caller: subcalls.caller, ..subcalls.context };
    let report = traces::replay(&flow.trace, &request.overrides, request.from, scope, context).await?;
    // Part of a flow proves nothing about the whole.
    if request.from.is_some_and(|from| from > 1) || report.failed.as_ref().is_some_and(is_not_the_flows_fault)
    {
        subcalls.note(format!("this replay is not counted for {name}, as it did not try the whole flow"));
        return Ok(report);
    }
    let failed_step = report.failed.as_ref().map(|step| step.id);
    let tally = Tally { name, trace: flow.trace, failed_step, targets: targets(&report) };
    subcalls.note(match memory::<FlowSummary>(subcalls, Ask::Count(tally.into())).await {
        Ok(FlowSummary { name, successes, failures, .. }) => {
            format!("flow {name}: {successes} ok, {failures} failed")
        }
        Err(error) => format!("this replay is not counted: {}", error.message),
    });
    Ok(report)
}

/// The person refused or stopped it, or the browser went away.
fn is_not_the_flows_fault(StoppedStep { error, .. }: &StoppedStep) -> bool {
    use Code::*;
    matches!(
        error.reason.code(),
        PermissionDenied | UserAborted | Cancelled | ProtocolError | NoBrowserConnected | Local
    ) || matches!(
        error.reason,
        Reason::ConfirmationTimeout | Reason::PersonActive | Reason::SessionNotFound | Reason::WorkerPanicked
    )
}

/// The steps whose targets were looked for, and whether each was found.
fn targets(report: &Replayed) -> Vec<(usize, bool)> {
    let found = report.steps.iter().filter(|step| step.found.is_some()).map(|step| (step.id, true));
    let last = report.failed.as_ref().and_then(|step| {
        let was_missed = matches!(step.error.reason, Reason::TargetNotFound | Reason::AmbiguousTarget);
        (was_missed || step.found.is_some()).then_some((step.id, step.found.is_some()))
    });
    found.chain(last).collect()
}
