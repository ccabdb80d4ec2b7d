//! The host's half: carrying out an [`Ask`].

use std::io::{Read, Write};

use lendtab_protocol::commands::{FlowForgotten, Flows, UnreadableFlow};
use lendtab_protocol::wire::{Answer, Call, MAX_MESSAGE_BYTES, Outcome};
use lendtab_protocol::{Error, Reason, Result};
use serde_json::json;
use serde_json::value::{RawValue, to_raw_value};

use super::flows;
use super::request::{Ask, METHOD};
use super::store::Store;
use crate::Home;

/// Goes by the first bytes, so that no other call has to be parsed.
pub(crate) fn is_memory_call(call: &RawValue) -> bool {
    let method = call.get().strip_prefix(r#"{"method":""#).and_then(|rest| rest.strip_prefix(METHOD));
    method.is_some_and(|rest| rest.starts_with('"'))
}

/// The outcome of a call, as JSON. It waits for the disk and for other writers.
pub(crate) fn answer(home: &Home, call: &str) -> Box<RawValue> {
    let malformed = |cause: serde_json::Error| {
        Error::new(Reason::MalformedFrame, format!("not a call for site memory: {cause}"))
            .with_hint(Reason::UnknownMethod.hint())
    };
    let outcome = serde_json::from_str::<Call>(call).map_err(malformed).and_then(|call| {
        execute(home, call.scope.tenant.as_deref(), serde_json::from_value(call.params).map_err(malformed)?)
    });
    to_raw_value(&outcome).unwrap_or_default()
}

/// Runs as a host for the one call on standard input.
pub fn serve_one_call() -> Result<()> {
    let failed = |cause| Error::new(Reason::LocalFailure, format!("cannot serve the call: {cause}"));
    let mut call = String::new();
    std::io::stdin().take(MAX_MESSAGE_BYTES as u64).read_to_string(&mut call).map_err(failed)?;
    let outcome = answer(&Home::from_env()?, &call);
    writeln!(std::io::stdout(), "{outcome}").map_err(failed)
}

pub(super) fn execute(home: &Home, tenant: Option<&str>, ask: Ask) -> Outcome {
    let is_plain =
        |id: &str| id.len() <= 64 && id.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    if !tenant.is_none_or(is_plain) {
        return Err(Error::new(Reason::InvalidArgument, "that is no tenant's id"));
    }
    let folder_path = home.memory_folder(tenant);
    let result = match ask {
        Ask::List { thorough } => json!(list(&Store::open(&folder_path)?, thorough)?),
        Ask::Get(name) => json!(Store::open(&folder_path)?.flow(&name)?),
        Ask::Save { flow, overwrite } => json!(flows::save(&Store::lock(&folder_path)?, *flow, overwrite)?),
        Ask::Import { flows, file, overwrite } => {
            json!(flows::import(&Store::lock(&folder_path)?, flows, &file, overwrite)?)
        }
        Ask::Forget(name) => {
            Store::lock(&folder_path)?.remove(&name)?;
            json!(FlowForgotten { forgotten: name })
        }
        Ask::Count(replay) => json!(flows::count(&Store::lock(&folder_path)?, *replay)?),
    };
    Ok(Answer { result, ..Answer::default() })
}

fn list(store: &Store, thorough: bool) -> Result<Flows> {
    let mut listed = Flows::default();
    for name in store.names()? {
        match if thorough { store.flow(&name).map(|flow| flow.summary) } else { store.summary(&name) } {
            Ok(summary) => listed.flows.push(summary),
            // It was forgotten just now.
            Err(error) if error.reason == Reason::FlowNotFound => {}
            Err(error) => listed.unreadable.push(UnreadableFlow { name, message: error.message }),
        }
    }
    Ok(listed)
}
