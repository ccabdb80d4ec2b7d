//! The command line of `bsk mcp`.

use clap::{Args, Subcommand, value_parser};
use lendtab_protocol::Millis;

use super::tokens::TokenCommand;

pub const DEFAULT_PORT: u16 = 7341;

/// Serve these commands as MCP tools, on standard input and output or over HTTP
#[derive(Args)]
pub struct Options {
    /// Serve Streamable HTTP on 127.0.0.1, to clients that have a token
    #[arg(long)]
    pub http: bool,
    /// The port; 0 takes a free one
    #[arg(long, requires = "http", default_value_t = DEFAULT_PORT)]
    pub port: u16,
    /// Stop a token's sessions after this long without a call
    #[arg(long, requires = "http", value_name = "DURATION", default_value = "30m", value_parser = Millis::positive)]
    pub idle_timeout: Millis,
    /// Requests a second for each token
    #[arg(long, requires = "http", value_name = "N", default_value_t = 200, value_parser = value_parser!(u32).range(1..))]
    pub rate_limit: u32,
    /// Answer "still waiting" after this long; keep it 10s under the client's limit
    #[arg(long, value_name = "DURATION", default_value = "45s", value_parser = Millis::positive)]
    pub answer_within: Millis,
    /// Start sessions in the browser with this label or id, unless they name another
    #[arg(long, value_name = "LABEL")]
    pub browser: Option<String>,
    #[command(subcommand)]
    pub command: Option<Command>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Manage the bearer tokens of --http; each is a tenant with sessions of its own
    #[command(subcommand)]
    Token(TokenCommand),
}
