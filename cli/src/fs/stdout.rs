//! Writing to standard output.

use std::io::{self, Write};

use lendtab_protocol::{Error, Reason, Result};

/// Prints whole lines. False once nobody is reading, which is no failure: `bsk observe | head` is fine.
pub fn print(text: &str) -> Result<bool> {
    let ending = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
    let mut stdout = io::stdout();
    match stdout.write_all([text, ending].concat().as_bytes()).and_then(|()| stdout.flush()) {
        Ok(()) => Ok(true),
        Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => Ok(false),
        Err(cause) => Err(unprinted(&cause)),
    }
}

pub fn unprinted(cause: &io::Error) -> Error {
    Error::new(Reason::LocalFailure, format!("cannot print the result: {cause}")).with_hint(
        "The command itself has run, so check before repeating an action. Send its output elsewhere.",
    )
}
