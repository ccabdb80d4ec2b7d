//! What is known of one leased tab.

pub mod dialogs;
pub mod emulation;
pub mod frames;
pub mod load_failures;
pub mod loading;
pub mod operations;
pub mod page_logs;
pub mod queue;
pub mod redrawing;
pub mod screenshot;
pub mod seen;
pub mod shown;
pub mod undrawn;
