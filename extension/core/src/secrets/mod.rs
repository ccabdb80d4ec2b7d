//! Keeping secrets out of everything that leaves the extension.

mod known;
mod masker;
mod ordinary;
mod patterns;
mod spans;
#[cfg(test)]
mod tests;

pub use known::{KnownSecrets, PageSecrets};
pub use masker::{Masker, TestedAttribute, mask, rewrite};
pub use ordinary::Ordinary;
pub(crate) use patterns::names::{Source, is_opaque, is_secret};
pub(crate) use patterns::split::{Run, is_inline, numbers_in};
pub use spans::MASK;
pub(crate) use spans::hide;
