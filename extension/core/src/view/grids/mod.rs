//! Grids and long lists, of which a page may hold only a part.

mod fallback;
