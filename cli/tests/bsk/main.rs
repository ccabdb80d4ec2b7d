//! The real `bsk` and the real host, with the test playing the extension on the host's standard streams.

#![cfg(unix)]

#[path = "../../build/bundle.rs"]
mod bundle;
mod bundling;
mod commands;
mod doctor;
#[cfg(target_os = "linux")]
mod firefox;
mod harness_mcp;
mod harness_skill;
mod host;
mod install;
mod memory;
mod rig;
mod routing;
mod update;
