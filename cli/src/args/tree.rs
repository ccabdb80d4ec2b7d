//! The tree of commands that clap parses, built from the protocol's declarations.

use std::ffi::OsString;

use clap::{Arg, ArgAction, Args, Command, Subcommand};
use lendtab_protocol::commands::DECLARATIONS;
use lendtab_protocol::policy::{Declaration, HelpGroup};
use lendtab_protocol::wire::PRODUCT_VERSION;

use super::mcp::McpArgs;
use super::setup::SetupCommand;
use super::{help, scope};

/// Flags with which scripts written for other tools try to skip the person's consent.
pub const IGNORED: [&str; 2] = ["no-confirm", "unattended"];

/// One command with its own arguments and those of its scope.
pub fn command(declaration: &Declaration) -> Command {
    let word = declaration.spec.name.rsplit(' ').next().unwrap_or_default();
    (declaration.augment)(Command::new(word))
        .args(scope::arguments(declaration))
        .allow_negative_numbers(true)
        .hide(declaration.policy.help == HelpGroup::Hidden)
}

pub fn tree() -> Command {
    let whole = root()
        .subcommands(SetupCommand::augment_subcommands(Command::new("")).get_subcommands())
        .subcommand(McpArgs::augment_args(Command::new("mcp")))
        .subcommand(Command::new("relay").about("Serve a bsk on another machine, whose BSK_RELAY runs this"))
        .subcommands(commands(&DECLARATIONS.iter().collect::<Vec<_>>()));
    help::grouped(whole)
}

/// Only as much of the tree as these words need, since building all of it takes longer than most calls.
pub fn tree_for(words: &[OsString]) -> Command {
    let first = words.iter().find(|word| *word != "--json");
    let first = first.and_then(|word| word.to_str());
    let named: Vec<_> = DECLARATIONS.iter().filter(|it| it.spec.name.split(' ').next() == first).collect();
    if named.is_empty() && first != Some("--version") { tree() } else { root().subcommands(commands(&named)) }
}

fn root() -> Command {
    let flag =
        |name| Arg::new(name).long(name).global(true).action(ArgAction::SetTrue).help_heading("Output");
    group("bsk")
        .version(PRODUCT_VERSION)
        .about(env!("CARGO_PKG_DESCRIPTION"))
        .arg(flag("json").help("Print the result or the error as JSON"))
        .arg(flag("quiet").help("Print no warnings"))
        .arg(
            flag("verbose")
                .short('v')
                .action(ArgAction::Count)
                .help("Say on standard error what is being done"),
        )
        .args(IGNORED.map(|name| flag(name).hide(true)))
}

/// The declarations, with those of two words gathered under the first.
fn commands(declarations: &[&Declaration]) -> Vec<Command> {
    let mut commands: Vec<Command> = Vec::new();
    for declaration in declarations {
        let Some((first, _)) = declaration.spec.name.split_once(' ') else {
            commands.push(command(declaration));
            continue;
        };
        if !commands.iter().any(|command| command.get_name() == first) {
            let within =
                |other: &&Declaration| other.spec.name.split_once(' ').is_some_and(|(word, _)| word == first);
            let members: Vec<_> = declarations.iter().copied().filter(within).map(command).collect();
            let names: Vec<_> =
                members.iter().filter(|it| !it.is_hide_set()).map(Command::get_name).collect();
            let about = format!("Commands: {}", names.join(", "));
            commands.push(group(first).about(about).hide(names.is_empty()).subcommands(members));
        }
    }
    commands
}

fn group(name: &'static str) -> Command {
    Command::new(name).subcommand_required(true).arg_required_else_help(true)
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_command_clashes_with_a_scope_or_global_flag() {
        super::tree().debug_assert();
    }
}
