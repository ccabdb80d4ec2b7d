//! The file by which a browser finds the host.

use std::path::{Path, PathBuf};
use std::{fs, io};

use lendtab_protocol::wire::HOST_NAME;
use serde::{Deserialize, Serialize};

/// A host manifest, and who reads it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Registration {
    pub browser: String,
    pub path: PathBuf,
}

impl Registration {
    pub(crate) fn in_folder(browser: &str, user_data_dir: &Path) -> Self {
        let path = user_data_dir.join("NativeMessagingHosts").join(format!("{HOST_NAME}.json"));
        Self { browser: browser.into(), path }
    }

    pub(crate) fn user_data_dir(&self) -> &Path {
        self.path.ancestors().nth(2).unwrap_or(&self.path)
    }

    /// The host that it names now, which another install may have changed.
    pub(crate) fn host(&self) -> Option<PathBuf> {
        Manifest::read(&self.path).ok().map(|manifest| manifest.path)
    }
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    name: String,
    description: String,
    pub path: PathBuf,
    r#type: String,
    pub allowed_origins: Vec<String>,
}

impl Manifest {
    pub fn new(host: PathBuf, allowed_origins: Vec<String>) -> Self {
        let (name, description) = (HOST_NAME.into(), "Lendtab".into());
        Self { name, description, path: host, r#type: "stdio".into(), allowed_origins }
    }

    pub fn read(path: &Path) -> io::Result<Self> {
        Ok(serde_json::from_slice(&fs::read(path)?)?)
    }
}

pub fn origin(extension_id: &str) -> String {
    format!("chrome-extension://{extension_id}/")
}
