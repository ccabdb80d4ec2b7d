//! Files in the home that only their owner may read.

use std::fs::OpenOptions;
use std::io::{self, Read};
use std::path::PathBuf;

use crate::Home;
use crate::atomic::Draft;
use crate::folder::Folder;

pub fn path(home: &Home, name: &str) -> PathBuf {
    home.secrets_folder().path().join(name)
}

/// The file's text, or `None` if there is no such file.
pub fn read(home: &Home, name: &str) -> io::Result<Option<String>> {
    match home.secrets_folder().open().and_then(|folder| read_in(&folder, name)) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
        read => read.map(Some),
    }
}

/// Replaces the file, all at once, with what `change` makes of it. Two changes take turns.
pub fn update<E>(
    home: &Home,
    name: &str,
    change: impl FnOnce(Option<String>) -> Result<String, E>,
) -> io::Result<Result<(), E>> {
    let folder = home.secrets_folder().create()?;
    #[cfg(unix)]
    let _ = rustix::fs::flock(&folder.handle, rustix::fs::FlockOperation::LockExclusive);
    let text = match change(read(home, name)?) {
        Ok(text) => text,
        Err(refusal) => return Ok(Err(refusal)),
    };
    Draft::named(&folder.entry(name), &format!("{name}.new"))?.filled(text.as_bytes())?.commit().map(Ok)
}

fn read_in(folder: &Folder, name: &str) -> io::Result<String> {
    let mut file = folder.file(name, OpenOptions::new().read(true))?;
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::mode(&file.metadata()?) & 0o077 != 0 {
        return Err(io::Error::other("other users have access to it; its mode must be 600"));
    }
    let mut text = String::new();
    file.read_to_string(&mut text)?;
    Ok(text)
}
