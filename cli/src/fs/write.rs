//! Writing a file that the caller names.

use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, ErrorKind, Read, Seek, Write};
use std::path::{Path, PathBuf};

use lendtab_host::atomic::{Draft, behind_links};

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

/// Writes what is behind `path` as any program would, except that a failure leaves it as it was.
pub fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    let old = match fs::metadata(path) {
        Ok(old) if !old.is_file() => return fs::write(path, content),
        Ok(old) => old,
        Err(_) => return Draft::with_mode(&behind_links(path)?, 0o666)?.filled(content)?.commit(),
    };
    let by_renaming = || {
        let mut draft = Draft::new(&behind_links(path)?)?;
        draft.inherit(&old)?;
        draft.filled(content)?.commit()
    };
    // Its folder may be closed to us, its owner another, or the file mounted by itself.
    let forbids_renaming = |cause: &io::Error| {
        matches!(
            cause.kind(),
            ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem | ErrorKind::ResourceBusy
        )
    };
    match has_one_name(&old).then(by_renaming) {
        Some(Err(cause)) if forbids_renaming(&cause) => in_place(path, content),
        Some(outcome) => outcome,
        None => in_place(path, content),
    }
}

fn has_one_name(file: &Metadata) -> bool {
    #[cfg(unix)]
    return std::os::unix::fs::MetadataExt::nlink(file) == 1;
    #[cfg(not(unix))]
    file.is_file()
}

/// Writes over the old bytes, and puts them back if that fails: they need no room that they did not have.
fn in_place(path: &Path, content: &[u8]) -> io::Result<()> {
    let mut file = OpenOptions::new().read(true).write(true).open(path)?;
    let (length, mut covered) = (file.metadata()?.len(), Vec::new());
    (&file).take(content.len() as u64).read_to_end(&mut covered)?;
    let from_start = |file: &mut File, bytes| file.rewind().and_then(|()| file.write_all(bytes));
    if let Err(cause) = from_start(&mut file, content).and_then(|()| file.sync_all()) {
        _ = file.set_len(length);
        _ = from_start(&mut file, &covered);
        return Err(cause);
    }
    file.set_len(content.len() as u64)
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};

    use super::*;

    #[test]
    fn links_and_permissions_last() {
        let folder = tempfile::tempdir().unwrap();
        let [file, soft, hard] = ["file", "soft", "hard"].map(|name| folder.path().join(name));
        symlink("file", &soft).unwrap();
        replace(&soft, b"first").unwrap();
        fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
        replace(&soft, b"second").unwrap();
        assert_eq!(
            (fs::read(&file).unwrap(), file.metadata().unwrap().mode() & 0o777),
            (b"second".into(), 0o640)
        );
        fs::hard_link(&file, &hard).unwrap();
        replace(&hard, b"third").unwrap();
        assert_eq!(fs::read(&soft).unwrap(), b"third");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3);
    }
}
