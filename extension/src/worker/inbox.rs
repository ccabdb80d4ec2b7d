//! What comes from the host.

use std::cell::RefCell;

use lendtab_core::user::panel::explain_disconnection;
use lendtab_protocol::wire::{HOST_NAME, Side, ToExtension, Version};
use wasm_bindgen::prelude::*;

use crate::browser::capabilities;
use crate::page::pdfs;
use crate::pipeline::calls;
use crate::state::{connection, outbox};

thread_local! {
    static CHUNKS: RefCell<String> = RefCell::default();
}

#[wasm_bindgen]
pub fn host_name() -> String {
    HOST_NAME.into()
}

pub fn on_disconnected(cause: &str) {
    CHUNKS.take();
    outbox::close();
    calls::cancel_all();
    connection::set_trouble(Some(explain_disconnection(cause).into()));
}

pub fn on_message(json: &str) {
    match serde_json::from_str(json) {
        Ok(ToExtension::Hello(host)) => {
            let agreed = Version::agree((Side::Extension, &Version::current()), (Side::Host, &host));
            connection::set_trouble(agreed.err().map(|error| error.hint().into()));
            connection::note_connected();
        }
        Ok(ToExtension::Launched) => connection::note_launched(),
        Ok(ToExtension::Headless) => capabilities::note_headless(),
        Ok(ToExtension::Call { id, call }) => calls::start(id, call),
        Ok(ToExtension::Cancel { id }) => calls::cancel(id),
        Ok(ToExtension::PdfRead { id, text }) => pdfs::reader::on_read(id, text),
        Ok(ToExtension::Chunk(chunk)) => {
            if let Some(whole) = CHUNKS.with_borrow_mut(|pending| chunk.join(pending)) {
                on_message(&whole);
            }
        }
        // The cause could quote the message, and a message can hold a secret.
        Err(cause) => outbox::log(format!("unreadable message from the host ({:?})", cause.classify())),
    }
}
