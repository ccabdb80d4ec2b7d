//! The checks of `bsk doctor` that need no browser. Each gives its findings, with their fixes.

mod code;
mod extension;
mod finding;
mod manifests;
mod policy;
mod policy_sources;
mod repair;
mod shell;

pub use code::binary;
pub use extension::absent_extension;
pub use finding::{Finding, Repair, Status};
pub use manifests::{confinement, manifests};
pub use policy::policy;
pub use shell::path;
