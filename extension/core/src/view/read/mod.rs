//! What `read` gives: Markdown, or a table as CSV.

mod markdown;
pub(super) mod paging;
pub(super) mod table;
