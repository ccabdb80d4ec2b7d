//! Site memory. A host carries out these calls itself, and nothing else writes the files.

mod client;
mod keeping;
mod shelf;
#[cfg(test)]
mod tests;

use std::io::{Read, Write};

use lendtab_protocol::commands::{FlowForgotten, Flows, UnreadableFlow};
use lendtab_protocol::flow::{Flow, FlowName};
use lendtab_protocol::trace::Trace;
use lendtab_protocol::wire::{Answer, Call, MAX_MESSAGE_BYTES, Outcome};
use lendtab_protocol::{Error, Reason, Result};
use serde::{Deserialize, Serialize};
use serde_json::json;
use serde_json::value::{RawValue, to_raw_value};

pub use self::client::ask;
pub use self::keeping::site_of;
use self::shelf::Shelf;
use crate::Home;

/// The method of a call whose `params` are an [`Ask`].
const METHOD: &str = "memory";
/// The first argument of a host that has no browser, and ends after one such call.
pub const ONE_CALL_HOST: &str = "--host-for-one-call";

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ask {
    /// Gives [`Flows`]. Only a thorough listing finds damage past a flow's summary.
    List {
        thorough: bool,
    },
    /// Gives a [`Flow`].
    Get(FlowName),
    /// Gives `FlowSaved`.
    Save {
        flow: Box<Flow>,
        overwrite: bool,
    },
    /// Gives `FlowsImported`.
    Import {
        flows: Vec<Flow>,
        file: String,
        overwrite: bool,
    },
    Forget(FlowName),
    /// Gives the flow's new summary.
    Count(Box<Tally>),
}

/// How a replay of a flow went.
#[derive(Debug, Serialize, Deserialize)]
pub struct Tally {
    pub name: FlowName,
    /// As it was read, since the flow may have been replaced meanwhile.
    pub trace: Trace,
    pub failed_step: Option<usize>,
    /// The steps whose targets were looked for, and whether each was found.
    pub targets: Vec<(usize, bool)>,
}

impl Ask {
    fn writes(&self) -> bool {
        !matches!(self, Self::List { .. } | Self::Get(_))
    }
}

/// Goes by the first bytes, so that no other call has to be parsed.
pub(crate) fn is_asked(call: &RawValue) -> bool {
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
        carry_out(home, call.scope.tenant.as_deref(), serde_json::from_value(call.params).map_err(malformed)?)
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

fn carry_out(home: &Home, tenant: Option<&str>, ask: Ask) -> Outcome {
    let is_plain =
        |id: &str| id.len() <= 64 && id.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    if !tenant.is_none_or(is_plain) {
        return Err(Error::new(Reason::InvalidArgument, "that is no tenant's id"));
    }
    let place = home.memory_folder(tenant);
    let result = match ask {
        Ask::List { thorough } => json!(list(&Shelf::open(&place)?, thorough)?),
        Ask::Get(name) => json!(Shelf::open(&place)?.flow(&name)?),
        Ask::Save { flow, overwrite } => json!(keeping::save(&Shelf::lock(&place)?, *flow, overwrite)?),
        Ask::Import { flows, file, overwrite } => {
            json!(keeping::import(&Shelf::lock(&place)?, flows, &file, overwrite)?)
        }
        Ask::Forget(name) => {
            Shelf::lock(&place)?.remove(&name)?;
            json!(FlowForgotten { forgotten: name })
        }
        Ask::Count(replay) => json!(keeping::count(&Shelf::lock(&place)?, *replay)?),
    };
    Ok(Answer { result, ..Answer::default() })
}

fn list(shelf: &Shelf, thorough: bool) -> Result<Flows> {
    let mut listed = Flows::default();
    for name in shelf.names()? {
        match if thorough { shelf.flow(&name).map(|flow| flow.summary) } else { shelf.summary(&name) } {
            Ok(summary) => listed.flows.push(summary),
            // It was forgotten just now.
            Err(error) if error.reason == Reason::FlowNotFound => {}
            Err(error) => listed.unreadable.push(UnreadableFlow { name, message: error.message }),
        }
    }
    Ok(listed)
}
