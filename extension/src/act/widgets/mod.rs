//! Working the controls that a page builds itself.

mod chips;
mod editing;
mod lists;
mod sliders;
