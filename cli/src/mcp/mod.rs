//! `bsk mcp`: the same commands as MCP tools, on standard input and output or over HTTP.

mod agent;
mod arguments;
mod hints;
mod http;
mod lock;
mod parameter;
mod resources;
mod results;
mod resumable_calls;
mod server;
mod stdio;
mod tools;
mod unknown_tool;
mod unreadable;

use std::sync::Arc;

use lendtab_protocol::{Error, Reason, Result};
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;

use self::agent::Agent;
use self::server::Server;
use crate::args::mcp::McpArgs;

/// Serves until the client goes away or the process is told to end, then stops the sessions started here.
pub async fn serve(options: McpArgs, shutdown: impl Future<Output = ()>) -> Result<()> {
    if options.http {
        return http::serve(options, shutdown).await;
    }
    let agent = Arc::new(Agent::new(None, &options));
    let ended = tokio::select! {
        ended = on_standard_streams(Server(Arc::clone(&agent))) => ended,
        () = shutdown => Ok(()),
    };
    agent.stop_own_sessions().await;
    ended
}

async fn on_standard_streams(server: Server) -> Result<()> {
    let broken = |cause: String| {
        Error::new(Reason::LocalFailure, format!("the MCP connection failed: {cause}"))
            .with_hint("`bsk mcp` is for an MCP client to start. Add it to your agent's MCP servers.")
    };
    let (transport, carrying) = stdio::open();
    let serving = async {
        match server.serve(transport).await {
            Ok(running) => running.waiting().await.map(drop).map_err(|cause| broken(cause.to_string())),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(cause) => Err(broken(cause.to_string())),
        }
    };
    // Each ends the other by closing its pipes, so the last reply is out before this returns.
    let (served, carried) = tokio::join!(serving, carrying);
    carried.and(served)
}
