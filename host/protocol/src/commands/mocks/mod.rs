//! Putting a developer's application into a state that is hard to reach by using it.

mod mock;
mod storage;

pub use mock::*;
pub use storage::*;
