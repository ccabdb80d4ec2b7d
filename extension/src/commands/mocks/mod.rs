//! `mock` and `storage clear`.

mod mock;
mod storage;
