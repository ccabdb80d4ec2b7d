//! Loading, reading and checking a page.

mod assert;
mod emulate;
mod evaluate;
mod logs;
mod navigation;
mod read;
mod screenshot;
mod wait;

pub use assert::*;
pub use emulate::*;
pub use evaluate::*;
pub use logs::*;
pub use navigation::*;
pub use read::*;
pub use screenshot::*;
pub use wait::*;
