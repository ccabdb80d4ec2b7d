//! Pictures of tabs.

pub mod capturer;
pub mod live;
