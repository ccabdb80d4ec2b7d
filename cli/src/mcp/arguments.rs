//! Turns a tool's arguments back into a command line, so that one parser checks both front ends.

use lendtab_protocol::text::{quote, shorten};
use lendtab_protocol::{Error, Reason, Result};
use serde_json::{Map, Value};

use super::parameter::Parameter;
use super::tools::{McpTool, ToolAction};
use crate::args;
use crate::client::TypedCall;

pub fn to_call(tool: &McpTool, mut arguments: Map<String, Value>) -> Result<TypedCall> {
    // Some clients send null for whatever the model left out.
    arguments.retain(|_, value| !value.is_null());
    let action = choose(tool, arguments.remove("action"))?;
    let invalid = |problem: String| Error::new(Reason::InvalidArgument, problem).with_hint(help(action));
    let words = words(action, arguments).map_err(invalid)?;
    match args::parse(words).map_err(|usage| invalid(args::complaint(&usage)))?.action? {
        args::Action::Call(call) => Ok(call),
        _ => Err(invalid(format!("{} is not a tool's command", action.name))),
    }
}

fn choose(tool: &McpTool, named: Option<Value>) -> Result<&ToolAction> {
    let chosen = match named.as_ref().map(text) {
        Some(name) => tool.actions.iter().find(|it| it.name == name || it.declaration.spec.name == name),
        None => tool.default_action(),
    };
    chosen.ok_or_else(|| {
        let problem =
            named.map_or("needs an action".into(), |name| format!("has no action {}", shown(&text(&name))));
        let choices: Vec<_> = tool.actions.iter().map(|it| format!("\n{}: {}", it.name, it.about)).collect();
        Error::new(Reason::InvalidArgument, format!("{} {problem}", tool.name))
            .with_hint(format!("Pass one of these as `action`:{}", choices.concat()))
    })
}

/// Options as `--name=value` and positionals after `--`, so that no value can be read as a flag.
fn words(action: &ToolAction, mut arguments: Map<String, Value>) -> Result<Vec<String>, String> {
    let mut words: Vec<String> = action.declaration.spec.name.split(' ').map(String::from).collect();
    let mut positionals = vec!["--".to_owned()];
    let mut skipped: Option<&Parameter> = None;
    for parameter in &action.parameters {
        let name = parameter.name();
        let keys: Vec<_> = arguments.keys().filter(|key| parameter.is_spelled(key)).cloned().collect();
        let values = match (keys.len(), keys.first().and_then(|key| arguments.remove(key))) {
            (2.., _) => return Err(format!("{} are the same argument", keys.join(" and "))),
            (_, Some(Value::Array(values))) if parameter.is_list() => values,
            (_, Some(Value::Array(_))) => return Err(format!("{name} takes one value, not a list")),
            (_, value) => value.into_iter().collect(),
        };
        let mut values = values.iter().map(text).peekable();
        match parameter.argument.get_long() {
            Some(flag) if parameter.is_switch() => match values.next().as_deref() {
                Some("true") => words.push(format!("--{flag}")),
                Some("false") | None => {}
                Some(_) => return Err(format!("{name} is true or false")),
            },
            Some(flag) => words.extend(values.map(|value| format!("--{flag}={value}"))),
            None if values.peek().is_none() => skipped = skipped.or(Some(parameter)),
            // The parser would take this value for the one left out.
            None => match skipped {
                Some(skipped) => return Err(format!("{name} needs {} as well", skipped.name())),
                None => positionals.extend(values),
            },
        }
    }
    match arguments.keys().next() {
        Some(key) if key == "evidence" && action.declaration.policy.flags.evidence => {
            Err("a read-only tool writes no files: for evidence, send assert as a step of batch".into())
        }
        Some(key) if action.declaration.policy.is_path(key) => Err(format!(
            "{} does not take {key}, as a read-only tool writes no files: send it as a step of batch",
            action.name
        )),
        Some(key) => Err(format!("{} does not take {}", action.name, shown(key))),
        None => Ok([words, positionals].concat()),
    }
}

fn text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        // Written this way, 3.0 is an integer.
        Value::Number(number) if number.is_f64() => number.as_f64().unwrap_or_default().to_string(),
        other => other.to_string(),
    }
}

fn shown(name: &str) -> String {
    quote(&shorten(name, 60))
}

fn help(action: &ToolAction) -> String {
    let line =
        |it: &Parameter| format!("\n{}: {}", it.name(), it.argument.get_help().cloned().unwrap_or_default());
    let lines: String = action.listed().map(line).collect();
    format!("{}. It takes{}{lines}", action.about, if lines.is_empty() { " no arguments." } else { ":" })
}

#[cfg(test)]
mod tests {
    use lendtab_protocol::wire::Call;
    use serde_json::json;

    use super::*;

    fn call(name: &str, arguments: Value) -> Result<Call> {
        let tools = super::super::tools::all(false);
        let tool = tools.iter().find(|tool| tool.name == name).unwrap();
        to_call(tool, arguments.as_object().unwrap().clone()).map(TypedCall::into_wire)
    }

    #[test]
    fn a_value_is_never_read_as_a_flag() {
        for value in ["--json", "-", "--", "-h", "", "a=b c\n"] {
            let arguments = json!({ "action": "fill", "session": "abcd", "target": value, "value": value });
            let params = call("input", arguments).unwrap().params;
            assert_eq!(
                (&params["target"]["target"], &params["text"]["value"]),
                (&json!(value), &json!(value))
            );
        }
    }

    #[test]
    fn takes_what_models_commonly_send() {
        let arguments = json!({ "action": "click", "ref": "e3", "click_count": 2.0, "tab_id": "7", "x": null, "timeout": 500 });
        let click = call("pointer", arguments).unwrap();
        assert_eq!((&click.params["target"]["ref"], &click.params["count"]), (&json!("e3"), &json!(2)));
        assert_eq!((click.scope.tab_id, click.scope.timeout.unwrap().0), (Some(7), 500));
        let select = call("input", json!({ "action": "select", "target": "e1", "value": "a" })).unwrap();
        assert_eq!(select.params["values"], json!(["a"]));
        assert_eq!(call("observe", json!({})).unwrap().method, "observe");
    }

    #[test]
    fn says_what_is_wrong_and_what_is_taken() {
        for (tool, arguments, problem, hint) in [
            ("tab", json!({}), "needs an action", "create: "),
            ("tab", json!({ "action": "fly" }), "has no action \"fly\"", "close: "),
            ("tab", json!({ "action": "close", "tab": 1, "url": "x" }), "does not take \"url\"", "tab: "),
            ("tab", json!({ "action": "close", "tab": [1, 2] }), "one value", "tab: "),
            ("input", json!({ "action": "press", "target": "e1" }), "needs key", "key: "),
            ("pointer", json!({ "action": "click", "count": 11 }), "1..=10", "count: "),
            ("status", json!({ "action": "logs", "follow": true }), "does not take", "lines: "),
            ("screenshot", json!({ "out": "a.png" }), "does not take", "target: "),
        ] {
            let error = call(tool, arguments).unwrap_err();
            assert!(error.message.contains(problem) && error.hint().contains(hint), "{error}");
        }
    }
}
