//! What the probe sends of one frame.

mod masking;
pub(super) mod messages;
pub(crate) mod paint;
pub(crate) mod signs;
