//! The worker's memory that several layers share, its keys in storage, and the way out to the host.

pub mod activity;
pub mod call;
pub mod clipboard;
pub mod connection;
pub mod handles;
pub mod keys;
pub mod masking;
pub mod once_keys;
pub mod outbox;
pub mod pending_notices;
pub mod registry;
pub mod tab_queue;
pub mod tab_state;
