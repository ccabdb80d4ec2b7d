//! `bsk doctor --fix`.

use lendtab_protocol::Result;

use super::finding::Repair;
use super::manifests;
use crate::install::{Plan, install};
use crate::uninstall::unregister;
use crate::{Extension, Layout};

impl Repair {
    pub fn apply(&self, layout: &Layout, extension: Extension) -> Result<()> {
        match self {
            Self::Reinstall => install(layout, &Plan { extension, ..Default::default() }).map(drop),
            Self::Register(registration) => manifests::register(layout, registration),
            Self::Forget(folder) => unregister(layout, folder).map(drop),
        }
    }
}
