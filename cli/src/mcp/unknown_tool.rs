//! Pointing from a tool that does not exist to the one that was meant.

use lendtab_protocol::text::{quote, shorten};

use super::tools::McpTool;

/// Models call an action as if it were a tool, and borrow names such as `browser_click` from other servers.
pub fn message(tools: &[McpTool], name: &str) -> String {
    let spaced = |name: &str| format!(" {} ", words(name).join(" "));
    let asked = spaced(&shorten(name, 200));
    let actions = tools.iter().flat_map(|tool| tool.actions.iter().map(move |action| (tool, action)));
    let by_action = actions.map(|(tool, action)| {
        let call = match tool.default_action() {
            Some(default) if default.name == action.name => format!("`{}`", tool.name),
            _ => format!("`{}` with action={}", tool.name, action.name),
        };
        (spaced(action.declaration.spec.name), call)
    });
    let by_tool = tools.iter().map(|tool| (spaced(tool.name), format!("`{}`", tool.name)));
    let meant = by_action.chain(by_tool).filter(|(known, _)| asked.contains(known));
    let advice = match meant.max_by_key(|(known, _)| known.len()) {
        Some((_, call)) => format!("Call {call}."),
        None => {
            format!("The tools are {}.", tools.iter().map(|tool| tool.name).collect::<Vec<_>>().join(", "))
        }
    };
    format!("there is no tool {}. {advice}", quote(&shorten(name, 60)))
}

fn words(name: &str) -> Vec<String> {
    let mut after_small = false;
    let apart = name.chars().flat_map(|c| {
        let begins_word = std::mem::replace(&mut after_small, c.is_lowercase()) && c.is_uppercase();
        begins_word.then_some(' ').into_iter().chain([c.to_ascii_lowercase()])
    });
    let apart: String = apart.collect();
    apart.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(String::from).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_points_to_its_tool() {
        let tools = crate::mcp::tools::all(false);
        for (name, advice) in [
            ("click", "Call `pointer` with action=click."),
            ("browser_navigate_back", "Call `navigate` with action=back."),
            ("getHtml", "Call `observe` with action=get_html."),
            ("tab_select", "Call `tab` with action=select."),
            ("take_screenshot", "Call `screenshot`."),
            ("Pointer", "Call `pointer`."),
            ("fly", "The tools are status, "),
        ] {
            assert!(message(&tools, name).contains(advice), "{}", message(&tools, name));
        }
    }
}
