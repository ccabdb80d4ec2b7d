//! Reading and replacing files that belong to the person, whose links, owners and permissions must last.

use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};

use lendtab_host::atomic::Draft;

/// Claude Code's file, which also holds its history, can reach tens of megabytes.
const MAX_BYTES: u64 = 64 << 20;
const MAX_LINKS: usize = 40;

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
    inherit(draft.file(), fs::metadata(&path).ok(), mode)?;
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

/// The file that a link leads to, which need not exist yet.
fn behind_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        let Ok(target) = fs::read_link(&path) else { return Ok(path) };
        path = path.parent().unwrap_or(&path).join(target);
    }
    Err(io::Error::other("its links go round in a circle"))
}

fn inherit(new: &fs::File, old: Option<Metadata>, mode: u32) -> io::Result<()> {
    if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
        return Err(io::Error::other("it is read-only"));
    }
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
        let Some(old) = old else { return new.set_permissions(fs::Permissions::from_mode(mode)) };
        if old.nlink() > 1 {
            return Err(io::Error::other("it has hard links, which replacing it would break"));
        }
        let made = new.metadata()?;
        if (made.uid(), made.gid()) != (old.uid(), old.gid()) {
            fchown(new, Some(old.uid()), Some(old.gid()))?;
        }
        new.set_permissions(old.permissions())?;
    }
    #[cfg(not(unix))]
    let _ = (new, mode);
    Ok(())
}
