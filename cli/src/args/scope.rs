//! The flags that say where a call goes, and how they become its [`Scope`].

use clap::{Arg, ArgAction, ArgMatches, value_parser};
use lendtab_protocol::commands::{
    Assert, Batch, Evidence, ExportTrace, MemorySave, Replay, SessionExport, SessionImport, SessionStart,
    SessionStop, TabClose, TabCreate, WindowRaise,
};
use lendtab_protocol::wire::Scope;
use lendtab_protocol::{DialogAnswer, Effect, Level, Millis, Request, Spec, TabId};

const KEEPS_A_SESSION: [&str; 3] =
    [MemorySave::SPEC.name, SessionExport::SPEC.name, SessionImport::SPEC.name];
const CHECKS_A_PAGE: [&str; 3] = [Assert::SPEC.name, Batch::SPEC.name, Replay::SPEC.name];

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
    let mut arguments = match spec.level {
        Level::Local if [Batch::SPEC.name, Evidence::SPEC.name].contains(&spec.name) => vec![session, tab],
        Level::Local if KEEPS_A_SESSION.contains(&spec.name) => vec![session],
        Level::Local if spec.name == ExportTrace::SPEC.name => vec![session],
        Level::Local if spec.name == Replay::SPEC.name => {
            vec![
                session,
                tab,
                timeout.help(format!("How long to wait for each target [default: {}]", spec.default_timeout)),
            ]
        }
        Level::Local => vec![],
        Level::Browser if stops_a_session(spec) => vec![session.conflicts_with_all(["id", "all"]), timeout],
        Level::Browser => vec![timeout],
        Level::Session => vec![session, timeout],
        Level::Tab => vec![session, tab, timeout],
    };
    if spec.name == SessionStart::SPEC.name || arguments.iter().any(|it| it.get_id() == "session") {
        let note = Arg::new("note").long("note").value_name("TEXT").allow_hyphen_values(true);
        arguments.push(note.help("What you are up to, for the person's feed"));
    }
    // While the person is asked, focus and dialogs are theirs.
    let drives_page = spec.level == Level::Tab && spec.effect != Effect::Person;
    if drives_page || [SessionStart::SPEC.name, WindowRaise::SPEC.name].contains(&spec.name) {
        let flag =
            Arg::new("foreground").long("foreground").value_name("REASON").help("Take focus, saying why");
        // A missing reason gets its own error from the extension.
        arguments.push(flag.num_args(0..=1).default_missing_value(""));
    }
    let opens_or_closes = [TabCreate::SPEC.name, TabClose::SPEC.name].contains(&spec.name);
    if opens_or_closes || (drives_page && spec.effect != Effect::Read) {
        let answer =
            Arg::new("dialog").long("dialog").value_name("ANSWER").value_parser(value_parser!(DialogAnswer));
        arguments.push(answer.help("How to answer dialogs [default: dismiss]"));
        let text = Arg::new("dialog_text").long("dialog-text").value_name("TEXT").allow_hyphen_values(true);
        arguments.push(text.requires("dialog").help("What to enter in a prompt"));
    }
    if spec.level == Level::Tab && spec.effect == Effect::Write {
        let condition = |name| Arg::new(name).long(name).value_name("CONDITION").action(ArgAction::Append);
        arguments.push(condition("require").help("Do nothing unless this holds: text=Total, JSON or a file"));
        arguments
            .push(condition("expect").help("Fail unless this holds afterwards: text=Saved, JSON or a file"));
        let text = |name, value| Arg::new(name).long(name).value_name(value).allow_hyphen_values(true);
        arguments
            .push(text("confirm", "TEXT").help("Ask the person first, in these words; allows them a minute"));
        arguments.push(
            text("once", "KEY").help("A retry with this key reports the first attempt, and does nothing"),
        );
    }
    if (spec.level == Level::Tab && spec.effect == Effect::Write) || CHECKS_A_PAGE.contains(&spec.name) {
        let evidence = Arg::new("evidence").long("evidence").value_name("DIR");
        arguments.push(evidence.help("If it fails, save an evidence bundle in this folder"));
    }
    if spec.level != Level::Local || !arguments.is_empty() || spec.name.starts_with("record ") {
        let switch = |name, help| Arg::new(name).long(name).action(ArgAction::SetTrue).help(help);
        arguments.push(switch("takeover", "Take the session from its owner"));
        arguments.push(switch("silent", "Do not flash the window"));
    }
    let owner = Arg::new("owner").long("owner").value_name("LABEL").help("Who you are [env: BSK_OWNER]");
    arguments.push(owner);
    arguments
}

pub fn read(spec: &Spec, matches: &ArgMatches) -> Scope {
    // Read here and not by clap, for which a variable would conflict with `session stop ID` as the flag does.
    let inherited = || std::env::var("BSK_SESSION").ok().filter(|_| takes(spec, "session"));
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

pub fn takes(spec: &Spec, flag: &str) -> bool {
    arguments(spec).iter().any(|argument| argument.get_id() == flag)
}

fn stops_a_session(spec: &Spec) -> bool {
    spec.name == SessionStop::SPEC.name
}

fn each_given(matches: &ArgMatches, id: &str) -> Vec<String> {
    matches.try_get_many::<String>(id).ok().flatten().into_iter().flatten().cloned().collect()
}

pub fn given<T: Clone + Send + Sync + 'static>(matches: &ArgMatches, id: &str) -> Option<T> {
    matches.try_get_one(id).ok().flatten().cloned()
}
