//! Resetting what a developer's application keeps in the browser.

use std::fmt;

use clap::Args;
use serde::{Deserialize, Serialize};

use crate::TabId;
use crate::policy::{
    CallInfo, ClientPolicy, HelpGroup, Policy, ResultInfo, ScopeFlags, declare, declare_client,
    declare_replies,
};
use crate::text::one_line;

/// Empty the storage, caches and service workers of the tab's site, which must be on loopback; cookies stay
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[non_exhaustive]
pub struct StorageClear {}

/// How many of each kind were removed.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct StorageCleared {
    pub tab_id: TabId,
    pub origin: String,
    pub local_storage: u32,
    pub session_storage: u32,
    pub databases: u32,
    pub caches: u32,
    pub service_workers: u32,
    /// Entries of the origin's private file system, and storage buckets.
    pub files: u32,
    /// Databases that a page holds open. The browser deletes each when that page lets go.
    pub pending_databases: u32,
}

impl fmt::Display for StorageCleared {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "storage clear ok tab={} origin={}", self.tab_id, one_line(&self.origin))?;
        let counts = [
            ("local_storage", self.local_storage),
            ("session_storage", self.session_storage),
            ("databases", self.databases),
            ("caches", self.caches),
            ("service_workers", self.service_workers),
            ("files", self.files),
            ("pending_databases", self.pending_databases),
        ];
        counts
            .iter()
            .filter(|(_, count)| *count > 0)
            .try_for_each(|(name, count)| write!(f, " {name}={count}"))
    }
}

declare! {
    StorageClear: Policy { runs_script: true, opens_popups: false, ..Policy::PAGE_WRITE },
        |_| CallInfo::plain("Erase what this site has stored in the browser");
}

declare_replies! {
    StorageCleared: |it| ResultInfo::in_tab(it.tab_id);
}

declare_client! {
    StorageClear: ClientPolicy::new(HelpGroup::Debugging, ScopeFlags::PAGE_WRITE);
}
