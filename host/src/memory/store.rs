//! The files of one site memory: one for each flow, so that damage to one hides no other.
//!
//! A file has two lines of JSON, the flow's summary and then the rest, so that listing names reads little.

use std::fs::{self, File, OpenOptions};
use std::io::{self, BufRead, BufReader, Read};
use std::path::PathBuf;

use lendtab_protocol::flow::{FLOW_VERSION, Flow, FlowName, FlowSummary, MAX_FLOW_BYTES};
use lendtab_protocol::trace::Trace;
use lendtab_protocol::{Error, Reason, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::atomic::Draft;
use crate::folder::{Folder, FolderPath};

/// Keeps a flow called `con` or `nul` from being a device on Windows.
const PREFIX: &str = "flow-";
const SUFFIX: &str = ".jsonl";
const DRAFT: &str = "draft";
const LOCK: &str = "lock";
/// Counts grow a little after the size of a flow has been checked.
const MAX_FILE_BYTES: u64 = 2 * MAX_FLOW_BYTES as u64;

#[derive(Serialize, Deserialize)]
struct Head<T> {
    version: u32,
    summary: T,
}

#[derive(Serialize, Deserialize)]
struct Body<T, U> {
    targets: T,
    trace: U,
}

pub struct Store {
    path: PathBuf,
    /// None until the first flow is saved.
    folder: Option<Folder>,
}

/// A store that no other writer has, in this process or another. The system frees it if we are killed.
pub struct LockedStore {
    pub store: Store,
    _lock: File,
}

impl Store {
    /// Readers need no lock, as a file is only ever replaced whole.
    pub fn open(folder_path: &FolderPath) -> Result<Self> {
        let folder = match folder_path.open() {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => None,
            opened => Some(opened.map_err(|cause| unusable(folder_path.path(), &cause))?),
        };
        Ok(Self { path: folder_path.path().into(), folder })
    }

    pub fn lock(folder_path: &FolderPath) -> Result<LockedStore> {
        let locked = folder_path.create().and_then(|folder| Ok((folder.lock(LOCK)?, folder)));
        let (lock, folder) = locked.map_err(|cause| unusable(folder_path.path(), &cause))?;
        Ok(LockedStore { store: Self { path: folder_path.path().into(), folder: Some(folder) }, _lock: lock })
    }

    pub fn names(&self) -> Result<Vec<FlowName>> {
        let Some(folder) = &self.folder else { return Ok(Vec::new()) };
        let files = folder.names(SUFFIX).map_err(|cause| unusable(&self.path, &cause))?;
        let name = |file: &String| {
            let name: FlowName = file.strip_prefix(PREFIX)?.strip_suffix(SUFFIX)?.parse().ok()?;
            (file_name(&name) == *file).then_some(name)
        };
        Ok(files.iter().filter_map(name).collect())
    }

    pub fn summary(&self, name: &FlowName) -> Result<FlowSummary> {
        self.head(name, &mut self.reader(name)?)
    }

    pub fn flow(&self, name: &FlowName) -> Result<Flow> {
        let mut reader = self.reader(name)?;
        let summary = self.head(name, &mut reader)?;
        let Body { targets, mut trace } = self.parse(name, &self.line(name, &mut reader)?, 2)?;
        number_steps(&mut trace);
        Ok(Flow { summary, targets, trace })
    }

    fn head(&self, name: &FlowName, reader: &mut impl BufRead) -> Result<FlowSummary> {
        let line = self.line(name, reader)?;
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let Versioned { version } = self.parse(name, &line, 1)?;
        if version != FLOW_VERSION {
            let problem = format!("it has version {version}, and this bsk reads version {FLOW_VERSION}");
            return Err(self.damaged(name, &problem).with_hint("Update bsk, then run `bsk install`."));
        }
        let head: Head<FlowSummary> = self.parse(name, &line, 1)?;
        // The file's name is the one that is looked up.
        Ok(FlowSummary { name: name.clone(), ..head.summary })
    }

    fn reader(&self, name: &FlowName) -> Result<impl BufRead + use<>> {
        let folder = self.folder.as_ref().ok_or_else(|| not_found(name))?;
        match folder.file(&file_name(name), OpenOptions::new().read(true)) {
            Ok(file) => Ok(BufReader::new(file.take(MAX_FILE_BYTES))),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Err(not_found(name)),
            Err(cause) => Err(self.damaged(name, &cause.to_string())),
        }
    }

    fn line(&self, name: &FlowName, reader: &mut impl BufRead) -> Result<Vec<u8>> {
        let mut line = Vec::new();
        reader.read_until(b'\n', &mut line).map_err(|cause| self.damaged(name, &cause.to_string()))?;
        Ok(line)
    }

    fn parse<T: DeserializeOwned>(&self, name: &FlowName, line: &[u8], number: u8) -> Result<T> {
        serde_json::from_slice(line.trim_ascii_end()).map_err(|cause| {
            self.damaged(name, &format!("it is damaged at line {number} column {}", cause.column()))
        })
    }

    fn damaged(&self, name: &FlowName, problem: &str) -> Error {
        let path = self.path.join(file_name(name));
        Error::new(Reason::FlowUnreadable, format!("cannot read {}: {problem}", path.display()))
    }
}

impl LockedStore {
    /// Replaces the flow's file all at once. It is on disk when this returns.
    pub fn put(&self, Flow { summary, targets, trace }: &Flow) -> Result<()> {
        self.change(|folder| {
            let mut text = serde_json::to_vec(&Head { version: FLOW_VERSION, summary })?;
            text.push(b'\n');
            serde_json::to_writer(&mut text, &Body { targets, trace })?;
            text.push(b'\n');
            Draft::named(&folder.entry(&file_name(&summary.name)), DRAFT)?.filled(&text)?.commit()
        })
    }

    pub fn remove(&self, name: &FlowName) -> Result<()> {
        if !self.store.names()?.contains(name) {
            return Err(not_found(name));
        }
        self.change(|folder| fs::remove_file(folder.entry(&file_name(name))))
    }

    fn change(&self, change: impl FnOnce(&Folder) -> io::Result<()>) -> Result<()> {
        let folder = self.store.folder.as_ref().ok_or(io::ErrorKind::NotFound.into());
        let changed = folder.and_then(|folder| change(folder).map(|()| folder.sync()));
        changed.map_err(|cause| unusable(&self.store.path, &cause))
    }
}

/// JSON gives a trace back without its steps' ids.
pub fn number_steps(trace: &mut Trace) {
    trace.steps.iter_mut().zip(1..).for_each(|(step, id)| step.id = id);
}

fn file_name(name: &FlowName) -> String {
    format!("{PREFIX}{name}{SUFFIX}")
}

fn not_found(name: &FlowName) -> Error {
    Error::new(Reason::FlowNotFound, format!("there is no flow named {name}"))
}

fn unusable(path: &std::path::Path, cause: &io::Error) -> Error {
    crate::disk::failure(&format!("cannot use {}", path.display()), cause)
}
