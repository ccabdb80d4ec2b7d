//! Every decision that the extension makes, as plain Rust with the clock passed in.

pub mod access;
pub mod address;
pub mod condition;
pub mod files;
pub mod gestures;
pub mod input;
pub mod inspection;
pub mod json;
pub mod mocks;
pub mod page_tools;
#[cfg(test)]
mod probe_types;
pub mod secrets;
pub mod session;
pub mod tab;
pub mod user;
pub mod view;
pub mod widgets;
pub mod words;
mod wrapped;

/// Property tests run the same cases every time.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}
