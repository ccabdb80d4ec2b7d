//! An action from start to end: capture, aim, perform, settle, capture again, and report the difference.

pub mod action;
pub mod aiming;
mod choosing;
mod dragging;
pub mod gestures;
pub mod hover_menus;
mod keyboard;
mod outcome;
mod performing;
mod pointing;
pub mod presses;
mod settling;
mod watching;
mod widgets;
pub mod words;
mod writing;
