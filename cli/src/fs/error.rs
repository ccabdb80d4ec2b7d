//! The errors of work on a file.

use std::io;
use std::path::Path;

use lendtab_protocol::{Error, Reason};

pub fn already_exists(path: &Path) -> Error {
    Error::new(Reason::FileExists, format!("{} already exists", path.display()))
}

pub fn cannot(action: &str, path: &Path) -> impl FnOnce(io::Error) -> Error + use<> {
    let attempt = format!("cannot {action} {}", path.display());
    move |cause| lendtab_host::disk::failure(&attempt, &cause)
}
