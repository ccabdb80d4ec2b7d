//! The extension's own pages: the only place where the person gives consent.

mod activity;
mod dom;
mod drafts;
mod help;
mod live;
mod patch;
mod popup;
mod request;
mod sessions;
mod settings;
mod ticks;
