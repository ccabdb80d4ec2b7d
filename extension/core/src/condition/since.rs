//! Where the logs begin to count for a condition, and the command that checks one from there.

use lendtab_protocol::commands::LogStart;
use lendtab_protocol::condition::{Condition, Predicate};
use lendtab_protocol::{Error, Reason, Result, TabId};

use crate::tab::page_logs::Position;

/// A longer condition is not spelled out in a hint.
const MAX_FLAGS_CHARS: usize = 400;

/// Whether the condition reads the network's log, and whether the console's.
pub(super) fn logs_read(condition: &Condition) -> (bool, bool) {
    let checks = condition.checks();
    (
        checks.iter().any(|it| matches!(it, Predicate::Response(_))),
        checks.contains(&&Predicate::NoConsoleErrors),
    )
}

/// The place that the flags name. Each log has its own numbers, which end at `latest`.
pub fn start_of(flags: LogStart, condition: &Condition, latest: Position) -> Result<Option<Position>> {
    let invalid =
        |message: String, hint: &str| Err(Error::new(Reason::InvalidArgument, message).with_hint(hint));
    let start = match (logs_read(condition), flags.since, flags.console_since) {
        (_, None, None) => return Ok(None),
        ((true, true), Some(network), Some(console)) => Position { console, network },
        ((true, false), Some(network), None) => Position { network, ..latest },
        ((false, true), Some(console), None) | ((false, true), None, Some(console)) => {
            Position { console, ..latest }
        }
        ((false, false), ..) => {
            let message = "--since bounds only --response and --no-console-errors";
            return invalid(message.into(), "Leave it out: the rest are judged by the page as it is now.");
        }
        ((true, true), ..) => {
            let message = "the condition reads two logs, and each has its own numbers";
            return invalid(
                message.into(),
                "Pass that of `bsk network` as --since, and that of `bsk console` as --console-since.",
            );
        }
        _ => return invalid("the condition reads only one log".into(), "Pass only --since."),
    };
    for (log, given, last) in
        [("network", start.network, latest.network), ("console", start.console, latest.console)]
    {
        if given > last {
            let message = format!(
                "this tab's {log} log ends at entry {last}, so {given} is of another log, or it has started again"
            );
            return invalid(message, &format!("Run `bsk {log}` to see what it holds."));
        }
    }
    Ok(Some(start))
}

/// The `assert` that judges by what followed `start`. With no condition, it is for a response of the agent's choice.
pub fn assert_command(condition: Option<&Condition>, start: Position, tab: Option<TabId>) -> String {
    let flags = condition.map_or("--response \"METHOD URL\"".into(), as_flags);
    let since = match condition.map_or((true, false), logs_read) {
        (true, true) => format!(" --since {} --console-since {}", start.network, start.console),
        (true, false) => format!(" --since {}", start.network),
        (false, true) => format!(" --since {}", start.console),
        (false, false) => String::new(),
    };
    format!("bsk assert {flags}{since}{}", tab.map(|tab| format!(" --tab-id {tab}")).unwrap_or_default())
}

fn as_flags(condition: &Condition) -> String {
    let flag = |part: &Condition| match part {
        Condition::Check(Predicate::Response(response)) => Some(("--response", Some(response.to_string()))),
        Condition::Check(Predicate::Text(text)) => Some(("--text", Some(text.clone()))),
        Condition::Check(Predicate::NoConsoleErrors) => Some(("--no-console-errors", None)),
        _ => None,
    };
    let parts = if let Condition::All(parts) = condition { parts } else { std::slice::from_ref(condition) };
    let each_once = |flags: &Vec<(&str, _)>| {
        flags.iter().enumerate().all(|(index, flag)| flags[..index].iter().all(|earlier| earlier.0 != flag.0))
    };
    let flags = parts.iter().map(flag).collect::<Option<Vec<_>>>().filter(each_once);
    let flags = flags.unwrap_or_else(|| vec![("--contract", Some(condition.to_json().to_string()))]);
    let words =
        flags.into_iter().flat_map(|(name, value)| [Some(name.into()), value.as_deref().map(shell_word)]);
    let line = words.flatten().collect::<Vec<_>>().join(" ");
    if line.chars().count() > MAX_FLAGS_CHARS { "--contract CONDITION".into() } else { line }
}

fn shell_word(text: &str) -> String {
    if text.contains(['"', '$', '`', '\\', '!']) {
        format!("'{}'", text.replace('\'', r"'\''"))
    } else {
        format!("\"{text}\"")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LATEST: Position = Position { console: 3, network: 8 };

    fn condition(parts: &[&str]) -> Condition {
        Condition::parse_all(&parts.iter().map(|&it| it.into()).collect::<Vec<_>>()).unwrap().unwrap()
    }

    #[test]
    fn a_number_is_taken_only_for_the_log_that_it_can_mean() {
        let start = |parts: &[&str], since, console_since| {
            let start = start_of(LogStart { since, console_since }, &condition(parts), LATEST);
            start.ok().flatten().map(|it| (it.network, it.console))
        };
        let both = ["response=/a", "no_console_errors"];
        assert_eq!(start(&both[..1], Some(5), None), Some((5, 3)));
        assert_eq!(start(&both[1..], Some(2), None), Some((8, 2)));
        assert_eq!(start(&both, Some(5), Some(2)), Some((5, 2)));
        assert_eq!(start(&both, Some(2), None), None);
        assert_eq!(start(&both[1..], Some(5), None), None);
        assert_eq!(start(&["text=a"], Some(1), None), None);
    }

    #[test]
    fn the_command_says_all_of_the_condition() {
        for (parts, flags) in [
            (&["response=POST /a 2xx"][..], r#"--response "POST /a 2xx" --since 8"#),
            (&["text=It's $4", "no_console_errors"], r"--text 'It'\''s $4' --no-console-errors --since 3"),
            (
                &["response=/a", "response=/b"],
                r#"--contract '{"all":[{"response":"/a"},{"response":"/b"}]}' --since 8"#,
            ),
        ] {
            assert_eq!(assert_command(Some(&condition(parts)), LATEST, None), format!("bsk assert {flags}"));
        }
    }
}
