//! A lasting record of leases. Chrome wipes the registry when the extension is reloaded or updated,
//! and borrowed tabs must still get home.

use lendtab_protocol::{TabId, WindowId};
use serde::{Deserialize, Serialize};

use crate::home::Home;
use crate::registry::{Registry, Session};

const VERSION: u32 = 1;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Ledger {
    version: u32,
    entries: Vec<Entry>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Entry {
    session: String,
    place: Place,
    home: Option<Home>,
}

/// A tab, and where it is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    pub tab: TabId,
    pub window: WindowId,
    pub group: i32,
}

impl Ledger {
    pub fn of(registry: &Registry) -> Self {
        let entries = registry.leases().filter_map(|lease| {
            let session = registry.session(&lease.session).ok()?;
            let place = Place { tab: lease.tab, window: session.window?, group: session.group? };
            Some(Entry { session: session.id.clone(), place, home: lease.home.clone() })
        });
        Self { version: VERSION, entries: entries.collect() }
    }

    /// Stopping sessions that hold the recorded tabs, for the worker to wind up.
    ///
    /// After a browser restart the same ids may name anyone's tabs. Chrome draws a group's id at random,
    /// so only a tab that is still in the very same window and group is believed.
    pub fn into_registry(self, open: &[Place]) -> Registry {
        let mut registry = Registry::default();
        for Entry { session, place, home } in self.entries {
            if self.version == VERSION && open.contains(&place) {
                let (window, group) = (Some(place.window), Some(place.group));
                registry.reinstate(Session::stopping(session, window, group), place.tab, home);
            }
        }
        registry
    }
}
