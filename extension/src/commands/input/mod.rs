//! Mouse, keyboard and form fields.

mod check;
mod fill;
mod focus;
mod keys;
mod pointer;
mod scroll;
mod select;
mod words;
