//! Commands and their outcomes in plain words. Only the fields named here are ever read, so no value,
//! script or query can reach the feed, whatever commands are added.

use lendtab_protocol::text::{one_line, shorten};
use lendtab_protocol::{EffectState, Error, Query, Reason, Target};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::address::{to_load, without_details};
use crate::secrets::mask;
use crate::view::Label;

/// What a command does. `found` is its target on the page, once that is known.
pub fn describe(command: &str, params: &Value, found: Option<&Label>) -> String {
    let target = target(params, found);
    let on = |verb: &str| format!("{verb} {}", target.as_deref().unwrap_or("the page"));
    let address = || {
        let url = without_details(&to_load(params["url"].as_str()?).ok()?);
        Some(shorten(&one_line(url.split_once("://")?.1.trim_end_matches('/')), 100))
    };
    let fixed = match command {
        "navigate" => return address().map_or("Go to another page".into(), |url| format!("Go to {url}")),
        "tab create" => {
            return address().map_or("Open a tab".into(), |url| format!("Open {url} in a new tab"));
        }
        "press" => return format!("Press {}", key(params["key"].as_str().unwrap_or_default())),
        "type" if target.is_none() => "Type text",
        "type" => return on("Type into"),
        "click" => return on("Click"),
        "hover" => return on("Point at"),
        "drag" => return on("Drag"),
        "wheel" | "scroll" => return on("Scroll"),
        "scroll-to" => return on("Scroll to"),
        "fill" => return on("Fill in"),
        "select" => return on("Choose from"),
        "check" => return on("Tick"),
        "uncheck" => return on("Untick"),
        "focus" => return on("Move to"),
        "blur" => return on("Leave"),
        "observe" | "snapshot" | "inspect" => return on("Look at"),
        "read" => return on("Read"),
        "get-html" => return on("Read the HTML of"),
        "screenshot" => return on("Take a picture of"),
        "upload" => return on("Upload files to"),
        "download" => return on("Download from"),
        "find" => "Search the page",
        "wait" | "wait-for-navigation" => "Wait for the page",
        "assert" => "Check the page",
        "navigate-back" => "Go back",
        "navigate-forward" => "Go forward",
        "reload" => "Reload the page",
        "evaluate" => "Run a script in the page",
        "console" => "Read the page’s console",
        "network" => "List the page’s requests",
        "emulate" => "Change the device that the page sees",
        "session start" => "Start a session",
        "session stop" => "End the session",
        "session receipt" => "Account for what it has done",
        "tab keep" => "Hand one of its tabs over to you",
        "tab list" => "List the open tabs",
        "tab select" => "Switch tabs",
        "tab close" => "Close one of its tabs",
        "tab borrow" => "Ask to borrow a tab",
        "tab return" => "Give a tab back",
        "window resize" => "Resize its window",
        "window move" => "Move its window",
        "window raise" => "Bring its window forward",
        "window lower" => "Send its window back",
        "window alert" => "Ask for your attention",
        "request-help" => "Ask for your help",
        "inbox" if params["wait"] == true => "Wait for a message from you",
        "inbox" => "Check for messages",
        other => return sentence(other),
    };
    fixed.into()
}

/// [`describe`], for a person who is to allow it: with where a key goes, and the button that it would press.
pub fn deed(command: &str, params: &Value, found: Option<&Label>, submits: Option<&Label>) -> String {
    let mut words = describe(command, params, found);
    if let Some(place) = target(params, found).filter(|_| command == "press") {
        words.push_str(&format!(" in {place}"));
    }
    if let Some(button) = target(&Value::Null, submits) {
        words.push_str(&format!(", which sets off the {button}"));
    }
    words
}

/// A deed in a list, with the option that makes it worth asking about.
pub fn with_option(deed: &str, option: &str) -> String {
    format!("{deed}, which could choose “{}”", shorten(&one_line(&mask(option)), 60))
}

fn target(params: &Value, found: Option<&Label>) -> Option<String> {
    let named = |name: &str| format!("“{}”", shorten(&one_line(&mask(name)), 60));
    match found.filter(|label| !label.name.is_empty()) {
        Some(Label { role: role @ ("button" | "link" | "tab"), name, .. }) => {
            return Some(format!("{} {role}", named(name)));
        }
        Some(label) => return Some(named(&label.name)),
        None => {}
    }
    let given = Target::deserialize(&params["target"]).ok()?.optional().ok()?;
    // A selector is no plain word, and may quote a value.
    let name = match given? {
        Query::Semantic(semantic) => semantic.name.or(semantic.label),
        _ => None,
    };
    Some(name.map_or("an element".into(), |name| named(&name)))
}

