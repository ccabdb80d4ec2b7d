//! What each command declares about itself: to the extension's worker, and to a client.

mod client;
mod worker;

pub use client::*;
pub use worker::*;
