//! Many steps as one: batches, traces, site memory and evidence.

mod batch;
mod evidence;
mod memory;
mod traces;

pub use batch::*;
pub use evidence::*;
pub use memory::*;
pub use traces::*;
