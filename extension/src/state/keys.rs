//! Every key in storage, but for the drafts that the extension's pages keep.

use lendtab_protocol::Result;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::browser::storage::Area;
use crate::runtime::clock;

pub const REGISTRY: Key = Key(Area::Session, "registry");
pub const IDEMPOTENCY_KEYS: Key = Key(Area::Session, "attempts");
pub const INTERVENTIONS: Key = Key(Area::Session, "interventions");
pub const FEED: Key = Key(Area::Session, "feed");
pub const MOCKS: Key = Key(Area::Session, "mocks");
pub const MOCK_BODIES: Key = Key(Area::Session, "mock_bodies");

// Each of these has a `version`, and every later release must read it.
pub const PROFILE: Key = Key(Area::Local, "profile");
pub const SETTINGS: Key = Key(Area::Local, "settings");
/// Not even a restart of the browser lifts a pause.
pub const PAUSES: Key = Key(Area::Local, "pauses");
pub const LEASES: Key = Key(Area::Local, "ledger");
/// A window keeps its size when the extension is reloaded.
pub const OVERRIDES: Key = Key(Area::Local, "overrides");

#[derive(Clone, Copy)]
pub struct Key(Area, &'static str);

impl Key {
    pub async fn load<T: DeserializeOwned>(self) -> Result<Option<T>> {
        Ok(self.0.get(self.1).await?)
    }

    pub fn save(self, value: Value) {
        drop(self.0.set(self.1, value));
    }

    pub async fn save_and_wait(self, value: Value) -> Result<()> {
        Ok(self.0.set(self.1, value).await?)
    }

    /// Copies a value that cannot be read to a key of its own, before it is replaced.
    pub async fn set_aside(self) -> Result<()> {
        let aside = format!("{}_unreadable_{}", self.1, clock::now());
        Ok(self.0.set(&aside, self.load().await?.unwrap_or_default()).await?)
    }
}
