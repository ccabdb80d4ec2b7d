//! The extension's own pages: the only place where the person gives consent.

mod dom;
mod popup;
mod request;
