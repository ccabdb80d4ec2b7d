//! Commands that involve the person.

mod help;
mod inbox;
pub mod picking;
pub mod recording;
