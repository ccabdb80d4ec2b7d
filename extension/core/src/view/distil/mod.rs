//! From the tree to an outline of lines.

mod alike;
mod distiller;
mod editors;
mod elements;
mod packing;
mod shortening;
mod stretches;
mod writer;
