//! The extension that `build.rs` has built.

use lendtab_installers::Extension;

/// A constant would be copied into each module that uses it.
pub static EXTENSION: Extension = include!(concat!(env!("OUT_DIR"), "/extension.rs"));
