//! What `read` gives: Markdown, or a table as CSV.

mod lists;
pub(super) mod markdown;
pub(super) mod paging;
pub(super) mod table;
