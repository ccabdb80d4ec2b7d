//! The person's pauses.

use lendtab_core::user::pause::Pauses;
use lendtab_protocol::Result;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::runtime::watch::watched;
use crate::state::keys;

watched! {
    static PAUSES: Pauses;
}

pub fn read<T>(read: impl FnOnce(&Pauses) -> T) -> T {
    PAUSES.read(read)
}

pub fn holds(session: &str) -> bool {
    read(|pauses| pauses.holds(session))
}

pub fn update(change: impl FnOnce(&mut Pauses)) {
    PAUSES.update(change);
    keys::PAUSES.save(read(|pauses| json!({ "version": 1, "paused": pauses })));
}

pub async fn restore() -> Result<()> {
    if let Some(stored) = keys::PAUSES.load::<Value>().await? {
        // A pause that cannot be read is still a pause.
        PAUSES.set(
            Pauses::deserialize(&stored["paused"]).unwrap_or(Pauses { all: true, ..Default::default() }),
        );
    }
    Ok(())
}
