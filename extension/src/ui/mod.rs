//! The extension's own pages: the only place where the person gives consent.

mod dom;
mod drafts;
mod first_run;
mod grants;
mod help;
mod live;
mod messages;
mod patch;
mod popup;
mod presses;
mod request;
mod sessions;
mod settings;
mod ticks;
