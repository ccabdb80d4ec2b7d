//! Files into pages and out of them.

mod download;
mod transfers;
mod upload;
