//! Every decision the extension makes, as plain Rust that calls no browser API.

#[cfg(test)]
mod probe_types;
pub mod view;
