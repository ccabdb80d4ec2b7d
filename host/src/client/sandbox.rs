//! What to say when the system will not let a client reach the host.

use std::io;

use lendtab_protocol::{Error, Reason};

/// Each harness, the variables by which it shows, and the setting that lets a command through.
const HARNESSES: [(&str, &[&str], &str); 2] = [
    (
        "Codex",
        &["CODEX_SANDBOX_NETWORK_DISABLED", "CODEX_SANDBOX"],
        "set `network_access = true` under `[sandbox_workspace_write]` in ~/.codex/config.toml",
    ),
    (
        "Claude Code",
        &["CLAUDECODE"],
        if cfg!(target_os = "macos") {
            "add this socket to `sandbox.network.allowUnixSockets` in its settings"
        } else {
            "add bsk to `sandbox.excludedCommands`, or turn on `sandbox.network.allowAllUnixSockets`, in its settings"
        },
    ),
];

/// The error for an `attempt` on the home that failed, such as "connect to PATH".
pub fn explain(attempt: &str, cause: &io::Error) -> Error {
    let message = format!("cannot {attempt}: {cause}");
    if cause.kind() != io::ErrorKind::PermissionDenied {
        return Error::new(Reason::LocalFailure, message);
    }
    let error = Error::new(
        Reason::SocketDenied,
        format!("a sandbox or another user's permissions deny the socket: {message}"),
    );
    let is_set = |variable: &&str| std::env::var_os(variable).is_some();
    match HARNESSES.iter().find(|(_, variables, _)| variables.iter().any(is_set)) {
        Some((harness, _, setting)) => error.with_hint(format!(
            "Ask the person to add `bsk mcp` to {harness}'s MCP servers, which run outside its sandbox, or to {setting}."
        )),
        None => error,
    }
}
