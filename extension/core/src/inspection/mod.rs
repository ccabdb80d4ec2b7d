//! What a developer asks of their own page: where code came from, how it is styled and how fast it is.

pub mod components;
pub mod images;
pub mod scripts;
pub mod source_map;
pub mod stacks;
pub mod styles;
pub mod vitals;
