//! The messages between a client, the host and the extension.
//!
//! Both links carry frames of a 32-bit native-endian length and that many bytes of JSON.
//! The host answers the calls for site memory, and never looks inside another or its outcome.

pub mod pdf;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use self::pdf::PdfText;
use crate::{DialogAnswer, Error, Millis, Notices, Reason, Result, Spec, TabId};

/// Raised when a peer of the version before could misread a message.
pub const PROTOCOL_VERSION: u32 = 1;
pub const PRODUCT_VERSION: &str = env!("CARGO_PKG_VERSION");
/// The name under which browsers know the host.
pub const HOST_NAME: &str = "dev.lendtab.host";
/// Fixed by the `key` in the extension's manifest.
pub const EXTENSION_ID: &str = "decoekhbnohkchddhdpohbcahokboihl";
/// The id in Firefox's manifest.
pub const FIREFOX_EXTENSION_ID: &str = "lendtab@lendtab.dev";

/// Chrome closes the port when the host sends a larger frame.
pub const MAX_NATIVE_FRAME_BYTES: usize = 1024 * 1024;
/// The most that one call or outcome may hold, in however many chunks.
pub const MAX_MESSAGE_BYTES: usize = 64 * 1024 * 1024;
/// A chunk holds JSON text, which at most doubles when it is escaped again.
const CHUNK_BYTES: usize = MAX_NATIVE_FRAME_BYTES / 2 - 64;

/// Which session and tab a call is for, and how long it may take.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Scope {
    pub session: Option<String>,
    pub tab_id: Option<TabId>,
    pub timeout: Option<Millis>,
    /// Who is calling. A session that has an owner refuses everyone else.
    pub owner: Option<String>,
    pub takeover: bool,
    /// Whose token an HTTP call came with. A session exists only for the tenant that started it.
    pub tenant: Option<String>,
    /// Do not flash the window.
    pub silent: bool,
    /// After this long, answer `still_waiting` and let the call run on, with any prompt that it raised.
    /// Sending the same call again waits for that one, or gets its outcome. Cancelling still ends it.
    pub linger: Option<Millis>,
    /// What the agent is up to, for the person's feed.
    pub note: Option<String>,
    /// Why the window must come forward.
    pub foreground: Option<String>,
    pub dialog: DialogAnswer,
    /// What to enter in an accepted `prompt`.
    pub dialog_text: Option<String>,
    /// What must hold before an action. See [`crate::condition::Condition::parse_all`].
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub require: Vec<String>,
    /// What must hold after it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub expect: Vec<String>,
    /// What to ask the person before an action.
    pub confirm: Option<String>,
    /// The key under which an action is done at most once in its session.
    pub once: Option<String>,
    /// The folder in which the client saves a bundle if the call fails.
    #[serde(skip)]
    pub evidence: Option<String>,
}

