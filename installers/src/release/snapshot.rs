//! Everything that an update may replace, as it was before.

use std::fs;
use std::path::{Path, PathBuf};

use lendtab_protocol::wire::PRODUCT_VERSION;
use lendtab_protocol::{Error, Result};

use super::error::update_error;
use crate::files::{self, failed};
use crate::{Layout, Record};

pub struct Snapshot {
    /// Each file, its content, and whether it is a program.
    files: Vec<(PathBuf, Vec<u8>, bool)>,
    extension_dir: PathBuf,
    extension: Vec<(String, Vec<u8>)>,
}

impl Snapshot {
    pub(super) fn take(layout: &Layout, running: &Path) -> Result<Self> {
        let record = Record::read(layout)?;
        let mut paths =
            vec![running.into(), layout.host(), layout.xpi(), layout.installation(), layout.record()];
        paths.extend(record.registrations().map(|it| it.path.clone()));
        paths.extend(record.files.into_iter().chain(record.command));
        paths.sort();
        paths.dedup();
        let read = |path: &Path| fs::read(path).map_err(failed("read", path));
        let file = |path: PathBuf| Ok((path.clone(), read(&path)?, files::is_executable(&path)));
        let files = paths.into_iter().filter(|path| path.is_file()).map(file).collect::<Result<_>>()?;
        let extension_dir = layout.extension();
        let names = files::list(&extension_dir).unwrap_or_default().into_iter();
        let extension = names.map(|name| read(&extension_dir.join(&name)).map(|content| (name, content)));
        Ok(Self { files, extension: extension.collect::<Result<_>>()?, extension_dir })
    }

    /// Puts everything back, and gives the error that says so.
    pub fn restore_after(&self, failure: &str) -> Error {
        let file = |(path, content, executable): &(PathBuf, Vec<u8>, bool)| {
            if fs::read(path).is_ok_and(|now| now == *content) {
                return Ok(());
            }
            files::replace(path, content.as_slice(), *executable).map_err(failed("restore", path))
        };
        let mut outcomes: Vec<_> = self.files.iter().map(file).collect();
        let extension: Vec<_> = self.extension.iter().map(|(name, bytes)| (&**name, &**bytes)).collect();
        if !extension.is_empty() {
            outcomes.push(files::mirror(&self.extension_dir, &extension));
        }
        match outcomes.into_iter().find_map(Result::err) {
            None => update_error(failure.into())
                .with_hint(format!("Version {PRODUCT_VERSION} is back in place. `bsk doctor` checks it.")),
            Some(error) => update_error(format!("{failure}; and {}", error.message))
                .with_hint("Install a release again from its archive."),
        }
    }
}
