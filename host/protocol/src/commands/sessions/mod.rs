//! Sessions, their tabs and window, and the person.

mod export;
mod person;
mod receipt;
mod session;
mod tab;
mod window;

pub use export::*;
pub use person::*;
pub use receipt::*;
pub use session::*;
pub use tab::*;
pub use window::*;
