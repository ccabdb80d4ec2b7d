//! The local link between clients and a host: a Unix socket, or a named pipe on Windows.
//!
//! Either way each host has one entry in the run folder, whose name starts with its browser's instance id.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

pub use system::{Listener, SUFFIX, connect};
