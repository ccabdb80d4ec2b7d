//! Giving a tab a device's viewport. A window with a toolbar is at least 500 px wide, so the tab may need a bare
//! window of its own.

pub mod placeholder;
pub mod viewport;
pub mod window;
