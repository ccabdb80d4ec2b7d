//! Which elements get a ref, and how each is described.

mod class_names;
mod context;
pub(super) mod details;
mod detect;
pub(super) mod hover_menus;
mod label;
mod overlay;
mod sight;
