//! Setting up agent harnesses: the skill, and the `lendtab` server in each one's MCP configuration.

mod checks;
pub mod config;
mod entry;
mod in_place;
pub mod server;
mod setup_record;
pub mod skill;
mod table;

use std::fmt;
use std::path::PathBuf;

pub use checks::{Finding, Repair, findings};
use lendtab_host::Home;
use lendtab_protocol::Result;
use lendtab_protocol::text::one_line;
use serde::Serialize;
pub use table::{HARNESSES, Harness};

use self::setup_record::{SetupRecord, Written};
use crate::files::shown;

/// What [`refresh`] or [`remove`] did. It prints as one line for each path, and as nothing if there are none.
#[derive(Debug, Default, Serialize)]
pub struct Changes {
    pub refreshed: Vec<PathBuf>,
    pub removed: Vec<PathBuf>,
    /// What was edited since it was written, or could not be changed.
    pub kept: Vec<Kept>,
}

#[derive(Debug, Serialize)]
pub struct Kept {
    pub path: PathBuf,
    pub why: String,
}

/// Brings unedited skills up to this program's, and repoints unedited MCP entries whose program is gone.
/// After an update it must run in the new program, which holds the new skill.
pub fn refresh(home: &Home) -> Changes {
    let mut changes = Changes::default();
    changes.refreshed = changes.each(home, |record| match &record.written {
        Written::Skill(copy) => skill::refresh(record, copy),
        Written::Server(added) => server::refresh(record, added),
    });
    changes
}

/// Removes the skills and MCP entries that were written for `home` and have not been edited since.
pub fn remove(home: &Home) -> Changes {
    let mut changes = Changes::default();
    changes.removed = changes.each(home, |record| {
        let removed = match &record.written {
            Written::Skill(copy) => skill::remove(record, copy),
            Written::Server(added) => server::remove(record, added),
        }?;
        record.discard();
        Ok(removed)
    });
    changes
}

impl Changes {
    /// The paths that `change` changed. A failure does not stop the rest.
    fn each(&mut self, home: &Home, change: impl Fn(&SetupRecord) -> Result<bool>) -> Vec<PathBuf> {
        let mut changed = Vec::new();
        for record in setup_record::all().into_iter().flatten().filter(|it| it.is_for(home)) {
            match change(&record) {
                Ok(true) => changed.push(record.path),
                Ok(false) => {}
                Err(error) => self.kept.push(Kept { path: record.path, why: error.message }),
            }
        }
        changed
    }
}

impl fmt::Display for Changes {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.refreshed.iter().try_for_each(|path| writeln!(f, "Refreshed Lendtab in {}", shown(path)))?;
        self.removed.iter().try_for_each(|path| writeln!(f, "Removed Lendtab from {}", shown(path)))?;
        self.kept.iter().try_for_each(|kept| writeln!(f, "Left alone: {}", one_line(&kept.why)))
    }
}
