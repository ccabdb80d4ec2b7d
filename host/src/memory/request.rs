//! What a client can ask of site memory.

use lendtab_protocol::flow::{Flow, FlowName};
use lendtab_protocol::trace::Trace;
use serde::{Deserialize, Serialize};

/// The method of a call whose `params` are an [`Ask`].
pub const METHOD: &str = "memory";
/// The first argument of a host that has no browser, and ends after one such call.
pub const ONE_CALL_HOST: &str = "--host-for-one-call";

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ask {
    /// Gives `Flows`. Only a thorough listing finds damage past a flow's summary.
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
    pub(super) fn writes(&self) -> bool {
        !matches!(self, Self::List { .. } | Self::Get(_))
    }
}
