//! What a client of the HTTP server may not do: it may be anywhere, so this machine's files are not its own.

use lendtab_protocol::{Error, Reason, Result};
use serde_json::Value;

use crate::client::TypedCall;

/// Refuses a tenant's call that would reach a file, or tell of other tenants.
pub fn check(call: &TypedCall) -> Result<()> {
    if call.scope.tenant.is_none() {
        return Ok(());
    }
    let (policy, params) = (&call.declaration().policy, call.command.params());
    let own = policy.paths.iter().copied().find(|name| is_given(&params, name));
    let problem = match own.or(call.scope.evidence.as_ref().map(|_| "evidence")) {
        Some(name) => format!("{name} names a file on the server, which an HTTP client cannot reach"),
        None if !policy.for_tenants => "the log tells of other tenants".into(),
        None => return Ok(()),
    };
    Err(Error::new(Reason::NotForTenants, problem))
}

/// Looks at every depth, as a group of arguments that commands share is an object of its own.
fn is_given(params: &Value, name: &str) -> bool {
    let mut fields = params.as_object().into_iter().flatten();
    fields.any(|(key, value)| !value.is_null() && (key == name || is_given(value, name)))
}

#[cfg(test)]
mod tests {
    use lendtab_protocol::commands::DECLARATIONS;

    #[test]
    fn every_argument_that_is_a_path_is_declared() {
        for declaration in DECLARATIONS {
            let command = crate::args::command(declaration);
            for argument in command.get_arguments() {
                let mut shown = argument.get_value_names().into_iter().flatten();
                let is_path = shown.any(|name| ["FILE", "PATH", "DIR"].contains(&name.as_str()));
                assert!(!is_path || declaration.policy.is_path(argument.get_id().as_str()), "{argument:?}");
            }
            for path in declaration.policy.paths {
                assert!(command.get_arguments().any(|it| it.get_id() == path), "{path}");
            }
        }
    }
}
