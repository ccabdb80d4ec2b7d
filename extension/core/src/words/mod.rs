//! Words in fields, editors and pages: finding them, changing them, and saying where the caret is.

pub mod changes;
pub mod cursor;
pub mod passage;
pub mod pasting;
pub mod place;
pub mod search;
#[cfg(test)]
mod tests;
