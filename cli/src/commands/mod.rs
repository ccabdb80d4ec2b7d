//! Carrying out a call for either front end: the commands that run here, and this side of those that do not.

mod batch;
mod conditions;
mod context;
mod evidence;
mod execute;
mod export_file;
mod files;
mod local;
mod memory;
mod session;
mod subcalls;
pub mod tenant;
pub mod tokens;
mod traces;
mod transfer;

pub use self::context::Caller;
pub use self::execute::{execute, exit_code, plain};
