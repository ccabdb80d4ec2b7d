//! Start-up, and all that comes in: the browser's events, the host's messages and the person's.

mod departures;
mod events;
mod inbox;
mod panel_commands;
mod start;
