//! The client's half: getting an [`Ask`] to a host of the home, whether or not a browser has started one.

use std::process::Stdio;
use std::time::Duration;

use lendtab_protocol::wire::{Call, Outcome, Scope};
use lendtab_protocol::{EffectState, Error, Reason, Result};
use serde::de::DeserializeOwned;
use serde_json::json;
use tokio::io::AsyncWriteExt;
use tokio::process::Command;

use super::request::{Ask, METHOD, ONE_CALL_HOST};
use crate::Home;
use crate::client::relay::Link;
use crate::client::{Failure, discover};

/// A writer that has been suspended keeps its lock.
const TIMEOUT: Duration = Duration::from_secs(30);

/// Each tenant has a memory of its own, and the person's is the one without a tenant.
pub async fn ask<T: DeserializeOwned>(home: &Home, tenant: Option<&str>, ask: Ask) -> Result<T> {
    let writes = ask.writes();
    let outcome = tokio::time::timeout(TIMEOUT, deliver(home, tenant, ask)).await.unwrap_or_else(|_| {
        Err(with_unknown_effect(Error::new(
            Reason::DeadlineExceeded,
            "site memory did not answer within 30s",
        )))
    });
    let answer = outcome.map_err(|error| {
        let state = error.effect_state.unwrap_or(EffectState::None);
        Error { effect_state: writes.then_some(state), ..error }
    })?;
    serde_json::from_value(answer.result).map_err(|cause| {
        Error::new(Reason::MalformedFrame, format!("the host's reply cannot be read: {cause}"))
            .with_hint(Reason::UnknownMethod.hint())
    })
}

async fn deliver(home: &Home, tenant: Option<&str>, ask: Ask) -> Outcome {
    // Behind a relay the memory is the other machine's.
    let is_here = Link::from_env().await?.is_none();
    if is_here && !ask.writes() {
        return super::server::execute(home, tenant, ask);
    }
    let scope = Scope { tenant: tenant.map(String::from), ..Scope::default() };
    let call = Call { method: METHOD.into(), scope, params: json!(ask) };
    for endpoint in discover(home).await? {
        match endpoint.call(&call).await {
            Ok((_, outcome)) => return outcome,
            Err(Failure::Absent) => {}
            Err(Failure::Refused(error)) => return Err(error),
            Err(Failure::Lost(error)) => return Err(with_unknown_effect(error)),
        }
    }
    if !is_here {
        return Err(Error::new(Reason::NoBrowser, "no browser is connected behind the relay"));
    }
    through_one_call_host(home, &call).await
}

async fn through_one_call_host(home: &Home, call: &Call) -> Outcome {
    let failed = |cause| Error::new(Reason::LocalFailure, format!("cannot run a host: {cause}"));
    let mut command = Command::new(std::env::current_exe().map_err(failed)?);
    command.arg(ONE_CALL_HOST).env("BSK_HOME", home.path()).kill_on_drop(true);
    let mut host = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().map_err(failed)?;
    if let Some(mut input) = host.stdin.take() {
        input.write_all(json!(call).to_string().as_bytes()).await.map_err(failed)?;
    }
    let output = host.wait_with_output().await.map_err(failed).map_err(with_unknown_effect)?;
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| {
        Err(with_unknown_effect(Error::new(
            Reason::ConnectionLost,
            format!("the host ended with {}", output.status),
        )))
    })
}

fn with_unknown_effect(error: Error) -> Error {
    error.with_effect(EffectState::Unknown).with_hint("Run `bsk memory list` to see where things stand.")
}
