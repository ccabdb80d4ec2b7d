//! Which elements get a ref, and how each is described.

mod beside;
mod class_names;
mod context;
pub(super) mod details;
mod detect;
mod drawn;
pub(super) mod hover_menus;
mod label;
mod listeners;
mod overlay;
mod own_words;
mod sight;
mod state_classes;
