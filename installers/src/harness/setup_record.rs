//! A record of each skill and MCP entry that was written, which tells an untouched one from an edited one.
//!
//! Records name files to rewrite, so they lie outside `BSK_HOME`, where sandboxed agents can write. Each has a
//! file of its own, so that two commands at once lose none.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use lendtab_host::{Home, data_dir};
use lendtab_protocol::{Error, Reason, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::files::write_json;

const VERSION: u32 = 1;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct SetupRecord {
    version: u32,
    home: PathBuf,
    /// The skill's folder, or the client's file.
    pub path: PathBuf,
    pub written: Written,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Written {
    Skill(SkillCopy),
    Server(AddedServer),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SkillCopy {
    /// The digest of each file.
    pub files: BTreeMap<String, String>,
    /// It came from `--source`, so it is never refreshed.
    pub custom: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct AddedServer {
    pub client: String,
    pub digest: String,
    /// How many of the tables around the entry were made for it.
    pub made_parents: usize,
    pub made_file: bool,
}

impl SetupRecord {
    pub fn new(home: &Home, path: &Path, written: Written) -> Self {
        Self { version: VERSION, home: home.path().into(), path: path.into(), written }
    }

    pub fn of(path: &Path) -> Result<Option<Self>> {
        let file = file_for(path)?;
        file.exists().then(|| read(&file)).transpose()
    }

    pub fn is_for(&self, home: &Home) -> bool {
        self.home == home.path()
    }

    pub fn home(&self) -> Home {
        Home::at(&self.home)
    }

    pub fn save(&self) -> Result<()> {
        write_json(&file_for(&self.path)?, self)
    }

    pub fn discard(&self) {
        if let Ok(file) = file_for(&self.path) {
            _ = fs::remove_file(&file);
            _ = file.parent().map(fs::remove_dir);
        }
    }
}

pub fn all() -> Vec<Result<SetupRecord>> {
    let entries = folder().ok().and_then(|folder| fs::read_dir(folder).ok()).into_iter().flatten().flatten();
    let mut files: Vec<_> = entries.map(|entry| entry.path()).collect();
    files.retain(|file| file.extension().is_some_and(|it| it == "json"));
    files.sort();
    files.iter().map(|file| read(file)).collect()
}

/// Enough to notice an edit, and no help in finding a token.
pub fn digest(bytes: &[u8]) -> String {
    format!("{:016x}", crate::layout::fingerprint(bytes))
}

/// The same for an entry, however its client has since laid it out.
pub fn digest_of(entry: &Value) -> String {
    let mut entry = entry.clone();
    entry.sort_all_objects();
    digest(entry.to_string().as_bytes())
}

fn folder() -> Result<PathBuf> {
    Ok(data_dir()?.join("harnesses"))
}

fn file_for(path: &Path) -> Result<PathBuf> {
    Ok(folder()?.join(format!("{}.json", digest(path.as_os_str().as_encoded_bytes()))))
}

fn read(file: &Path) -> Result<SetupRecord> {
    let parse = || -> std::io::Result<SetupRecord> {
        let value: Value = serde_json::from_slice(&fs::read(file)?)?;
        if value["version"] != VERSION {
            return Err(std::io::Error::other(format!("it has version {}, not {VERSION}", value["version"])));
        }
        Ok(serde_json::from_value(value)?)
    };
    parse().map_err(|cause| {
        Error::new(Reason::LocalFailure, format!("cannot use {}: {cause}", file.display()))
            .with_hint("Use the newer bsk that wrote it, or delete it. It only records what bsk installed.")
    })
}
