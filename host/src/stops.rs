//! How `bsk daemon stop` reaches a `bsk daemon start --foreground`, which may be in another sandbox.

use std::fs::OpenOptions;
use std::io;
use std::time::SystemTime;

use crate::Home;

/// An empty file, of which only the time counts.
const MARK: &str = "stopped";

pub fn note(home: &Home) -> io::Result<()> {
    let folder = home.run_folder().create()?;
    folder.file(MARK, OpenOptions::new().write(true).create(true))?.set_modified(SystemTime::now())
}

pub fn latest(home: &Home) -> Option<SystemTime> {
    let folder = home.run_folder().open().ok()?;
    folder.entry(MARK).symlink_metadata().ok()?.modified().ok()
}
