//! Release numbers.

use lendtab_protocol::Result;
use lendtab_protocol::text::quote;
use semver::Version;

use super::error::update_error;

/// Three numbers, such as `1.12.0`. A release has no suffix.
pub fn parse_version(text: &str) -> Result<Version> {
    let version = Version::parse(text).ok().filter(|it| it.pre.is_empty() && it.build.is_empty());
    version.ok_or_else(|| update_error(format!("{} is not a version", quote(text))))
}
