//! The site rules and the terms of loans, applied.

pub mod asking;
pub mod frames;
pub mod gate;
pub mod network;
pub mod popup_grants;
