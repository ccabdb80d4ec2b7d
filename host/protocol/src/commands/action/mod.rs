//! Acting on a page.

mod files;
mod input;
mod pointer;
mod result;
mod scroll;

pub use files::*;
pub use input::*;
pub use pointer::*;
pub use result::*;
pub use scroll::*;
