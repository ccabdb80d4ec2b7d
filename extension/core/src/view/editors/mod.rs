//! Rich text editors: their blocks, and their text with its formatting.

mod blocks;
mod markup;
mod runs;
#[cfg(test)]
mod tests;
