//! The flags that say where a call goes, and how they become its [`Scope`].

use clap::{Arg, ArgMatches, value_parser};
use lendtab_protocol::commands::{Batch, SessionStop};
use lendtab_protocol::wire::Scope;
use lendtab_protocol::{Level, Millis, Request, Spec, TabId};

/// The scope flags that a command takes.
pub fn arguments(spec: &Spec) -> Vec<Arg> {
    let session = Arg::new("session").long("session").value_name("ID").help("The session [env: BSK_SESSION]");
    let tab = Arg::new("tab_id")
        .long("tab-id")
        .value_name("TAB")
        .value_parser(value_parser!(TabId))
        .help("One of the session's tabs [default: its current tab]");
    let timeout = Arg::new("timeout")
        .long("timeout")
        .value_name("DURATION")
        .value_parser(Millis::positive)
        .help(format!("How long it may take [default: {}]", spec.default_timeout));
    match spec.level {
        Level::Local if spec.name == Batch::SPEC.name => vec![session, tab],
        Level::Local => vec![],
        Level::Browser if stops_a_session(spec) => vec![session.conflicts_with_all(["id", "all"]), timeout],
        Level::Browser => vec![timeout],
        Level::Session => vec![session, timeout],
        Level::Tab => vec![session, tab, timeout],
    }
}

pub fn read(spec: &Spec, matches: &ArgMatches) -> Scope {
    // Read here and not by clap, for which a variable would conflict with `session stop ID` as the flag does.
    let takes_session = arguments(spec).iter().any(|argument| argument.get_id() == "session");
    let inherited = || std::env::var("BSK_SESSION").ok().filter(|_| takes_session);
    Scope {
        session: given(matches, "session").or_else(inherited).filter(|id| !id.is_empty()),
        tab_id: given(matches, "tab_id"),
        timeout: given(matches, "timeout"),
    }
}

fn stops_a_session(spec: &Spec) -> bool {
    spec.name == SessionStop::SPEC.name
}

pub fn given<T: Clone + Send + Sync + 'static>(matches: &ArgMatches, id: &str) -> Option<T> {
    matches.try_get_one(id).ok().flatten().cloned()
}