impl Scope {
    /// The call's own timeout, or else the command's, with a minute more for a person who is asked first.
    pub fn time_allowed(&self, spec: &Spec) -> Millis {
        let to_answer = if self.confirm.is_some() { 60_000 } else { 0 };
        self.timeout.unwrap_or(Millis(spec.default_timeout.0 + to_answer))
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Call {
    /// The command's [`crate::Spec::name`].
    pub method: String,
    #[serde(default)]
    pub scope: Scope,
    pub params: Value,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Answer {
    pub result: Value,
    #[serde(default)]
    pub notices: Notices,
    /// Within the worker: the host is to answer with this instead.
    #[serde(skip)]
    pub from_file: Option<FilePiece>,
}

/// How a call ended: `{"Ok": answer}` or `{"Err": error}`.
pub type Outcome = Result<Answer>;

/// Who is speaking. This shape never changes, so any two versions can tell which is older.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Version {
    pub protocol: u32,
    pub product: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Client,
    Host,
    Extension,
}

impl Version {
    pub fn current() -> Self {
        Self { protocol: PROTOCOL_VERSION, product: PRODUCT_VERSION.into() }
    }

    /// Checks that two sides speak one protocol; the error names the one to update.
    pub fn agree(one: (Side, &Self), other: (Side, &Self)) -> Result<()> {
        if one.1.protocol == other.1.protocol {
            return Ok(());
        }
        let (older, newer) = if one.1.protocol < other.1.protocol { (one, other) } else { (other, one) };
        let name = |side| match side {
            Side::Client => "bsk",
            Side::Host => "host",
            Side::Extension => "extension",
        };
        let label = |(side, version): (Side, &Self)| {
            format!("{} {} (protocol {})", name(side), version.product, version.protocol)
        };
        let hint = match older.0 {
            Side::Client => "Update bsk: the one you ran is older than the one the browser uses.",
            Side::Host => "Update the host: run `bsk install` with the newer bsk, then reload the extension.",
            Side::Extension => {
                "Update the extension: run `bsk install`, then reload it at chrome://extensions, or install it again at about:addons."
            }
        };
        let message = format!("{} is older than {}", label(older), label(newer));
        Err(Error::new(Reason::VersionMismatch, message).with_hint(hint).with_data("update", name(older.0)))
    }
}

/// What a client sends: `hello`, then calls. Closing the connection cancels its calls.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FromClient {
    Hello(Version),
    /// `call` is a [`Call`]; `id` is the client's own.
    Call {
        id: u64,
        call: Box<RawValue>,
    },
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToClient {
    Hello(HostInfo),
    /// `outcome` is an [`Outcome`].
    Reply {
        id: u64,
        outcome: Box<RawValue>,
    },
    /// The host will not serve this connection, and closes it.
    Refused(Error),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct HostInfo {
    pub version: Version,
    pub pid: u32,
    pub started_at_ms: u64,
    /// The profile's name, if `bsk browser launch` started the browser.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub launched: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToExtension {
    /// Answers the extension's `hello`.
    Hello(Version),
    /// Follows `hello` in a browser that `bsk browser launch` started.
    Launched,
    /// Follows `hello` where Firefox was told to show no window, which its extensions cannot see.
    Headless,
    /// `id` is unique for this host's life.
    Call {
        id: u64,
        call: Box<RawValue>,
    },
    Cancel {
        id: u64,
    },
    Chunk(Chunk),
    /// Answers `read_pdf`.
    PdfRead {
        id: u64,
        text: PdfText,
    },
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FromExtension {
    /// The first message on a port. `instance_id` is eight hex digits, fixed for the browser profile.
    Hello {
        version: Version,
        instance_id: String,
    },
    Reply {
        id: u64,
        outcome: Box<RawValue>,
    },
    /// Has the host answer a call with part of a finished download, which an extension cannot read.
    ReplyFromFile {
        id: u64,
        piece: FilePiece,
    },
    /// Asks for the text of a file, given in base64. `id` is the extension's own.
    ReadPdf {
        id: u64,
        data: String,
    },
    /// An entry for a session's journal, already masked.
    Journal {
        id: JournalId,
        entry: Box<RawValue>,
    },
    /// A line for the host's log.
    Log {
        message: String,
    },
    /// Has the host exit, so that the extension can start the one that is installed now.
    Dismiss,
    /// The worker lost its memory: no call in flight will be answered.
    Panicked {
        message: String,
    },
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct JournalId {
    pub session: String,
    /// Names are used again. Without this, the latest session of the name is meant.
    pub created_at_ms: Option<u64>,
    pub tenant: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct FilePiece {
    pub path: PathBuf,
    /// Of the whole file.
    pub byte_size: u64,
    pub offset: u64,
}

/// Part of the JSON text of a message too large for one frame. Chunks of two messages never interleave.
#[derive(Debug, Serialize, Deserialize)]
pub struct Chunk {
    pub text: String,
    pub last: bool,
}

impl Chunk {
    /// Cuts a message so that each piece fits a native frame.
    pub fn split(mut json: &str) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || {
            let end = (1..=CHUNK_BYTES.min(json.len())).rev().find(|&end| json.is_char_boundary(end))?;
            let (text, rest) = json.split_at(end);
            json = rest;
            Some(Self { text: text.into(), last: rest.is_empty() })
        })
    }

    /// Adds this chunk to `pending`, and gives the whole message after the last one.
    pub fn join(self, pending: &mut String) -> Option<String> {
        pending.push_str(&self.text);
        self.last.then(|| std::mem::take(pending))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chunks_fit_a_frame_and_join_up() {
        for filler in ["\"", "é", "🌱a", "\u{1}"] {
            let json = serde_json::to_string(&filler.repeat(700_000)).unwrap();
            let mut pending = String::new();
            let mut whole = None;
            for chunk in Chunk::split(&json) {
                let frame = serde_json::to_string(&ToExtension::Chunk(chunk)).unwrap();
                assert!(frame.len() <= MAX_NATIVE_FRAME_BYTES);
                let Ok(ToExtension::Chunk(chunk)) = serde_json::from_str(&frame) else { panic!() };
                whole = chunk.join(&mut pending);
            }
            assert_eq!(whole, Some(json));
        }
    }

    #[test]
    fn a_mismatch_names_the_older_side() {
        let (old, new) = (Version { protocol: 0, product: "0.0.1".into() }, Version::current());
        let stale = |one, other| Version::agree(one, other).unwrap_err().data["update"].clone();
        assert_eq!(stale((Side::Extension, &old), (Side::Host, &new)), "extension");
        assert_eq!(stale((Side::Extension, &new), (Side::Host, &old)), "host");
        assert!(Version::agree((Side::Client, &new), (Side::Host, &new)).is_ok());
    }
}
