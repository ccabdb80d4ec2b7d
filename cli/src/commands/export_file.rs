//! The files that `export` commands write and `import` commands read: JSON that says its kind and version.

use std::path::{Path, PathBuf};

use lendtab_host::atomic::Draft;
use lendtab_protocol::{Error, Reason, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::context::Caller;
use crate::fs::{self, cannot, is_stream, text};

pub trait ExportFile: Serialize + DeserializeOwned {
    const KIND: &str;
    const VERSION: u32;
    /// The command that writes it.
    const WRITER: &str;
    const MAX_BYTES: u64;
}

/// Writes the file all at once, for its owner alone, and gives its whole path.
pub fn write<T: ExportFile>(content: &T, out: &str, overwrite: bool) -> Result<PathBuf> {
    #[derive(Serialize)]
    struct Labelled<'a, T> {
        kind: &'a str,
        version: u32,
        #[serde(flatten)]
        content: &'a T,
    }
    let path = fs::writable(out).map_err(cannot("write", Path::new(out)))?;
    let write = || {
        if path.exists() && !path.is_file() {
            return Err(std::io::Error::other("it is not an ordinary file"));
        }
        let json = serde_json::to_string_pretty(&Labelled { kind: T::KIND, version: T::VERSION, content })?;
        let draft = Draft::new(&path)?.filled(format!("{json}\n").as_bytes())?;
        if overwrite { draft.commit() } else { draft.commit_new() }
    };
    match write() {
        Ok(()) => Ok(path),
        Err(cause) if cause.kind() == std::io::ErrorKind::AlreadyExists => Err(fs::already_exists(&path)),
        Err(cause) => Err(cannot("write", &path)(cause)),
    }
}

pub fn read<T: ExportFile>(source: &str, caller: Caller) -> Result<T> {
    #[derive(Deserialize)]
    struct Label {
        kind: Option<String>,
        version: Option<u32>,
    }
    let refuse = |problem: String, hint: String| {
        Err(text::blame(source, Error::new(Reason::InvalidArgument, problem).with_hint(hint)))
    };
    let usual_hint = || format!("Name a file that `bsk {}` wrote.", T::WRITER);
    let (file, limit) = (std::fs::metadata(source).ok(), T::MAX_BYTES);
    if caller == Caller::Mcp && is_stream(source) {
        return refuse("it is not an ordinary file".into(), usual_hint());
    }
    let bytes = if file.is_some_and(|it| it.len() > limit) { None } else { Some(fs::read(source, limit)?) };
    let Some(bytes) = bytes.filter(|bytes| bytes.len() as u64 <= limit) else {
        return refuse(format!("it is over the limit of {limit} bytes"), usual_hint());
    };
    // A newer file may have any shape.
    match text::json(source, &bytes)? {
        Label { kind, .. } if kind.as_deref() != Some(T::KIND) => {
            refuse(format!("it is not from {}, as its kind is not {}", T::WRITER, T::KIND), usual_hint())
        }
        Label { version: Some(version), .. } if version == T::VERSION => text::json(source, &bytes),
        Label { version: Some(version), .. } if version > T::VERSION => refuse(
            format!("it has version {version}, and this bsk reads version {}", T::VERSION),
            "Update bsk.".into(),
        ),
        Label { .. } => refuse(format!("it lacks \"version\": {}", T::VERSION), usual_hint()),
    }
}
