//! Where sockets and logs live.

use std::path::{Path, PathBuf};

use directories::ProjectDirs;
use lendtab_protocol::{Error, Reason, Result};

use crate::folder::FolderPath;

/// The user's folder for Lendtab, which holds the default home and, beside it, the installed code.
pub fn data_dir() -> Result<PathBuf> {
    let dirs = ProjectDirs::from("", "", "lendtab").ok_or_else(|| {
        Error::new(Reason::LocalFailure, "this user has no home folder").with_hint("Set HOME, or BSK_HOME.")
    })?;
    Ok(dirs.data_local_dir().into())
}

/// `BSK_HOME`. It holds data and never code, because sandboxed agents can write to it.
#[derive(Debug, Clone)]
pub struct Home(PathBuf);

impl Home {
    pub fn at(path: impl Into<PathBuf>) -> Self {
        Self(path.into())
    }

    /// The home that `BSK_HOME` names, or else the standard one.
    pub fn from_env() -> Result<Self> {
        match std::env::var_os("BSK_HOME").filter(|path| !path.is_empty()) {
            Some(path) => Ok(Self::at(std::path::absolute(&path).unwrap_or(path.into()))),
            None => Self::standard(),
        }
    }

    pub fn standard() -> Result<Self> {
        Ok(Self(data_dir()?.join("home")))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Makes the home, for its owner alone, if it is not there yet.
    pub fn create(&self) -> std::io::Result<()> {
        self.run_folder().create().map(drop)
    }

    pub(crate) fn run_folder(&self) -> FolderPath {
        FolderPath::new(self.0.join("run"))
    }

    pub(crate) fn journal_folder(&self) -> FolderPath {
        FolderPath::new(self.0.join("journals"))
    }

    pub(crate) fn secrets_folder(&self) -> FolderPath {
        FolderPath::new(self.0.join("secrets"))
    }

    /// Directly in the home, so that there is no folder on the way that could be a link.
    pub(crate) fn memory_folder(&self, tenant: Option<&str>) -> FolderPath {
        FolderPath::new(self.0.join(tenant.map_or("memory".into(), |tenant| format!("memory-{tenant}"))))
    }

    pub(crate) fn log_folder(&self) -> FolderPath {
        FolderPath::new(self.0.join("logs"))
    }
}
