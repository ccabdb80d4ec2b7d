//! The conversation with the host.

use std::cell::RefCell;

use lendtab_core::user::panel::explain_disconnection;
use lendtab_protocol::wire::{self, FromExtension, JournalId, Outcome, Side, ToExtension, Version};
use lendtab_protocol::{Error, Reason};
use serde_json::value::to_raw_value;
use wasm_bindgen::prelude::*;

use crate::chrome::bridge;
use crate::{calls, clock, state};

thread_local! {
    static CHUNKS: RefCell<String> = RefCell::default();
    /// While there is no host, the journal entries that wait for the next.
    static UNSENT: RefCell<Option<Vec<FromExtension>>> = RefCell::default();
}

const MAX_UNSENT: usize = 1000;

#[wasm_bindgen]
pub fn host_name() -> String {
    wire::HOST_NAME.into()
}

pub fn on_connected() {
    let instance_id = state::read(|state| state.instance_id.clone());
    post(&FromExtension::Hello { version: Version::current(), instance_id });
    UNSENT.take().iter().flatten().for_each(post);
}

pub fn on_disconnected(cause: &str) {
    CHUNKS.take();
    UNSENT.with_borrow_mut(|unsent| _ = unsent.get_or_insert_default());
    state::update(|state| {
        state.calls.clear();
        state.trouble = Some(explain_disconnection(cause).into());
    });
}

pub fn on_message(json: &str) {
    match serde_json::from_str(json) {
        Ok(ToExtension::Hello(host)) => state::update(|state| {
            let agreed = Version::agree((Side::Extension, &Version::current()), (Side::Host, &host));
            state.trouble = agreed.err().map(|error| error.hint().into());
            state.connected_at_ms = clock::now();
        }),
        Ok(ToExtension::Launched) => state::update(|state| state.launched = true),
        Ok(ToExtension::Call { id, call }) => calls::start(id, call),
        Ok(ToExtension::Cancel { id }) => state::update(|state| _ = state.calls.remove(&id)),
        Ok(ToExtension::Chunk(chunk)) => {
            if let Some(whole) = CHUNKS.with_borrow_mut(|pending| chunk.join(pending)) {
                on_message(&whole);
            }
        }
        // The cause could quote the message, and a message can hold a secret.
        Err(cause) => log(format!("unreadable message from the host ({:?})", cause.classify())),
    }
}

pub fn reply(id: u64, outcome: &Outcome) {
    const ENVELOPE_BYTES: usize = 64;
    if let Some(piece) = outcome.as_ref().ok().and_then(|answer| answer.from_file.clone()) {
        return post(&FromExtension::ReplyFromFile { id, piece });
    }
    match to_raw_value(outcome) {
        Ok(outcome) if outcome.get().len() + ENVELOPE_BYTES < wire::MAX_MESSAGE_BYTES => {
            post(&FromExtension::Reply { id, outcome });
        }
        _ => {
            let message = format!("the result is over {} MiB", wire::MAX_MESSAGE_BYTES >> 20);
            reply(id, &Err(Error::new(Reason::FrameTooLarge, message).with_hint("Ask for less at a time.")));
        }
    }
}

pub fn journal(id: JournalId, entry: &serde_json::Value) {
    let Ok(entry) = to_raw_value(entry) else { return };
    let message = FromExtension::Journal { id, entry };
    UNSENT.with_borrow_mut(|unsent| match unsent {
        Some(unsent) => unsent.extend((unsent.len() < MAX_UNSENT).then_some(message)),
        None => post(&message),
    });
}

pub fn dismiss() {
    post(&FromExtension::Dismiss);
}

pub fn log(message: String) {
    post(&FromExtension::Log { message: lendtab_core::secrets::mask(&message).into() });
}

fn post(message: &FromExtension) {
    if let Ok(json) = serde_json::to_string(message) {
        bridge::post_to_host(&json);
    }
}
