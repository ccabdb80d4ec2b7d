//! Reading a file that the caller names.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use lendtab_protocol::Result;

use super::error::cannot;

/// A file, or standard input for `-`. It stops one byte past `limit`, so that the caller can refuse it.
pub fn read(source: &str, limit: u64) -> Result<Vec<u8>> {
    let path = Path::new(source);
    let input: Box<dyn Read> = match source {
        "-" => Box::new(io::stdin()),
        _ => Box::new(File::open(path).map_err(cannot("read", path))?),
    };
    let mut bytes = Vec::new();
    input.take(limit + 1).read_to_end(&mut bytes).map_err(cannot("read", path))?;
    Ok(bytes)
}

/// Whether `source` is standard input, or exists and is no ordinary file.
pub fn is_stream(source: &str) -> bool {
    source == "-" || fs::metadata(source).is_ok_and(|file| !file.is_file())
}
