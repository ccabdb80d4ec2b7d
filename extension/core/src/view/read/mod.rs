//! What `read` gives: Markdown, or a table as CSV.

mod lists;
pub(super) mod markdown;
pub(super) mod paging;
mod rows;
pub(super) mod table;
