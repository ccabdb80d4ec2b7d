//! How this browser profile stands with its host.

use lendtab_protocol::Result;
use serde::Deserialize;
use serde_json::json;

use super::keys;
use crate::runtime::clock;
use crate::runtime::watch::watched;

#[derive(Default)]
struct Connection {
    instance_id: String,
    connected_at_ms: u64,
    launched: bool,
    trouble: Option<String>,
}

watched! {
    static CONNECTION: Connection;
}

/// The id by which clients know this browser profile.
pub fn instance_id() -> String {
    CONNECTION.read(|it| it.instance_id.clone())
}

/// Reads the id, making one on the first run.
pub async fn load_profile() -> Result<()> {
    #[derive(Deserialize)]
    struct Profile {
        instance_id: String,
    }
    let id = keys::PROFILE.load::<Profile>().await?.map(|profile| profile.instance_id).unwrap_or_else(|| {
        let id = format!("{:08x}", (js_sys::Math::random() * f64::from(u32::MAX)) as u32);
        keys::PROFILE.save(json!({ "version": 1, "instance_id": id }));
        id
    });
    CONNECTION.update(|it| it.instance_id = id);
    Ok(())
}

pub fn connected_at_ms() -> u64 {
    CONNECTION.read(|it| it.connected_at_ms)
}

pub fn note_connected() {
    CONNECTION.update(|it| it.connected_at_ms = clock::now());
}

/// Whether `bsk browser launch` started this browser.
pub fn is_launched() -> bool {
    CONNECTION.read(|it| it.launched)
}

pub fn note_launched() {
    CONNECTION.update(|it| it.launched = true);
}

/// Why the host cannot be reached, in words for the person.
pub fn trouble() -> Option<String> {
    CONNECTION.read(|it| it.trouble.clone())
}

pub fn set_trouble(trouble: Option<String>) {
    CONNECTION.update(|it| it.trouble = trouble);
}
