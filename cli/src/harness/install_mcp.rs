//! `bsk install-mcp`.

use std::fmt;
use std::io::Write;

use clap::builder::NonEmptyStringValueParser;
use clap::{Args, value_parser};
use lendtab_host::Home;
use lendtab_installers::harness::Harness;
use lendtab_installers::harness::server::{ClientFile, Status, Transport, snippet};
use lendtab_protocol::Result;
use lendtab_protocol::text::one_line;
use serde::Serialize;

use super::harness_name;
use crate::mcp::{DEFAULT_PORT, Tokens};
use crate::output::Output;

/// Stands in for the token in what is printed, which may end up anywhere.
const PLACEHOLDER: &str = "TOKEN";

#[derive(Args)]
pub struct Options {
    /// The client
    #[arg(long, value_name = "NAME", ignore_case = true, value_parser = harness_name())]
    client: &'static Harness,
    /// Print the entry, and change nothing
    #[arg(long)]
    print: bool,
    /// Start its sessions in the browser with this label or id
    #[arg(long, value_name = "LABEL", conflicts_with = "http", value_parser = NonEmptyStringValueParser::new())]
    browser: Option<String>,
    /// Point it at `bsk mcp --http`, with a token of its own
    #[arg(long)]
    http: bool,
    /// That server's port
    #[arg(long, requires = "http", default_value_t = DEFAULT_PORT, value_parser = value_parser!(u16).range(1..))]
    port: u16,
    /// Replace a `lendtab` server that was written or edited by hand
    #[arg(long)]
    force: bool,
}

#[derive(Serialize)]
struct Printed {
    client: &'static str,
    path: String,
    config: String,
}

#[derive(Serialize)]
struct Written {
    client: &'static str,
    path: String,
    status: Status,
    next: String,
}

pub fn run(options: Options, output: Output) -> Result<()> {
    let (home, client, port) = (Home::from_env()?, options.client, options.port);
    let over_http =
        |token: &str| Transport::Http { url: format!("http://127.0.0.1:{port}/mcp"), token: token.into() };
    let mut transport = match options.http {
        true => over_http(PLACEHOLDER),
        false => Transport::stdio(&home, options.browser.as_deref())?,
    };
    let (path, config) = (client.config_file()?.display().to_string(), snippet(client, &transport)?);
    if options.print {
        if !output.quiet && !output.json {
            let token = format!(", with what `bsk mcp token add {}` prints for {PLACEHOLDER}", client.id);
            _ = writeln!(
                std::io::stderr(),
                "Add this to {}{}:",
                one_line(&path),
                if options.http { &token } else { "" }
            );
        }
        return output.report(&Printed { client: client.id, path, config });
    }
    let file = ClientFile::of(client)?;
    let mut next = format!("Restart {} to load it.", client.name);
    if options.http {
        file.check_private()?;
        transport = over_http(&Tokens::secret_for(&home, client.id)?);
        next = format!("Keep `bsk mcp --http --port {port}` running. {next}");
    }
    let status = file.add(&home, &transport, options.force)?;
    output.report(&Written { client: client.id, path, status, next })
}

impl fmt::Display for Printed {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.config)
    }
}

impl fmt::Display for Written {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let path = one_line(&self.path);
        match self.status {
            Status::Added => write!(f, "Added the server lendtab to {path}\n{}", self.next),
            Status::Updated => write!(f, "Updated the server lendtab in {path}\n{}", self.next),
            Status::Unchanged => write!(f, "The server lendtab is in {path} already"),
        }
    }
}