/// Single characters could spell a secret, so only shortcuts and keys that type nothing are named.
fn key(chord: &str) -> String {
    const SILENT: &str = "enter tab escape esc backspace delete home end pageup pagedown \
        arrowup arrowdown arrowleft arrowright";
    let lower = chord.to_ascii_lowercase();
    let (held, last) = lower.rsplit_once('+').unwrap_or(("", &lower));
    let is_shortcut = last.len() == 1 && ["ctrl", "control", "meta", "cmd"].contains(&held);
    let is_silent = SILENT.split_whitespace().any(|name| name == last) && ["", "shift"].contains(&held);
    if is_shortcut || is_silent { one_line(chord) } else { "a key".into() }
}

/// An agent's note or reason: one short line, in which a URL loses its query.
pub fn remark(text: &str) -> Option<String> {
    let line = one_line(&shorten(&mask(text), 300));
    let bare = |word: &str| match word.split_once('?') {
        Some((path, query)) if query.contains('=') => path.into(),
        _ if word.contains("://") => without_details(word),
        _ => word.to_owned(),
    };
    Some(line.split_whitespace().map(bare).collect::<Vec<_>>().join(" ")).filter(|line| !line.is_empty())
}

pub fn success(result: &Value) -> &'static str {
    match result["outcome"].as_str() {
        Some("continued") => "You helped",
        Some("cancelled") => "You declined",
        Some("timed_out") => "No answer",
        Some("disabled") => "Turned off",
        _ if result["ok"] == false => "The script failed",
        _ if result["changed"] == false => "Nothing changed",
        _ => "Done",
    }
}

/// From the reason alone, since a message may quote a value.
pub fn failure(error: &Error) -> String {
    let why = match error.reason {
        Reason::Paused => "Refused: paused".into(),
        Reason::StoppedByPerson => "Refused: you stopped it".into(),
        Reason::TabTakenBack => "Refused: you took the tab back".into(),
        Reason::AgentWindowScope => "Refused: not its tab".into(),
        Reason::UserDenied => "You said no".into(),
        Reason::ConfirmationTimeout => "No answer".into(),
        Reason::AssertionFailed => "Not as expected".into(),
        Reason::PersonActive => "Held off while you worked".into(),
        Reason::DeadlineExceeded | Reason::WaitTimeout | Reason::NavigationTimeout => "Timed out".into(),
        Reason::RefNotFound | Reason::SelectorNotFound | Reason::TargetNotFound => "Not found".into(),
        reason => sentence(json!(reason).as_str().unwrap_or_default()),
    };
    match error.effect_state {
        Some(EffectState::Committed) => format!("{why}, after it had acted"),
        Some(EffectState::Unknown) => format!("{why}; it may have acted"),
        _ => why,
    }
}

fn sentence(name: &str) -> String {
    let mut words = name.replace(['_', '-'], " ");
    words.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
    words
}

#[cfg(test)]
mod tests {
    use lendtab_protocol::commands::DEFINITIONS;

    use super::*;

    #[test]
    fn a_target_is_named_as_the_person_sees_it() {
        let params = json!({ "target": { "target": "#save" } });
        let mut save = Label::default();
        (save.role, save.name) = ("button", "Save".into());
        assert_eq!(describe("click", &params, Some(&save)), "Click “Save” button");
        assert_eq!(describe("click", &params, None), "Click an element");
        assert_eq!(describe("observe", &json!({}), None), "Look at the page");
    }

    #[test]
    fn no_command_shows_a_value_a_script_or_a_query() {
        let params = json!({
            "url": "https://me:hunter2@a.test/in?token=hunter2#hunter2",
            "target": { "selector": "[value=hunter2]" },
            "text": { "value": "hunter2" },
            "values": ["hunter2"],
            "expression": "hunter2",
            "key": "hunter2",
        });
        for definition in DEFINITIONS {
            let line = describe(definition.spec.name, &params, None);
            assert!(!line.contains("hunter2"), "{line}");
        }
        assert_eq!(describe("navigate", &params, None), "Go to a.test/in");
        assert_eq!(
            remark("why? see\nhttp://a.test/x?hunter2 a.test?k=hunter2").unwrap(),
            "why? see http://a.test/x a.test"
        );
        assert_eq!(failure(&Error::new(Reason::FillValueMismatch, "hunter2")), "Fill value mismatch");
    }

    #[test]
    fn a_key_that_types_is_not_named() {
        let named = ["Enter", "Shift+Tab", "Ctrl+A", "a", "Shift+A", "KeyA", "Digit1", "+"].map(key);
        assert_eq!(named, ["Enter", "Shift+Tab", "Ctrl+A", "a key", "a key", "a key", "a key", "a key"]);
    }
}
