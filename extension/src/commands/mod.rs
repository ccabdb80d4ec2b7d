//! One handler for each command in `lendtab_protocol::commands`.

mod borrow;
mod check;
mod emulate;
mod evaluate;
mod fill;
mod focus;
mod help;
mod inbox;
mod keys;
mod locate;
mod management;
mod navigation;
mod pointer;
mod read;
mod records;
mod screenshot;
mod scroll;
mod select;
mod session;
mod tab;
mod upkeep;
mod wait;
mod window;

pub use self::navigation::checked_url;

pub use borrow::lendable;
