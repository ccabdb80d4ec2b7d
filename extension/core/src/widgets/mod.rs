//! Controls that a page builds itself, worked as a person would and judged by what they show.

pub mod chips;
pub mod editing;
pub mod lists;
pub mod slider;
