//! Scrolling through a list that the page draws a part at a time.
//!
//! The worker scrolls, and takes a [`Look`] at each stop. A [`Sweep`] says where to go next and when to wait, and its
//! ledger keeps each row once.

mod ledger;
mod look;
mod moves;
mod readiness;
mod result;
mod route;
mod strips;
#[cfg(test)]
mod tests;

pub use look::{Look, Subject};
pub use moves::{Calm, Move, SweepMove};
pub use result::Gathered;
pub use route::Sweep;
