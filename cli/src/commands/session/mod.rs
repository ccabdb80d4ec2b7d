//! This side of the `session` commands.

mod export;
mod lifecycle;

pub use self::export::{export, import};
pub use self::lifecycle::{start, stop};
