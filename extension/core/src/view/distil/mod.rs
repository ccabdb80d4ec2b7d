//! From the tree to an outline of lines.

mod distiller;
mod elements;
pub(super) mod outline;
mod writer;
