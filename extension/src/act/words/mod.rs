//! Words: finding, selecting, changing, typing and pasting them.

mod caret;
mod finding;
mod pasting;
mod replacing;
mod selecting;
mod typing;

pub use finding::Sought;
