//! Loading and storing the settings. Only an intent from one of our own pages changes them.

use lendtab_core::user::settings::{Change, Settings};
use lendtab_protocol::Result;
use serde_json::{Map, Value, json};
use wasm_bindgen_futures::spawn_local;

use crate::{chrome, clock, guard, host_link, state};

const KEY: &str = "settings";

async fn stored() -> Result<Option<Value>> {
    Ok(chrome::call::<Map<_, _>>("storage.local.get", json!([KEY])).await?.remove(KEY))
}

pub async fn load() -> Result<()> {
    // By default a content script, and so a page's process, may write here.
    let closed = chrome::run("storage.local.setAccessLevel", json!([{ "accessLevel": "TRUSTED_CONTEXTS" }]));
    // Storage that cannot be read counts as damaged.
    let stored = stored().await.unwrap_or(Some(Value::Null));
    state::update(|state| state.settings = stored.as_ref().map(Settings::from_stored).unwrap_or_default());
    closed.await
}

pub fn change(change: Change) {
    spawn_local(async move {
        if let Err(error) = apply(change).await {
            host_link::log(format!("storing the settings: {}", error.message));
        }
    });
}

async fn apply(change: Change) -> Result<()> {
    if state::read(|state| state.settings.unreadable) {
        let Change::Reset = change else { return Ok(()) };
        let aside = format!("{KEY}_unreadable_{}", clock::now());
        chrome::run("storage.local.set", json!([{ aside: stored().await? }])).await?;
    }
    let stored = state::update(|state| {
        state.settings.apply(change);
        state.settings.to_stored()
    });
    guard::network::update_soon();
    chrome::run("storage.local.set", json!([{ KEY: stored }])).await
}
