//! Reaching into a leased tab's page.

pub mod capture;
pub mod conditions;
pub mod dialogs;
pub mod highlights;
pub mod hooks;
pub mod key_shield;
pub mod logs;
pub mod mocks;
pub mod navigation;
pub mod overrides;
pub mod pdfs;
pub mod presence;
pub mod probe;
pub mod readiness;
pub mod screenshots;
pub mod secrets;
pub mod sources;
pub mod targets;
