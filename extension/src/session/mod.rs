//! Sessions: their windows, leases and loans, and how they end.

pub mod admission;
pub mod agent_window;
pub mod devices;
pub mod download_tracking;
pub mod foreground;
pub mod idle;
pub mod journal;
pub mod late_documents;
pub mod leases;
pub mod loans;
pub mod lost_tabs;
pub mod popups;
pub mod receipts;
pub mod recovery;
pub mod stopping;
