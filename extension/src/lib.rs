//! The extension: its worker and its own pages. The decisions are in `lendtab-core`.
//!
//! Each layer imports only from those below it: worker, pipeline, commands, act, session, page, access, user,
//! state, browser, runtime. `ui` stands apart, on the last two.

mod access;
mod act;
mod browser;
mod commands;
mod page;
mod pipeline;
mod runtime;
mod session;
mod state;
mod ui;
mod user;
mod worker;
