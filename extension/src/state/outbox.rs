//! The way out to the host.

use std::cell::RefCell;

use lendtab_protocol::wire::{self, FromExtension, JournalId, Outcome, Version};
use lendtab_protocol::{Error, Reason};
use serde_json::Value;
use serde_json::value::to_raw_value;

use super::connection;
use crate::browser::extension;

thread_local! {
    /// While there is no host, the journal entries that wait for the next.
    static UNSENT: RefCell<Option<Vec<FromExtension>>> = RefCell::default();
}

const MAX_UNSENT: usize = 1000;

pub fn open() {
    post(&FromExtension::Hello { version: Version::current(), instance_id: connection::instance_id() });
    UNSENT.take().iter().flatten().for_each(post);
}

pub fn close() {
    UNSENT.with_borrow_mut(|unsent| _ = unsent.get_or_insert_default());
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

pub fn journal(id: JournalId, entry: &Value) {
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
        extension::post_to_host(&json);
    }
}
