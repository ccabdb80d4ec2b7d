//! What was written for one home, so that it can be checked and removed. It is kept with the code, where a
//! sandboxed agent cannot add a path to it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use lendtab_protocol::{Error, Reason, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::files::{self, failed, shown};
use crate::{Layout, Registration, browsers, firefox, registry};

const VERSION: u64 = 1;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    version: u64,
    pub manifests: Vec<Registration>,
    /// Apart from the others, which a release without Firefox would repair into Chromium's form.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub firefox: Option<Registration>,
    /// Under `HKEY_CURRENT_USER`.
    pub registry_keys: BTreeSet<String>,
    /// Where the command, its man page and its completions went.
    pub prefix: Option<PathBuf>,
    pub command: Option<PathBuf>,
    pub files: BTreeSet<PathBuf>,
    /// Those that were not there before.
    pub folders: BTreeSet<PathBuf>,
    pub update_url: Option<String>,
}

impl Record {
    pub fn read(layout: &Layout) -> Result<Self> {
        let record = Self::as_stored(layout)?;
        // A release without Firefox drops this field when it writes the record.
        let unlisted = || firefox::registration(layout).filter(|it| it.host() == Some(layout.host()));
        Ok(Self { firefox: record.firefox.or_else(unlisted), ..record })
    }

    fn as_stored(layout: &Layout) -> Result<Self> {
        let path = layout.record();
        let bytes = match fs::read(&path) {
            Ok(bytes) => bytes,
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(Self::reconstruct(layout)),
            Err(cause) => return Err(failed("read", &path)(cause)),
        };
        let unusable = |why: String, hint| {
            Error::new(Reason::LocalFailure, format!("{} {why}", shown(&path))).with_hint(hint)
        };
        let damaged = |cause: serde_json::Error| {
            unusable(format!("is damaged: {cause}"), "Delete it, and run `bsk install` as you did before.")
        };
        let json: Value = serde_json::from_slice(&bytes).map_err(damaged)?;
        match json["version"].as_u64() {
            Some(VERSION) => Self::deserialize(json).map_err(damaged),
            Some(other) if other > VERSION => Err(unusable(
                format!("has version {other}, not {VERSION}"),
                "Use the newer bsk that wrote it.",
            )),
            _ => Err(damaged(serde::de::Error::missing_field("version"))),
        }
    }

    /// An install without a record owns whichever of the usual manifests name its host.
    fn reconstruct(layout: &Layout) -> Self {
        let mut manifests = browsers::usual(layout);
        manifests.retain(|it| it.host() == Some(layout.host()));
        let is_ours = |key: &String| manifests.iter().any(|it| registry::get(key).as_ref() == Some(&it.path));
        let registry_keys = registry::keys().into_iter().filter(is_ours).collect();
        Self { version: VERSION, manifests, registry_keys, ..Self::default() }
    }

    pub(crate) fn write(&self, layout: &Layout) -> Result<()> {
        files::write_json(&layout.record(), self)
    }

    pub(crate) fn registrations(&self) -> impl Iterator<Item = &Registration> {
        self.manifests.iter().chain(&self.firefox)
    }

    pub(crate) fn add(&mut self, registration: &Registration) {
        if registration.is_firefox() {
            self.firefox = Some(registration.clone());
        } else {
            self.forget(&registration.path);
            self.manifests.push(registration.clone());
            self.registry_keys.extend(registration.keys());
        }
    }

    /// Notes the folders that making `folder` will add.
    pub(crate) fn will_make(&mut self, folder: &Path) {
        self.folders.extend(folder.ancestors().take_while(|it| !it.exists()).map(PathBuf::from));
    }

    /// Takes a manifest off the list. True if it was on it.
    pub(crate) fn forget(&mut self, manifest: &Path) -> bool {
        let before = self.manifests.len();
        self.manifests.retain(|it| it.path != manifest);
        self.manifests.len() < before
    }
}
