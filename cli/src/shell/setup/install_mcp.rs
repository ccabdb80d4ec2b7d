//! `bsk install-mcp`.

use std::fmt;
use std::io::Write;

use lendtab_host::Home;
use lendtab_installers::harness::server::{ClientFile, Status, Transport, snippet};
use lendtab_protocol::Result;
use lendtab_protocol::text::one_line;
use serde::Serialize;

use crate::args::harness::InstallMcpArgs;
use crate::commands::tokens::Tokens;
use crate::shell::output::Output;

/// Stands in for the token in what is printed, which may end up anywhere.
const PLACEHOLDER: &str = "TOKEN";

#[derive(Serialize)]
struct PrintedEntry {
    client: &'static str,
    path: String,
    config: String,
}

#[derive(Serialize)]
struct WrittenEntry {
    client: &'static str,
    path: String,
    status: Status,
    next: String,
}

pub fn run(args: InstallMcpArgs, output: Output) -> Result<()> {
    let (home, client, port) = (Home::from_env()?, args.client, args.port);
    let over_http =
        |token: &str| Transport::Http { url: format!("http://127.0.0.1:{port}/mcp"), token: token.into() };
    let mut transport = match args.http {
        true => over_http(PLACEHOLDER),
        false => Transport::stdio(&home, args.browser.as_deref())?,
    };
    let (path, config) = (client.config_file()?.display().to_string(), snippet(client, &transport)?);
    if args.print {
        if !output.quiet && !output.json {
            let token = format!(", with what `bsk mcp token add {}` prints for {PLACEHOLDER}", client.id);
            _ = writeln!(
                std::io::stderr(),
                "Add this to {}{}:",
                one_line(&path),
                if args.http { &token } else { "" }
            );
        }
        return output.report(&PrintedEntry { client: client.id, path, config });
    }
    let file = ClientFile::of(client)?;
    let mut next = format!("Restart {} to load it.", client.name);
    if args.http {
        file.check_private()?;
        transport = over_http(&Tokens::secret_for(&home, client.id)?);
        next = format!("Keep `bsk mcp --http --port {port}` running. {next}");
    }
    let status = file.add(&home, &transport, args.force)?;
    output.report(&WrittenEntry { client: client.id, path, status, next })
}

impl fmt::Display for PrintedEntry {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.config)
    }
}

impl fmt::Display for WrittenEntry {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let path = one_line(&self.path);
        match self.status {
            Status::Added => write!(f, "Added the server lendtab to {path}\n{}", self.next),
            Status::Updated => write!(f, "Updated the server lendtab in {path}\n{}", self.next),
            Status::Unchanged => write!(f, "The server lendtab is in {path} already"),
        }
    }
}
