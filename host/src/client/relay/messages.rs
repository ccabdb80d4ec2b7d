//! The messages between a client and a host, and a few more, as one relay stands for every browser.

use lendtab_protocol::wire::{HostInfo, JournalId, Version};
use lendtab_protocol::{Error, Result};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::client::failure::Failure;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToRelay {
    Hello(Version),
    /// Without `browser`, the call goes to the first one.
    Call {
        id: u64,
        browser: Option<String>,
        call: Box<RawValue>,
    },
    Cancel {
        id: u64,
    },
    /// Asks where hosts listen.
    Sockets {
        id: u64,
    },
    Log {
        id: u64,
    },
    Journal {
        id: u64,
        journal: JournalId,
    },
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FromRelay {
    Hello(HostInfo),
    Refused(Error),
    Reply {
        id: u64,
        outcome: Box<RawValue>,
        host: HostInfo,
    },
    Failed {
        id: u64,
        failure: Failure,
    },
    /// Answers `sockets`, `log` and `journal`.
    Lines {
        id: u64,
        lines: Result<Vec<String>>,
    },
}
