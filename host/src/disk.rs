//! The error for work on a file that failed.

use std::io::{self, ErrorKind};

use lendtab_protocol::{Error, Reason};

/// `attempt` is such as "cannot write /a". The hint fits the cause, which is not always the path.
pub fn failure(attempt: &str, cause: &io::Error) -> Error {
    let error = Error::new(Reason::LocalFailure, format!("{attempt}: {cause}"));
    match hint(cause) {
        Some(hint) => error.with_hint(hint),
        None => error,
    }
}

pub fn hint(cause: &io::Error) -> Option<&'static str> {
    match cause.kind() {
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => {
            Some("That disk is full. Make room, or use another.")
        }
        ErrorKind::FileTooLarge => {
            Some("Raise the limit on a file's size (`ulimit -f`), or use another disk.")
        }
        ErrorKind::ReadOnlyFilesystem => {
            Some("That disk is read-only. Mount it for writing, or use another.")
        }
        ErrorKind::OutOfMemory => Some("Raise the limit on memory (`ulimit -v`), or use a smaller file."),
        _ => None,
    }
}
