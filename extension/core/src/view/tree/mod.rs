//! The tree that the captures are joined into, and what is stored for each node.

pub(super) mod label;
pub(super) mod outline;
pub(super) mod page;
pub(super) mod page_text;
pub(super) mod pdfs;
pub(super) mod portion;
pub(super) mod reads;
pub(super) mod refs;
pub(super) mod role;
pub(super) mod stitch;
