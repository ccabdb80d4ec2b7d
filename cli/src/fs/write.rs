//! Writing a file that the caller names.

use std::fs::OpenOptions;
use std::io;
use std::path::PathBuf;

/// Tries the destination without changing it.
pub fn writable(out: &str) -> io::Result<PathBuf> {
    let path = std::path::absolute(out)?;
    if path.is_dir() || out.ends_with(std::path::is_separator) {
        return Err(io::ErrorKind::IsADirectory.into());
    } else if path.is_file() {
        OpenOptions::new().write(true).open(&path)?;
    } else if !path.try_exists()? {
        // The error's own text would name the temporary file.
        tempfile::tempfile_in(path.parent().unwrap_or(&path)).map_err(|cause| cause.kind())?;
    }
    Ok(path)
}
