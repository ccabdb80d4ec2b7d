//! What a client of the HTTP server may not do: it may be anywhere, so this machine's files are not its own.

use lendtab_protocol::commands::Logs;
use lendtab_protocol::wire::Call;
use lendtab_protocol::{Error, Reason, Request, Result};
use serde_json::Value;

/// Every argument, of any command, that names a file or a folder.
pub const PATH_ARGUMENTS: [&str; 5] = ["evidence", "file", "out", "script", "value_file"];

/// Refuses a tenant's call that would reach a file, or the log that all tenants share.
pub fn check(call: &Call) -> Result<()> {
    let problem = match path_argument(&call.params).or(call.scope.evidence.as_ref().map(|_| "evidence")) {
        _ if call.scope.tenant.is_none() => return Ok(()),
        Some(name) => format!("{name} names a file on the server, which an HTTP client cannot reach"),
        None if call.method == Logs::SPEC.name => "the log tells of other tenants".into(),
        None => return Ok(()),
    };
    Err(Error::new(Reason::NotForTenants, problem))
}

fn path_argument(params: &Value) -> Option<&str> {
    params.as_object()?.iter().find_map(|(name, value)| match value {
        Value::Null => None,
        _ if PATH_ARGUMENTS.contains(&name.as_str()) => Some(name.as_str()),
        group => path_argument(group),
    })
}

#[cfg(test)]
mod tests {
    use lendtab_protocol::commands::DEFINITIONS;

    use super::*;

    #[test]
    fn every_argument_that_is_a_path_is_known() {
        for command in DEFINITIONS.iter().map(crate::args::command) {
            for argument in command.get_arguments() {
                let mut shown = argument.get_value_names().into_iter().flatten();
                let is_path = shown.any(|name| ["FILE", "PATH", "DIR"].contains(&name.as_str()));
                assert!(!is_path || PATH_ARGUMENTS.contains(&argument.get_id().as_str()), "{argument:?}");
            }
        }
    }
}
