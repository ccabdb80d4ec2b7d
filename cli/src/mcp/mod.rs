//! `bsk mcp`: the same commands as MCP tools, on standard input and output or over HTTP.

mod agent;
mod arguments;
mod hints;
mod http;
mod options;
mod parameter;
mod resources;
mod results;
mod server;
mod tokens;
mod tools;
mod unfinished;

use std::sync::Arc;

use lendtab_protocol::{Error, Reason, Result};
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;

use self::agent::Agent;
pub use self::options::{Command, DEFAULT_PORT, Options};
use self::server::Server;
pub use self::tokens::Tokens;

/// Serves until the client goes away or the process is told to end, then stops the sessions started here.
pub async fn serve(options: Options) -> Result<()> {
    let told_to_end = termination()
        .map_err(|cause| Error::new(Reason::LocalFailure, format!("cannot listen for signals: {cause}")))?;
    if options.http {
        return http::serve(options, told_to_end).await;
    }
    let agent = Arc::new(Agent::new(None, &options));
    let ended = tokio::select! {
        ended = on_standard_streams(Server(Arc::clone(&agent))) => ended,
        () = told_to_end => Ok(()),
    };
    agent.stop_own_sessions().await;
    ended
}

async fn on_standard_streams(server: Server) -> Result<()> {
    let broken = |cause: String| {
        Error::new(Reason::LocalFailure, format!("the MCP connection failed: {cause}"))
            .with_hint("`bsk mcp` is for an MCP client to start. Add it to your agent's MCP servers.")
    };
    match server.serve(rmcp::transport::stdio()).await {
        Ok(running) => running.waiting().await.map(drop).map_err(|cause| broken(cause.to_string())),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(cause) => Err(broken(cause.to_string())),
    }
}

/// From now on these signals no longer kill the process, so a second one cannot cut the cleaning up short.
pub fn termination() -> std::io::Result<impl Future<Output = ()>> {
    #[cfg(unix)]
    let (mut interrupt, mut terminate, mut hangup) = {
        use tokio::signal::unix::{SignalKind, signal};
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?, signal(SignalKind::hangup())?)
    };
    #[cfg(windows)]
    let (mut interrupt, mut terminate, mut hangup) = {
        use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close};
        (ctrl_c()?, ctrl_break()?, ctrl_close()?)
    };
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
            _ = hangup.recv() => {}
        }
    })
}
