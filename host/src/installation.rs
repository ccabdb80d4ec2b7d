//! The file beside an installed host. The browser passes no arguments, so this is all that the host is told.

use std::path::{Path, PathBuf};

use lendtab_protocol::wire::FIREFOX_EXTENSION_ID;
use lendtab_protocol::{Error, Reason, Result};
use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;

#[derive(Debug, Serialize, Deserialize)]
pub struct Installation {
    version: u32,
    pub home: PathBuf,
    /// The extensions that may start the host, each as `chrome-extension://<id>/`.
    pub allowed_origins: Vec<String>,
}

impl Installation {
    pub const FILE_NAME: &str = "install.json";

    pub fn new(home: PathBuf, allowed_origins: Vec<String>) -> Self {
        Self { version: VERSION, home, allowed_origins }
    }

    pub(crate) fn allows(&self, origin: &str) -> bool {
        origin == FIREFOX_EXTENSION_ID || self.allowed_origins.iter().any(|allowed| allowed == origin)
    }

    pub(crate) fn of_this_program() -> Result<Self> {
        let path = std::env::current_exe().unwrap_or_default().with_file_name(Self::FILE_NAME);
        Self::read(&path).map_err(|cause| {
            Error::new(Reason::LocalFailure, format!("cannot read {}: {cause}", path.display()))
                .with_hint("Only the copy that `bsk install` makes can be the host. Run it again.")
        })
    }

    pub fn read(path: &Path) -> std::io::Result<Self> {
        let installation: Self = serde_json::from_slice(&std::fs::read(path)?)?;
        match installation.version {
            VERSION => Ok(installation),
            other => Err(std::io::Error::other(format!("it has version {other}, not {VERSION}"))),
        }
    }
}
