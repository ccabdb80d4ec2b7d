//! The command line, built from the protocol's definitions.

use std::ffi::OsString;

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, Subcommand};
use lendtab_protocol::commands::DEFINITIONS;
use lendtab_protocol::wire::{Call, PRODUCT_VERSION};
use lendtab_protocol::{Definition, Error, Reason, Result, Tool};

use crate::output::Output;
use crate::{harness, mcp, scope, setup};

/// Flags with which scripts written for other tools try to skip the person's consent.
const IGNORED: [&str; 2] = ["no-confirm", "unattended"];

pub struct Invocation {
    pub output: Output,
    pub verbosity: u8,
    /// The flags given that have no effect.
    pub ignored: Vec<&'static str>,
    /// Whether --session was given, as opposed to the variable.
    pub names_session: bool,
    /// The same for --owner.
    pub names_owner: bool,
    pub action: Result<Action>,
}

#[allow(clippy::large_enum_variant, reason = "there is one for each command line")]
pub enum Action {
    Call(&'static Definition, Call),
    Setup(setup::Command),
    Mcp(mcp::Options),
    Harness(harness::Command),
    Relay,
}

/// Parses the words after `bsk`. Help and the version come back as errors, as clap has it.
pub fn parse(words: impl IntoIterator<Item = impl Into<OsString>>) -> Result<Invocation, clap::Error> {
    let words = std::iter::once("bsk".into()).chain(words.into_iter().map(Into::<OsString>::into));
    let words: Vec<_> = words.collect();
    let root = tree_for(&words[1..]).try_get_matches_from(words)?;
    let (mut name, mut matches) = (Vec::new(), &root);
    while let Some((word, inner)) = matches.subcommand() {
        name.push(word);
        matches = inner;
    }
    Ok(Invocation {
        output: Output { json: root.get_flag("json"), quiet: root.get_flag("quiet") },
        verbosity: root.get_count("verbose"),
        ignored: IGNORED.into_iter().filter(|flag| root.get_flag(flag)).collect(),
        names_session: scope::given::<String>(matches, "session").is_some(),
        names_owner: scope::given::<String>(matches, "owner").is_some(),
        action: match root.subcommand_matches("mcp") {
            Some(matches) => Ok(Action::Mcp(mcp::Options::from_arg_matches(matches)?)),
            None if root.subcommand_name().is_some_and(harness::Command::has_subcommand) => {
                Ok(Action::Harness(harness::Command::from_arg_matches(&root)?))
            }
            None if root.subcommand_name().is_some_and(setup::Command::has_subcommand) => {
                Ok(Action::Setup(setup::Command::from_arg_matches(&root)?))
            }
            None => action(&name.join(" "), matches),
        },
    })
}

/// The parser's complaint, without its advice about the command line.
pub fn complaint(usage: &clap::Error) -> String {
    let text = usage.to_string();
    text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default().trim().into()
}

fn action(name: &str, matches: &ArgMatches) -> Result<Action> {
    match name {
        "relay" => Ok(Action::Relay),
        _ => {
            let definition = DEFINITIONS.iter().find(|definition| definition.spec.name == name);
            let definition =
                definition.ok_or_else(|| Error::new(Reason::InvalidArgument, "no command was given"))?;
            let scope = scope::read(&definition.spec, matches);
            Ok(Action::Call(
                definition,
                Call { method: name.into(), scope, params: (definition.params)(matches)? },
            ))
        }
    }
}

/// One command with its own arguments and those of its scope.
pub fn command(definition: &Definition) -> Command {
    let spec = &definition.spec;
    let word = spec.name.rsplit(' ').next().unwrap_or(spec.name);
    (definition.augment)(Command::new(word))
        .args(scope::arguments(spec))
        .allow_negative_numbers(true)
        .hide(spec.tool == Tool::Internal)
}

pub fn tree() -> Command {
    tree_of(&DEFINITIONS.iter().collect::<Vec<_>>())
}

/// Only as much of the tree as these words need, since building all of it takes longer than most calls.
fn tree_for(words: &[OsString]) -> Command {
    let first = words.iter().find(|word| *word != "--json");
    let first = first.and_then(|word| word.to_str());
    let named: Vec<_> = DEFINITIONS.iter().filter(|it| it.spec.name.split(' ').next() == first).collect();
    if named.is_empty() && first != Some("--version") { tree() } else { tree_of(&named) }
}

fn tree_of(definitions: &[&Definition]) -> Command {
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
        .subcommands(setup::Command::augment_subcommands(Command::new("")).get_subcommands())
        .subcommands(harness::Command::augment_subcommands(Command::new("")).get_subcommands())
        .subcommand(mcp::Options::augment_args(Command::new("mcp")))
        .subcommand(Command::new("relay").about("Serve a bsk on another machine, whose BSK_RELAY runs this"))
        .subcommands(commands(definitions))
}

/// The definitions, with those of two words gathered under the first.
fn commands(definitions: &[&Definition]) -> Vec<Command> {
    let mut commands: Vec<Command> = Vec::new();
    for definition in definitions {
        let Some((first, _)) = definition.spec.name.split_once(' ') else {
            commands.push(command(definition));
            continue;
        };
        if !commands.iter().any(|command| command.get_name() == first) {
            let within =
                |other: &&Definition| other.spec.name.split_once(' ').is_some_and(|(word, _)| word == first);
            let members: Vec<_> = definitions.iter().copied().filter(within).map(command).collect();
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
    use super::*;

    #[test]
    fn no_command_clashes_with_a_scope_or_global_flag() {
        tree().debug_assert();
    }

    #[test]
    fn global_flags_go_anywhere() {
        for line in ["--json --unattended -v tab borrow 7", "tab --json borrow -v 7 --unattended"] {
            let invocation = parse(line.split(' ')).unwrap();
            assert!(invocation.output.json);
            assert_eq!((invocation.verbosity, invocation.ignored), (1, vec!["unattended"]));
            let Ok(Action::Call(_, call)) = invocation.action else { panic!("{line}") };
            assert_eq!((call.method.as_str(), &call.params["tab"]), ("tab borrow", &7.into()));
        }
    }
}
