//! The calls in flight, and which client waits for each.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use lendtab_protocol::wire::{HostInfo, Side, ToClient, ToExtension, Version};
use lendtab_protocol::{Error, Result};
use serde_json::value::{RawValue, to_raw_value};
use tokio::sync::mpsc::{self, OwnedPermit, Receiver, Sender};
use tracing::info;

/// `bsk browser launch` gives the browser its profile's name in this, and the host inherits it.
pub const LAUNCHED_VARIABLE: &str = "BSK_LAUNCHED_PROFILE";

/// Clients wait once this many messages are queued for the browser.
const MAX_QUEUED_MESSAGES: usize = 64;

/// Tells one connection from another.
pub type ClientId = u64;

pub struct Waiter {
    pub client: ClientId,
    /// The client's own id for the call.
    pub id: u64,
    /// Room in the client's queue, taken in advance so that answering never waits for a slow reader.
    pub slot: OwnedPermit<ToClient>,
}

pub struct Broker {
    info: HostInfo,
    extension: Version,
    outbox: Sender<ToExtension>,
    last_call: AtomicU64,
    last_client: AtomicU64,
    waiters: Mutex<HashMap<u64, Waiter>>,
}

impl Broker {
    /// A broker for an extension of this version, and the queue of messages to send it.
    pub fn new(extension: Version) -> (Arc<Self>, Receiver<ToExtension>) {
        let (outbox, queued) = mpsc::channel(MAX_QUEUED_MESSAGES);
        let broker = Self {
            info: HostInfo {
                version: Version::current(),
                pid: std::process::id(),
                started_at_ms: crate::clock::now_ms(),
                launched: std::env::var(LAUNCHED_VARIABLE).ok(),
            },
            extension,
            outbox,
            last_call: AtomicU64::default(),
            last_client: AtomicU64::default(),
            waiters: Mutex::default(),
        };
        (Arc::new(broker), queued)
    }

    /// Takes a client on if all three sides speak one protocol.
    pub fn admit(&self, client: &Version) -> Result<(ClientId, HostInfo)> {
        let host = (Side::Host, &self.info.version);
        Version::agree((Side::Client, client), host)?;
        Version::agree((Side::Extension, &self.extension), host)?;
        Ok((self.last_client.fetch_add(1, Ordering::Relaxed) + 1, self.info.clone()))
    }

    pub async fn send(&self, message: ToExtension) {
        // This fails only when the port has closed, and then the host is ending.
        _ = self.outbox.send(message).await;
    }

    /// Answers the extension's hello, without holding up the reader of the port.
    pub fn spawn_hello(self: &Arc<Self>) {
        let broker = Arc::clone(self);
        tokio::spawn(async move { broker.send_hello().await });
    }

    pub async fn send_hello(&self) {
        self.send(ToExtension::Hello(Version::current())).await;
        if self.info.launched.is_some() {
            self.send(ToExtension::Launched).await;
        }
        // Firefox sets this for its children, also when it was given `--headless`.
        if std::env::var_os("MOZ_HEADLESS").is_some_and(|it| !it.is_empty()) {
            self.send(ToExtension::Headless).await;
        }
    }

    pub async fn call(&self, waiter: Waiter, call: Box<RawValue>) {
        let id = self.last_call.fetch_add(1, Ordering::Relaxed) + 1;
        self.waiters().insert(id, waiter);
        self.send(ToExtension::Call { id, call }).await;
    }

    /// Passes an outcome on, unless its call was cancelled.
    pub fn answer(&self, id: u64, outcome: Box<RawValue>) {
        if let Some(waiter) = self.waiters().remove(&id) {
            waiter.slot.send(ToClient::Reply { id: waiter.id, outcome });
        }
    }

    pub fn fail(&self, id: u64, error: &Error) {
        self.answer(id, to_raw_value(&Err::<(), _>(error)).unwrap_or_default());
    }

    pub fn fail_all(&self, error: &Error) {
        let ids: Vec<_> = self.waiters().keys().copied().collect();
        ids.into_iter().for_each(|id| self.fail(id, error));
    }

    /// Cancels whatever a departed client was waiting for.
    pub async fn cancel_calls_of(&self, client: ClientId) {
        let ids: Vec<_> =
            self.waiters().extract_if(|_, waiter| waiter.client == client).map(|(id, _)| id).collect();
        for id in ids {
            info!(call = id, "cancelled, as its client went away");
            self.send(ToExtension::Cancel { id }).await;
        }
    }

    fn waiters(&self) -> MutexGuard<'_, HashMap<u64, Waiter>> {
        self.waiters.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
