//! Reading and replacing files that belong to the person, whose links, owners and permissions must last.

use std::fs::{self, Metadata};
use std::io;
use std::path::Path;

use lendtab_host::atomic::{Draft, behind_links};

/// Claude Code's file, which also holds its history, can reach tens of megabytes.
const MAX_BYTES: u64 = 64 << 20;

/// The file's bytes, or `None` if there is no such file.
pub fn read(path: &Path) -> io::Result<Option<Vec<u8>>> {
    match fs::metadata(path) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(cause) => Err(cause),
        Ok(it) if !it.is_file() => Err(io::Error::other("it is not an ordinary file")),
        Ok(it) if it.len() > MAX_BYTES => Err(io::Error::other("it is larger than 64 MiB")),
        Ok(_) => fs::read(path).map(Some),
    }
}

/// Replaces the file all at once, if it still holds what was read. `mode` is for a new file.
pub fn replace(path: &Path, was: Option<&[u8]>, content: &[u8], mode: u32) -> io::Result<()> {
    let path = behind_links(path)?;
    fs::create_dir_all(path.parent().unwrap_or(&path))?;
    let mut draft = Draft::new(&path)?;
    inherit(&mut draft, fs::metadata(&path).ok(), mode)?;
    let draft = draft.filled(content)?;
    if read(&path)?.as_deref() != was {
        return Err(io::Error::other("another program has just changed it; try again"));
    }
    draft.commit()
}

/// Why a token in this file could reach other people, if it could.
pub fn exposure(path: &Path) -> Option<&'static str> {
    #[cfg(unix)]
    if fs::metadata(path).is_ok_and(|it| std::os::unix::fs::MetadataExt::mode(&it) & 0o077 != 0) {
        return Some("other users have access to it");
    }
    let real = fs::canonicalize(path).or_else(|_| behind_links(path)).ok()?;
    real.ancestors().any(|folder| folder.join(".git").exists()).then_some("it is in a Git repository")
}

fn inherit(draft: &mut Draft, old: Option<Metadata>, mode: u32) -> io::Result<()> {
    if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
        return Err(io::Error::other("it is read-only"));
    }
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, PermissionsExt};
        let Some(old) = old else { return draft.file().set_permissions(fs::Permissions::from_mode(mode)) };
        if old.nlink() > 1 {
            return Err(io::Error::other("it has hard links, which replacing it would break"));
        }
        draft.inherit(&old)?;
    }
    #[cfg(not(unix))]
    let _ = (draft, mode);
    Ok(())
}
