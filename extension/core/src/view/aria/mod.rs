//! Roles, accessible names and states, by the web standards.

mod generated_content;
mod names;
mod roles;
mod states;
