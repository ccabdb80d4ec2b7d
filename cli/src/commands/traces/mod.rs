//! Traces: made from a session's journal, kept in files, recorded from the person, and replayed.

mod assertions;
mod calls;
mod entry;
mod fetch;
mod file;
mod format;
mod journal;
mod losses;
mod overrides;
mod player;
mod playwright;
mod record;
#[cfg(test)]
mod tests;
mod variables;

pub use self::fetch::{export, fetch_with, import};
pub use self::format::{check, check_is_whole, gap};
pub use self::player::{replay, replay_file};
pub use self::record::{start as record_start, stop as record_stop};
pub use self::variables::MASK;
