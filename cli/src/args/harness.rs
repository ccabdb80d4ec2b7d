//! The flags of `bsk install-skill` and `bsk install-mcp`.

use std::path::PathBuf;

use clap::builder::{NonEmptyStringValueParser, PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Args, value_parser};
use lendtab_installers::harness::{HARNESSES, Harness};

use super::mcp::DEFAULT_PORT;

#[derive(Args)]
pub struct InstallSkillArgs {
    /// A harness; repeat it for several. With none, a terminal gets a picker.
    #[arg(short = 'H', long, value_name = "NAME", value_delimiter = ',', ignore_case = true, value_parser = harness_name())]
    pub harness: Vec<&'static Harness>,
    /// Every harness that is found
    #[arg(long)]
    pub all: bool,
    /// With no --harness, the same as --all
    #[arg(short, long)]
    pub yes: bool,
    /// Show the harnesses, and change nothing
    #[arg(long)]
    pub list: bool,
    /// Install this file as SKILL.md; it is never refreshed
    #[arg(long, value_name = "FILE")]
    pub source: Option<PathBuf>,
    /// Replace an edited copy, and keep it beside the new one
    #[arg(long)]
    pub force: bool,
}

#[derive(Args)]
pub struct InstallMcpArgs {
    /// The client
    #[arg(long, value_name = "NAME", ignore_case = true, value_parser = harness_name())]
    pub client: &'static Harness,
    /// Print the entry, and change nothing
    #[arg(long)]
    pub print: bool,
    /// Start its sessions in the browser with this label or id
    #[arg(long, value_name = "LABEL", conflicts_with = "http", value_parser = NonEmptyStringValueParser::new())]
    pub browser: Option<String>,
    /// Point it at `bsk mcp --http`, with a token of its own
    #[arg(long)]
    pub http: bool,
    /// That server's port
    #[arg(long, requires = "http", default_value_t = DEFAULT_PORT, value_parser = value_parser!(u16).range(1..))]
    pub port: u16,
    /// Replace a `lendtab` server that was written or edited by hand
    #[arg(long)]
    pub force: bool,
}

fn harness_name() -> impl TypedValueParser<Value = &'static Harness> {
    let names = HARNESSES.iter().map(|it| PossibleValue::new(it.id).aliases(it.aliases));
    PossibleValuesParser::new(names).try_map(|name| Harness::named(&name).ok_or("there is no such harness"))
}
