//! Writing to standard output.

use std::io::{self, Write};

use lendtab_protocol::{Error, Reason, Result};

/// Prints whole lines. False once nobody is reading, which is no failure: `bsk observe | head` is fine.
pub fn print(text: &str) -> Result<bool> {
    let ending = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
    match io::stdout().write_all([text, ending].concat().as_bytes()) {
        Ok(()) => Ok(true),
        Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => Ok(false),
        Err(cause) => Err(Error::new(Reason::LocalFailure, format!("cannot print the result: {cause}"))),
    }
}
