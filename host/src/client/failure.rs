//! The ways in which a call can fail to get through.

use lendtab_protocol::Error;
use serde::{Deserialize, Serialize};

/// Why a call has no outcome.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Failure {
    /// Nobody took the connection. The host may be restarting.
    Absent,
    /// The call never reached the extension.
    Refused(Error),
    /// The call was sent, and what became of it is unknown.
    Lost(Error),
}
