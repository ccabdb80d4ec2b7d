//! Printing an outline: whole, a page at a time, or as changes.

mod diff;
mod first_screen;
mod lines;
mod observe;
pub(super) mod options;
mod paging;
mod reorder;
pub(super) mod repeats;
mod report;
mod rows;
#[cfg(test)]
mod tests;
