//! The error of a failed update.

use lendtab_protocol::{Error, Reason};

pub fn update_error(message: String) -> Error {
    Error::new(Reason::UpdateFailed, message)
}
