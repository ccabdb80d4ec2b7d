//! Grids and long lists, of which a page may hold only a part.

pub(super) mod columns;
mod fallback;
mod followers;
mod parts;
mod portions;
pub(super) mod room;
pub(super) mod rows;
pub(super) mod stacks;
