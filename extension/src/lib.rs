//! The extension: its worker and its own pages. The decisions are in `lendtab-core`.

mod act;
mod agent_window;
mod calls;
mod chrome;
mod clock;
mod commands;
mod context;
mod events;
mod host_link;
mod leases;
mod loans;
mod look;
mod probe;
mod prompts;
mod state;
mod targets;
mod ui;
mod worker;
