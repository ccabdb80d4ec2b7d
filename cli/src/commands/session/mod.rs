//! This side of the `session` commands.

mod export;

pub use self::export::{export, import};
