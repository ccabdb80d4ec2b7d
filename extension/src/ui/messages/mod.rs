//! Where the person writes to an agent.

pub mod activity;
mod note;
