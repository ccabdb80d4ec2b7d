//! The settings. Only an intent from one of our own pages, or an answer in one, changes them.

use lendtab_core::user::settings::{Change, Settings};
use lendtab_protocol::Result;
use serde_json::Value;
use wasm_bindgen_futures::spawn_local;

use crate::browser::storage::Area;
use crate::runtime::watch::watched;
use crate::state::{keys, outbox};

watched! {
    static SETTINGS: Settings;
    static REVISION: u64;
}

pub fn read<T>(read: impl FnOnce(&Settings) -> T) -> T {
    SETTINGS.read(read)
}

/// Grows with each change.
pub fn revision() -> u64 {
    REVISION.read(|revision| *revision)
}

pub async fn load() -> Result<()> {
    let closed = Area::Local.close_to_pages();
    // Storage that cannot be read counts as damaged.
    let stored = keys::SETTINGS.load().await.unwrap_or(Some(Value::Null));
    SETTINGS.set(stored.as_ref().map(Settings::from_stored).unwrap_or_default());
    Ok(closed.await?)
}

pub fn change(change: Change) {
    spawn_local(async move {
        if let Err(error) = apply(change).await {
            outbox::log(format!("storing the settings: {}", error.message));
        }
    });
}

async fn apply(change: Change) -> Result<()> {
    if read(|settings| settings.unreadable) {
        let Change::Reset = change else { return Ok(()) };
        keys::SETTINGS.set_aside().await?;
    }
    SETTINGS.update(|settings| settings.apply(change));
    REVISION.update(|revision| *revision += 1);
    keys::SETTINGS.save_and_wait(read(Settings::to_stored)).await
}
