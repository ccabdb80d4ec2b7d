//! The flags that say where a call goes, and how they become its [`Scope`].

use clap::{Arg, ArgAction, ArgMatches, value_parser};
use lendtab_protocol::policy::{Declaration, ScopeFlags};
use lendtab_protocol::wire::Scope;
use lendtab_protocol::{DialogAnswer, Millis, TabId};

/// The scope flags that a command declares.
pub fn arguments(declaration: &Declaration) -> Vec<Arg> {
    let flags = &declaration.policy.flags;
    let option = |name, value| Arg::new(name).long(str::replace(name, '_', "-")).value_name(value);
    let text = |name, value| option(name, value).allow_hyphen_values(true);
    let condition = |name| option(name, "CONDITION").action(ArgAction::Append);
    let switch = |name| Arg::new(name).long(name).action(ArgAction::SetTrue);
    let mut all = Vec::new();
    if flags.session {
        let session = option("session", "ID").conflicts_with_all(flags.instead_of_session);
        all.push(session.help("The session [env: BSK_SESSION]"));
    }
    if flags.tab {
        let tab = option("tab_id", "TAB").value_parser(value_parser!(TabId));
        all.push(tab.help("One of the session's tabs [default: its current tab]"));
    }
    if let Some(help) = flags.timeout {
        let timeout = option("timeout", "DURATION").value_parser(Millis::positive);
        all.push(timeout.help(format!("{help} [default: {}]", declaration.spec.default_timeout)));
    }
    if flags.note {
        all.push(text("note", "TEXT").help("What you are up to, for the person's feed"));
    }
    if flags.foreground {
        // A missing reason gets its own error from the extension.
        let foreground = option("foreground", "REASON").num_args(0..=1).default_missing_value("");
        all.push(foreground.help("Take focus, saying why"));
    }
    if flags.dialog {
        let answer = option("dialog", "ANSWER").value_parser(value_parser!(DialogAnswer));
        all.push(answer.help("How to answer dialogs [default: dismiss]"));
        all.push(text("dialog_text", "TEXT").requires("dialog").help("What to enter in a prompt"));
    }
    if flags.safeguards {
        all.push(condition("require").help("Do nothing unless this holds: text=Total, JSON or a file"));
        all.push(condition("expect").help("Fail unless this holds afterwards: text=Saved, JSON or a file"));
        all.push(text("confirm", "TEXT").help("Ask the person first, in these words; allows them a minute"));
        all.push(
            text("once", "KEY").help("A retry with this key reports the first attempt, and does nothing"),
        );
    }
    if flags.evidence {
        all.push(option("evidence", "DIR").help("If it fails, save an evidence bundle in this folder"));
    }
    if flags.takeover {
        all.push(switch("takeover").help("Take the session from its owner"));
        all.push(switch("silent").help("Do not flash the window"));
    }
    all.push(option("owner", "LABEL").help("Who you are [env: BSK_OWNER]"));
    all
}

pub fn read(flags: &ScopeFlags, matches: &ArgMatches) -> Scope {
    // Read here and not by clap, for which a variable would conflict with `session stop ID` as the flag does.
    let inherited = || std::env::var("BSK_SESSION").ok().filter(|_| flags.session);
    Scope {
        session: given(matches, "session").or_else(inherited).filter(|id| !id.is_empty()),
        tab_id: given(matches, "tab_id"),
        timeout: given(matches, "timeout"),
        owner: given(matches, "owner").or_else(owner_from_env).filter(|it| !it.is_empty()),
        takeover: given(matches, "takeover").unwrap_or_default(),
        tenant: None,
        silent: given(matches, "silent").unwrap_or_default(),
        linger: None,
        note: given(matches, "note"),
        foreground: given(matches, "foreground"),
        dialog: given(matches, "dialog").unwrap_or_default(),
        dialog_text: given(matches, "dialog_text"),
        require: each_given(matches, "require"),
        expect: each_given(matches, "expect"),
        confirm: given(matches, "confirm"),
        once: given(matches, "once"),
        evidence: given(matches, "evidence"),
    }
}

pub fn owner_from_env() -> Option<String> {
    std::env::var("BSK_OWNER").ok().filter(|owner| !owner.is_empty())
}

fn each_given(matches: &ArgMatches, id: &str) -> Vec<String> {
    matches.try_get_many::<String>(id).ok().flatten().into_iter().flatten().cloned().collect()
}

pub fn given<T: Clone + Send + Sync + 'static>(matches: &ArgMatches, id: &str) -> Option<T> {
    matches.try_get_one(id).ok().flatten().cloned()
}
