//! Finding the hosts of the connected browsers, and calling them.

mod call;
mod connection;
pub mod discovery;
pub mod route;

pub use self::call::{TypedCall, as_step, call_of, failed, session_of, typed, unprinted};
pub use self::connection::{POLL_INTERVAL, attempt, no_browser};
