//! Site memory. A host carries out these calls itself, and nothing else writes the files.

mod client;
mod flows;
mod request;
mod server;
mod store;
#[cfg(test)]
mod tests;

pub use self::client::ask;
pub use self::flows::site_of;
pub use self::request::{Ask, ONE_CALL_HOST, Tally};
pub use self::server::serve_one_call;
pub(crate) use self::server::{answer, is_memory_call};
