//! Looking closely at a page that is being developed.

mod audit;
mod inspect;
mod timings;

pub use audit::*;
pub use inspect::*;
pub use timings::*;
