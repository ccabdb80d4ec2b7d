//! The extension: its worker and its own pages. The decisions are in `lendtab-core`.

mod act;
mod agent_window;
mod calls;
mod chrome;
mod clock;
mod commands;
mod context;
mod dialogs;
mod early_hooks;
mod events;
mod files;
mod foreground;
mod host_link;
mod leases;
mod loans;
mod look;
mod popups;
mod probe;
mod prompts;
mod readiness;
mod site_permissions;
mod state;
mod targets;
mod ui;
mod worker;
