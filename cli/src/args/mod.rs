//! The command line: every command's flags, and the parser that the shell, MCP and a batch share.

pub mod harness;
mod help;
pub mod mcp;
mod parse;
pub mod scope;
pub mod setup;
mod tree;

pub use self::parse::{Action, asks_for_json, complaint, mistake, parse};
pub use self::tree::{command, tree};
