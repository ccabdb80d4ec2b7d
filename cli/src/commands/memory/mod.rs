//! Site memory: flows that worked, kept by the host to be replayed.

mod flows;
mod notices;
mod replay;

pub use self::flows::{export, forget, import, list, save, show};
pub use self::notices::name_known_flows;
pub use self::replay::{flow_meant, replay};
