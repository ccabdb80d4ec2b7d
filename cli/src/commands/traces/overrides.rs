//! Reading what `--set`, `--set-env` and `--set-file` supply.

use lendtab_protocol::commands::Overrides;
use lendtab_protocol::text::quote;
use lendtab_protocol::wire::Scope;
use lendtab_protocol::{Error, Reason, Result};

use super::file;
use super::variables::{Values, invalid};
use crate::commands::context::Caller;
use crate::fs::text;

const MAX_VALUE_BYTES: u64 = 8 * 1024 * 1024;

/// Gathers the values from the arguments, the environment and files. No error quotes one.
pub fn gather(overrides: &Overrides, scope: &Scope, caller: Caller) -> Result<Values> {
    let mut values = Values::new();
    for (flag, pairs) in
        [("set", &overrides.set), ("set-env", &overrides.set_env), ("set-file", &overrides.set_file)]
    {
        for pair in pairs {
            let (name, given) = pair.split_once('=').ok_or_else(|| {
                invalid(
                    format!("a --{flag} has no ="),
                    "Write it as NAME=VALUE. The trace's `variable` fields are the names.",
                )
            })?;
            let value = match flag {
                "set" => given.into(),
                "set-env" if scope.tenant.is_some() => {
                    return Err(Error::new(
                        Reason::NotForTenants,
                        "an HTTP client cannot read the server's environment",
                    )
                    .with_hint("Pass the value as --set."));
                }
                "set-env" => std::env::var(given).map_err(|_| {
                    invalid(
                        format!("the variable for {} is not in the environment", quote(name)),
                        "Export it, and pass its name without a $.",
                    )
                })?,
                _ => {
                    let value = text::decode(&file::read(given, MAX_VALUE_BYTES, scope, caller)?)
                        .map_err(|error| text::blame(given, error))?;
                    value.strip_suffix('\n').unwrap_or(&value).into()
                }
            };
            values.entry(name.into()).or_default().push(value);
        }
    }
    Ok(values)
}
