//! From the tree to an outline of lines.

mod distiller;
mod editors;
mod elements;
pub(super) mod outline;
mod shortening;
mod writer;
