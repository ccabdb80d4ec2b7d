//! From the tree to an outline of lines.

mod alike;
mod distiller;
mod editors;
mod elements;
pub(super) mod outline;
mod shortening;
mod stretches;
mod writer;
