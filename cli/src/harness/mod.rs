//! `bsk install-skill` and `bsk install-mcp`.

mod install_mcp;
mod install_skill;
mod picker;
#[cfg(test)]
mod reference;

use clap::Subcommand;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use lendtab_installers::harness::{HARNESSES, Harness};
use lendtab_protocol::Result;

use crate::output::Output;

#[derive(Subcommand)]
pub enum Command {
    /// Give agent harnesses the skill that teaches these commands
    InstallSkill(install_skill::Options),
    /// Add the server `lendtab` to an MCP client's configuration
    InstallMcp(install_mcp::Options),
}

impl Command {
    pub fn run(self, output: Output) -> Result<u8> {
        match self {
            Self::InstallSkill(options) => install_skill::run(options, output),
            Self::InstallMcp(options) => install_mcp::run(options, output).map(|()| 0),
        }
    }
}

fn harness_name() -> impl TypedValueParser<Value = &'static Harness> {
    let names = HARNESSES.iter().map(|it| PossibleValue::new(it.id).aliases(it.aliases));
    PossibleValuesParser::new(names).try_map(|name| Harness::named(&name).ok_or("there is no such harness"))
}
