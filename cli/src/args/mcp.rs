//! The command line of `bsk mcp`.

use clap::{Args, Subcommand, value_parser};
use lendtab_protocol::Millis;

pub const DEFAULT_PORT: u16 = 7341;
/// The name of the token that the server makes if there is none.
pub const FIRST_TOKEN: &str = "default";

/// Serve these commands as MCP tools, on standard input and output or over HTTP
#[derive(Args)]
pub struct McpArgs {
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
    pub command: Option<McpCommand>,
}

#[derive(Subcommand)]
pub enum McpCommand {
    /// Manage the bearer tokens of --http; each is a tenant with sessions of its own
    #[command(subcommand)]
    Token(TokenCommand),
}

#[derive(Subcommand)]
pub enum TokenCommand {
    /// Make a token and print it
    Add {
        #[arg(value_parser = token_name)]
        name: String,
    },
    /// Print a token
    Show {
        #[arg(default_value = FIRST_TOKEN)]
        name: String,
    },
    /// List the tokens' names
    List,
    /// Revoke a token, in running servers too
    Remove { name: String },
}

fn token_name(text: &str) -> Result<String, &'static str> {
    let is_plain = text.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    let fits = is_plain && (1..=64).contains(&text.len());
    fits.then(|| text.into()).ok_or("use 1 to 64 letters, digits, dots, dashes and underscores")
}
