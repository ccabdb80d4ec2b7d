//! Where a bundle goes. It appears whole, for its owner alone, and replaces nothing.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use lendtab_host::atomic::Draft;
use lendtab_protocol::{Error, Reason, Result};
use tempfile::Builder;

use super::error::cannot;

const DRAFT_PREFIX: &str = ".lendtab-draft-";

/// A file's name and content.
pub type NamedFile = (&'static str, Vec<u8>);

/// The folder that `out` names, if it is new or empty and can be written.
pub fn vacant(out: &str) -> Result<PathBuf> {
    let path = usable(out)?;
    if is_vacant(&path) { Ok(path) } else { Err(occupied(&path)) }
}

/// The folder that `out` names, if a bundle could be written in it.
pub fn usable(out: &str) -> Result<PathBuf> {
    let path = std::path::absolute(out).map_err(cannot("write", Path::new(out)))?;
    let path: PathBuf = path.components().collect();
    let nearest = path.ancestors().find(|it| it.symlink_metadata().is_ok()).unwrap_or(&path);
    // The error's own text would name the temporary file.
    tempfile::tempfile_in(nearest).map_err(|cause| cause.kind().into()).map_err(cannot("write in", &path))?;
    Ok(path)
}

/// `folder` itself if it is vacant, or else a new one in it: one failure must not cost the next its evidence.
pub fn in_or_under(folder: &Path) -> PathBuf {
    if is_vacant(folder) {
        return folder.into();
    }
    let numbered = (2..).map(|number: u32| folder.join(format!("evidence-{number}")));
    numbered.into_iter().find(|it| it.symlink_metadata().is_err()).unwrap_or_else(|| folder.into())
}

/// The last file is the last to appear.
pub fn publish(path: &Path, files: &[NamedFile]) -> Result<()> {
    // Someone may be standing in a folder that exists, so that one is filled and not replaced.
    let written = if path.is_dir() { fill(path, files) } else { create(path, files) };
    written.map_err(|cause| match cause.kind() {
        io::ErrorKind::AlreadyExists | io::ErrorKind::DirectoryNotEmpty => occupied(path),
        _ => cannot("write", path)(cause),
    })
}

fn create(path: &Path, files: &[NamedFile]) -> io::Result<()> {
    let parent = path.parent().unwrap_or(path);
    fs::create_dir_all(parent)?;
    let mut builder = Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    let mut draft = builder.prefix(DRAFT_PREFIX).tempdir_in(parent)?;
    fill(draft.path(), files)?;
    fs::rename(draft.path(), path)?;
    draft.disable_cleanup(true);
    Ok(())
}

fn fill(folder: &Path, files: &[NamedFile]) -> io::Result<()> {
    let mut drafts = Vec::new();
    for (name, content) in files {
        let path = folder.join(name);
        drafts.push((Draft::new(&path)?.filled(content)?, path));
    }
    let mut placed = Vec::new();
    for (draft, path) in drafts {
        if let Err(cause) = draft.commit_new() {
            placed.iter().for_each(|ours| _ = fs::remove_file(ours));
            return Err(cause);
        }
        placed.push(path);
    }
    Ok(())
}

fn is_vacant(path: &Path) -> bool {
    path.symlink_metadata().is_err() || fs::read_dir(path).is_ok_and(|mut entries| entries.next().is_none())
}

fn occupied(path: &Path) -> Error {
    Error::new(Reason::FileExists, format!("{} is not empty", path.display()))
        .with_hint("Name a new or empty folder. A bundle never replaces a file.")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn files() -> [NamedFile; 2] {
        [("a.txt", b"a".into()), ("manifest.json", b"{}".into())]
    }

    fn names(folder: &Path) -> Vec<String> {
        let entries = fs::read_dir(folder).unwrap().map(|it| it.unwrap().file_name().into_string().unwrap());
        let mut names: Vec<_> = entries.collect();
        names.sort();
        names
    }

    #[test]
    fn a_file_that_appears_meanwhile_is_kept_and_nothing_is_left_beside_it() {
        let scratch = tempfile::tempdir().unwrap();
        let path = vacant(scratch.path().to_str().unwrap()).unwrap();
        fs::write(path.join("manifest.json"), "theirs").unwrap();
        assert_eq!(publish(&path, &files()).unwrap_err().reason, Reason::FileExists);
        assert_eq!(names(&path), ["manifest.json"]);
        assert_eq!(fs::read(path.join("manifest.json")).unwrap(), b"theirs");
    }

    #[test]
    fn each_failure_gets_a_folder_of_its_own() {
        let scratch = tempfile::tempdir().unwrap();
        let path = scratch.path().join("deep/out");
        (0..3).for_each(|_| publish(&in_or_under(&path), &files()).unwrap());
        assert_eq!(names(&path), ["a.txt", "evidence-2", "evidence-3", "manifest.json"]);
        assert_eq!(names(&scratch.path().join("deep")), ["out"]);
    }

    #[test]
    fn a_file_is_no_folder() {
        let file = tempfile::NamedTempFile::new().unwrap();
        assert_eq!(usable(file.path().to_str().unwrap()).unwrap_err().reason, Reason::LocalFailure);
    }
}
