//! Sessions, their leases, and what is recorded of them.

pub mod idempotency;
pub mod idle;
pub mod journal;
pub mod ownership;
pub mod placement;
pub mod receipt;
pub mod recording;
pub mod registry;
pub mod return_place;
pub mod stored_leases;
