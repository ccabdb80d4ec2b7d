//! The life of a call. [`stages`] lists its stages in order.

mod arrival;
pub mod calls;
mod confirm;
mod expectations;
mod feed_line;
mod guard;
mod handlers;
pub mod idempotency;
mod journal_entry;
mod notices;
mod resumable_calls;
mod stages;
mod supervision;
