//! The clock, locks, and values to wait on.

pub mod clock;
pub mod instance;
pub mod lock;
pub mod watch;
