//! Which elements get a ref, and how each is described.

mod class_names;
mod context;
mod detect;
pub(super) mod hover_menus;
pub(super) mod label;
mod overlay;
mod sight;
