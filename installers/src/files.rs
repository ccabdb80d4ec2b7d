//! Replacing files so that a running browser or host sees either the old one or the new, never a part.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use lendtab_protocol::{Error, Reason, Result};
use serde::Serialize;

use crate::ExtensionFiles;

pub fn failed(action: &str, path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |cause| Error::new(Reason::LocalFailure, format!("cannot {action} {}: {cause}", path.display()))
}

pub fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    let json = serde_json::to_string_pretty(value).map_err(|cause| failed("write", path)(cause.into()))?;
    write(path, format!("{json}\n").as_bytes())
}

pub fn copy_this_program(path: &Path) -> Result<()> {
    let program = std::env::current_exe().and_then(File::open).map_err(failed("copy bsk to", path))?;
    replace(path, program, true).map_err(failed("write", path))
}

/// Makes `folder` hold exactly these files.
pub fn mirror(folder: &Path, files: ExtensionFiles) -> Result<()> {
    for (name, content) in files {
        write(&folder.join(name), content)?;
    }
    let wanted = |path: &Path| files.iter().any(|(name, _)| folder.join(name).starts_with(path));
    prune(folder, &wanted).map_err(failed("tidy", folder))
}

fn prune(folder: &Path, wanted: &impl Fn(&Path) -> bool) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let path = entry.path();
        // Hidden files are another install's work in progress, or the file manager's.
        let keep = wanted(&path) || entry.file_name().as_encoded_bytes().starts_with(b".");
        match (keep, entry.file_type()?.is_dir()) {
            (true, true) => prune(&path, wanted)?,
            (true, false) => {}
            (false, true) => fs::remove_dir_all(path)?,
            (false, false) => fs::remove_file(path)?,
        }
    }
    Ok(())
}

fn write(path: &Path, content: &[u8]) -> Result<()> {
    if fs::read(path).is_ok_and(|present| present == content) {
        return Ok(());
    }
    replace(path, content, false).map_err(failed("write", path))
}

fn replace(path: &Path, mut content: impl Read, executable: bool) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let mut staged = tempfile::NamedTempFile::new_in(folder)?;
    io::copy(&mut content, staged.as_file_mut())?;
    #[cfg(unix)]
    {
        let mode = if executable { 0o755 } else { 0o644 };
        staged.as_file().set_permissions(std::os::unix::fs::PermissionsExt::from_mode(mode))?;
    }
    // Windows lets a running program be renamed, but not replaced.
    #[cfg(windows)]
    if executable {
        _ = fs::rename(path, path.with_extension("old"));
    }
    // Closed first, since a program that is open for writing cannot be started.
    Ok(staged.into_temp_path().persist(path)?)
}
