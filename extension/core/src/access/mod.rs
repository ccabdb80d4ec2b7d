//! Within a lease: which sites a session may reach, and what it may do there.

pub mod confirmation;
mod gate;
mod network;
pub mod popup_grants;
pub mod risk;
pub mod sites;
#[cfg(test)]
mod tests;

pub use self::gate::{Access, Barrier, Cause, Gate, Terms};
pub use self::network::{
    HEADER_PRIORITY, MAX_NETWORK_RULES, NO_TAB, NetworkRule, RequestFilter, RequestKinds, RuleAction,
    network_rules,
};
