//! What the probe sends of one frame.

mod copies;
mod masking;
pub(super) mod messages;
pub(crate) mod paint;
pub(crate) mod signs;
pub(super) mod strings;
