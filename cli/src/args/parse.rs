//! Turning the words of a command line into what they ask for.

use std::ffi::OsString;

use clap::{ArgMatches, FromArgMatches, Subcommand};
use lendtab_protocol::commands::declaration_of;
use lendtab_protocol::{Error, Reason, Result};

use super::mcp::McpArgs;
use super::scope;
use super::setup::SetupCommand;
use super::tree::{IGNORED, tree_for};
use crate::client::TypedCall;

pub struct Invocation {
    pub json: bool,
    pub quiet: bool,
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
    Call(TypedCall),
    Setup(SetupCommand),
    Mcp(McpArgs),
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
        json: root.get_flag("json"),
        quiet: root.get_flag("quiet"),
        verbosity: root.get_count("verbose"),
        ignored: IGNORED.into_iter().filter(|flag| root.get_flag(flag)).collect(),
        names_session: scope::given::<String>(matches, "session").is_some(),
        names_owner: scope::given::<String>(matches, "owner").is_some(),
        action: match root.subcommand() {
            Some(("mcp", matches)) => Ok(Action::Mcp(McpArgs::from_arg_matches(matches)?)),
            Some(("relay", _)) => Ok(Action::Relay),
            Some((word, _)) if SetupCommand::has_subcommand(word) => {
                Ok(Action::Setup(SetupCommand::from_arg_matches(&root)?))
            }
            _ => call(&name.join(" "), matches),
        },
    })
}

/// The parser's complaint, without its advice about the command line.
pub fn complaint(usage: &clap::Error) -> String {
    let text = usage.to_string();
    text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default().trim().into()
}

/// The same as an error of ours, with the parser's tips in its hint.
pub fn mistake(usage: &clap::Error) -> Error {
    if usage.kind() == clap::error::ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand {
        return Error::new(Reason::InvalidArgument, "no command was given");
    }
    let (error, text) = (Error::new(Reason::InvalidArgument, complaint(usage)), usage.to_string());
    let tips = text.lines().filter_map(|line| line.trim_start().strip_prefix("tip: "));
    let hint = tips.fold(error.hint().to_owned(), |hint, tip| format!("{hint} Tip: {tip}."));
    error.with_hint(hint)
}

/// For words that do not parse.
pub fn asks_for_json(words: &[OsString]) -> bool {
    let mut flags = words.iter().map(|word| word.to_string_lossy()).take_while(|word| word != "--");
    flags.any(|word| word == "--json" || word.starts_with("--json="))
}

fn call(name: &str, matches: &ArgMatches) -> Result<Action> {
    let declaration =
        declaration_of(name).map_err(|_| Error::new(Reason::InvalidArgument, "no command was given"))?;
    let scope = scope::read(&declaration.policy.flags, matches);
    Ok(Action::Call(TypedCall { command: (declaration.parse)(matches)?, scope }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn global_flags_go_anywhere() {
        for line in ["--json --unattended -v tab borrow 7", "tab --json borrow -v 7 --unattended"] {
            let invocation = parse(line.split(' ')).unwrap();
            assert!(invocation.json);
            assert_eq!((invocation.verbosity, invocation.ignored), (1, vec!["unattended"]));
            let Ok(Action::Call(call)) = invocation.action else { panic!("{line}") };
            let call = call.into_wire();
            assert_eq!((call.method.as_str(), &call.params["tab"]), ("tab borrow", &7.into()));
        }
    }
}
