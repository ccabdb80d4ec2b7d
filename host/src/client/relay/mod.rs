//! Reaching the hosts of another machine through one program's standard input and output.

mod link;
mod messages;
mod process;

pub use self::link::Link;
pub use self::messages::{FromRelay, ToRelay};
