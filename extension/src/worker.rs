//! Bringing the worker up, after a browser start, a stop or a panic.

use lendtab_protocol::Result;
use serde::Deserialize;
use serde_json::json;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::spawn_local;

use crate::chrome::{self, bridge};
use crate::{
    feed, host_link, idle, live, overrides, oversight, prompts, recovery, settings, site_permissions, state,
};

#[wasm_bindgen]
pub async fn start_worker() {
    std::panic::set_hook(Box::new(|panic| {
        // A retired instance must not take its successor down.
        if !bridge::is_retired() {
            bridge::panicked(&panic.to_string());
        }
    }));
    site_permissions::revoke_all();
    crate::key_shield::forget_earlier();
    for restored in [
        load_profile().await,
        settings::load().await,
        oversight::restore().await,
        state::restore_registry().await,
        crate::attempts::restore().await,
        overrides::resume().await,
        recovery::resume().await,
    ] {
        if let Err(error) = restored {
            host_link::log(format!("starting the worker: {}", error.message));
        }
    }
    spawn_local(idle::expire_quiet_sessions());
    spawn_local(prompts::keep_person_informed());
    spawn_local(crate::recording::end_closed_recordings());
    spawn_local(feed::keep_stored_and_shown());
    // Fails when the page is already there, as it is after a restart.
    let page = json!({
        "url": "offscreen.html",
        "reasons": ["WORKERS", "USER_MEDIA"],
        "justification": "Restart the worker, and hold the streams of live tabs",
    });
    chrome::send("offscreen.createDocument", json!([page]));
    live::resume().await;
}

/// Reads the id by which clients know this browser profile, making one on the first run.
async fn load_profile() -> Result<()> {
    #[derive(Deserialize)]
    struct Profile {
        instance_id: String,
    }
    #[derive(Deserialize)]
    struct Stored {
        profile: Option<Profile>,
    }
    let stored: Stored = chrome::call("storage.local.get", json!(["profile"])).await?;
    let id = stored.profile.map(|profile| profile.instance_id).unwrap_or_else(|| {
        let id = format!("{:08x}", (js_sys::Math::random() * f64::from(u32::MAX)) as u32);
        chrome::send("storage.local.set", json!([{ "profile": { "version": 1, "instance_id": id } }]));
        id
    });
    state::update(|state| state.instance_id = id);
    Ok(())
}
