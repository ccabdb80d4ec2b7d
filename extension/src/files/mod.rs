//! Files into pages and out of them. `docs/reference/files.md` describes the whole.

mod download;
pub mod downloads;
mod transfers;
mod upload;

pub use self::transfers::Transfer;
