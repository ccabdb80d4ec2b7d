//! Mocks and being offline: putting them in force in tabs, and saying so in results.

pub mod answering;
pub mod offline;
pub mod telling;
