//! What the person is shown, and what they have said and set.

pub mod alerts;
pub mod feed;
pub mod focus;
pub mod interventions;
pub mod menu;
pub mod panel;
pub mod pauses;
pub mod picks;
pub mod popup;
pub mod prompts;
pub mod settings;
