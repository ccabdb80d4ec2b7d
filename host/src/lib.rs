//! The broker between one browser profile's extension and any number of local clients, and the clients' half
//! of that link. It passes calls on and decides nothing about them, and it keeps site memory.

pub mod atomic;
pub mod client;
mod clock;
pub mod disk;
mod folder;
pub mod frame;
mod home;
mod installation;
pub mod journal;
pub mod log;
pub mod memory;
pub mod relay;
pub mod secrets;
mod server;
mod socket;
pub mod stops;

pub use clock::now_ms;
pub use home::{Home, data_dir};
pub use installation::Installation;
pub use server::{LAUNCHED_VARIABLE, run, serve};
