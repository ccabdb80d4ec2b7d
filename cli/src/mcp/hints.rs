//! Hints are written for the command line. This says them in terms of tools and arguments.

use super::tools::McpTool;

/// `` `bsk tab create --url URL` `` becomes `` `tab action=create url=URL` ``, and `--tab-id` becomes `` `tab_id` ``.
/// A command that is no tool, such as `bsk install`, is the person's to run and stays as it is.
pub fn in_tool_terms(tools: &[McpTool], hint: &str) -> String {
    let part = |(index, text): (usize, &str)| match index % 2 {
        0 => prose(text),
        _ => tool_call(tools, text).unwrap_or_else(|| text.into()),
    };
    hint.split('`').enumerate().map(part).collect::<Vec<_>>().join("`")
}

fn prose(text: &str) -> String {
    let word = |word: &str| match word.strip_prefix("--") {
        Some(flag) if flag.starts_with(|c: char| c.is_ascii_lowercase()) => {
            let end = flag.find(|c: char| !c.is_ascii_lowercase() && c != '-').unwrap_or(flag.len());
            format!("`{}`{}", flag[..end].replace('-', "_"), &flag[end..])
        }
        _ => word.into(),
    };
    let text =
        text.replace("the command's --help", "the tool's arguments").replace(" or set BSK_SESSION", "");
    text.split(' ').map(word).collect::<Vec<_>>().join(" ")
}

fn tool_call(tools: &[McpTool], command: &str) -> Option<String> {
    let line = format!("{} ", command.strip_prefix("bsk ")?);
    let mut actions = tools.iter().flat_map(|tool| tool.actions.iter().map(move |action| (tool, action)));
    let (tool, action, rest) = actions.find_map(|(tool, action)| {
        Some((tool, action, line.strip_prefix(action.declaration.spec.name)?.strip_prefix(' ')?))
    })?;
    let mut call = tool.name.to_owned();
    if tool.default_action().is_none_or(|default| default.name != action.name) {
        call.push_str(&format!(" action={}", action.name));
    }
    let mut positionals = action.parameters.iter().filter(|it| it.argument.get_long().is_none());
    let mut words = shlex::split(rest)?.into_iter();
    while let Some(word) = words.next() {
        let (parameter, value) = match word.strip_prefix("--") {
            Some(flag) => {
                let parameter = action.parameters.iter().find(|it| it.is_spelled(flag))?;
                (parameter, if parameter.is_switch() { "true".into() } else { words.next()? })
            }
            None => (positionals.next()?, word),
        };
        let value = if value.contains(' ') { serde_json::json!(value).to_string() } else { value };
        call.push_str(&format!(" {}={value}", parameter.name()));
    }
    Some(call)
}

#[cfg(test)]
mod tests {
    use lendtab_protocol::Reason;

    use super::*;
    use crate::mcp::tools;

    #[test]
    fn commands_become_tools_and_flags_become_arguments() {
        let hint = "Run `bsk tab borrow ID --reason TEXT`, `bsk reload --dialog accept` or `bsk install`; see --tab-id.";
        assert_eq!(
            in_tool_terms(&tools::all(false), hint),
            "Run `tab_borrow tab=ID reason=TEXT`, `navigate action=reload dialog=accept` or `bsk install`; see `tab_id`."
        );
    }

    #[test]
    fn no_usual_hint_names_a_command_that_is_a_tool() {
        let tools = tools::all(false);
        for reason in Reason::ALL {
            let hint = in_tool_terms(&tools, reason.hint());
            for name in tools.iter().flat_map(|tool| &tool.actions).map(|it| it.declaration.spec.name) {
                assert!(![' ', '`'].iter().any(|end| hint.contains(&format!("`bsk {name}{end}"))), "{hint}");
            }
        }
    }
}
