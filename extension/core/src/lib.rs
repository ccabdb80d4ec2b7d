//! Every decision that the extension makes, as plain Rust with the clock passed in.

pub mod access;
pub mod account;
pub mod address;
pub mod arming;
pub mod condition;
pub mod consent;
pub mod dialogs;
pub mod emulation;
pub mod feed;
pub mod files;
pub mod focus;
pub mod help;
pub mod home;
pub mod idle;
pub mod input;
pub mod interventions;
pub mod json;
pub mod ledger;
pub mod loading;
pub mod once;
pub mod ownership;
pub mod panel;
pub mod pause;
pub mod permits;
pub mod picture;
pub mod placement;
#[cfg(test)]
mod probe_types;
pub mod queues;
pub mod recording;
pub mod records;
pub mod registry;
pub mod risk;
pub mod secrets;
pub mod settings;
pub mod sites;
pub mod view;

/// Property tests run the same cases every time.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}
