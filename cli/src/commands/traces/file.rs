//! Reading and writing a trace's file.

use std::path::Path;

use lendtab_host::atomic;
use lendtab_protocol::commands::Traced;
use lendtab_protocol::trace::Trace;
use lendtab_protocol::wire::Scope;
use lendtab_protocol::{Error, Reason, Result};

use super::format::parse;
use crate::commands::context::Caller;
use crate::fs::{self, cannot, is_stream};

const MAX_BYTES: u64 = 32 * 1024 * 1024;

/// From a file, from standard input, or from `source` itself if that is JSON.
pub fn load(source: &str, scope: &Scope, caller: Caller) -> Result<Trace> {
    if source.trim_start().starts_with('{') {
        return parse("the trace", source.as_bytes());
    }
    parse(source, &read(source, MAX_BYTES, scope, caller)?)
}

/// A file that this caller may read, whole.
pub fn read(source: &str, limit: u64, scope: &Scope, caller: Caller) -> Result<Vec<u8>> {
    if scope.tenant.is_some() {
        return Err(Error::new(Reason::NotForTenants, "an HTTP client cannot reach the server's files")
            .with_hint("Pass the trace's JSON itself, and its values as --set."));
    }
    let refuse = |problem: &str, hint| {
        Err(Error::new(Reason::InvalidArgument, format!("{source} {problem}")).with_hint(hint))
    };
    if caller == Caller::Mcp && is_stream(source) {
        return refuse("is not an ordinary file", "Name a file.");
    }
    match fs::read(source, limit)? {
        bytes if bytes.len() as u64 > limit => {
            refuse(&format!("is over the limit of {limit} bytes"), "Make it shorter.")
        }
        bytes => Ok(bytes),
    }
}

/// Writes the trace if there is a path.
pub fn deliver(trace: Trace, out: Option<&str>) -> Result<Traced> {
    let json = || serde_json::to_string_pretty(&trace).unwrap_or_default() + "\n";
    let output = out.map(|out| write(out, &json())).transpose()?;
    Ok(Traced { output, trace, window_closed: None })
}

/// Writes all at once, and for the file's owner alone. Gives the whole path.
pub fn write(out: &str, text: &str) -> Result<String> {
    let written = fs::writable(out).and_then(|path| {
        // Renaming would replace a device or a link, where the caller means what is behind it.
        if path.exists() && !path.is_file() {
            return std::fs::write(&path, text).map(|()| path);
        }
        atomic::write(&path.canonicalize().unwrap_or(path.clone()), text.as_bytes()).map(|()| path)
    });
    written.map(|path| path.display().to_string()).map_err(cannot("write", Path::new(out)))
}
