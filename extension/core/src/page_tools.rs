//! A page's WebMCP tools: what of them is shown, which need the person's consent, and what a call gave.
//!
//! All that comes from the page here can be forged.

use std::collections::BTreeSet;

use lendtab_protocol::commands::{MAX_TOOL_INPUT_BYTES, PageTool};
use lendtab_protocol::text::{quote, shorten};
use lendtab_protocol::{Error, Reason, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::access::risk::looks_irreversible;
use crate::address::origin;
use crate::secrets::Masker;

/// Of one result.
const MAX_CHARS: usize = 40_000;
/// A list gives descriptions and schemas in full up to this length, and then only the start of each description.
const FULL_LIST_CHARS: usize = 12_000;
const BRIEF_CHARS: usize = 100;
const MAX_NAME_CHARS: usize = 128;

/// Whether a tab's results have yet to mention that its page has tools. They do so once for a site.
#[derive(Debug, Default)]
pub struct ToolNews {
    /// How many the page has.
    pub count: u32,
    told: BTreeSet<String>,
}

impl ToolNews {
    pub fn take(&mut self, url: &str) -> Option<String> {
        let (count, noun) = (self.count, if self.count == 1 { "tool" } else { "tools" });
        (count > 0 && self.told.insert(origin(url)))
            .then(|| format!("this page offers {count} {noun} to agents: see `bsk page-tool list`"))
    }

    pub fn mark_told(&mut self, url: &str) {
        self.told.insert(origin(url));
    }
}

/// Work for the hooks, which reach the browser's own tools and a polyfill's alike.
#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ToolJob {
    List,
    Call { name: String, input: String },
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToolOutcome {
    Listed(Vec<OfferedTool>),
    /// As text, which is often JSON.
    Returned(Option<String>),
    Threw(String),
    /// The tool has filled in a form, and leaves sending it to the user.
    Filled,
    /// Nothing ran.
    Missing,
}

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct OfferedTool {
    #[serde(flatten)]
    pub tool: PageTool,
    title: String,
    /// The caption of the button that it would press, if it stands for a form.
    button: String,
}

impl OfferedTool {
    /// Whether it looks like paying, sending or deleting. Calling itself read-only is no excuse.
    pub fn is_risky(&self) -> bool {
        let PageTool { name, description, consequential, .. } = &self.tool;
        // "Deletes the note" begins with a verb too.
        let (verb, rest) = description.trim().split_once(' ').unwrap_or((description, ""));
        let described = format!("{} {rest}", verb.strip_suffix('s').unwrap_or(verb));
        *consequential
            || [&words_of(name), &self.title, &self.button].iter().any(|it| looks_irreversible(it, false))
            || looks_irreversible(&described, true)
    }

    /// Browsers do not check a tool's input, and a tool may act on half of it.
    pub fn check_input(&self, input: &Map<String, Value>) -> Result<()> {
        let required = self.tool.input_schema["required"].as_array().into_iter().flatten();
        let Some(missing) = required.filter_map(Value::as_str).find(|key| !input.contains_key(*key)) else {
            return Ok(());
        };
        let message =
            format!("{} needs {} in its input", quote(&self.tool.name), quote(&shorten(missing, 80)));
        Err(Error::new(Reason::InvalidArgument, message)
            .with_hint("Pass --input with the JSON object that `bsk page-tool list` describes."))
    }
}

/// `placeOrder` as `place Order`.
fn words_of(name: &str) -> String {
    let mut words = String::new();
    for c in name.chars() {
        if c.is_uppercase() && words.ends_with(char::is_lowercase) {
            words.push(' ');
        }
        words.push(c);
    }
    words
}

pub fn parse_input(json: Option<&str>) -> Result<Map<String, Value>> {
    let parsed = match json.unwrap_or("{}") {
        json if json.len() > MAX_TOOL_INPUT_BYTES => {
            Err(format!("is over the limit of {MAX_TOOL_INPUT_BYTES} bytes"))
        }
        json => match crate::json::parse(json) {
            Ok(Value::Object(fields)) => Ok(fields),
            Ok(_) => Err("is not a JSON object".into()),
            Err(cause) => Err(format!("is not JSON: {cause}")),
        },
    };
    parsed.map_err(|problem| {
        Error::new(Reason::InvalidArgument, format!("the input {problem}"))
            .with_hint(r#"Pass the tool's arguments as in --input '{"text":"Kale"}'."#)
    })
}

/// The one tool of this name. Frames may each offer one, and then nothing says which is meant.
pub fn find(offered: Vec<OfferedTool>, name: &str) -> Result<OfferedTool> {
    let (mut found, others): (Vec<_>, Vec<_>) = offered.into_iter().partition(|it| it.tool.name == name);
    let (count, name) = (found.len(), quote(&shorten(name, MAX_NAME_CHARS)));
    if count > 1 {
        let message = format!("{count} frames of the page offer a tool named {name}");
        return Err(
            Error::new(Reason::AmbiguousTarget, message).with_hint("Use the page's controls instead.")
        );
    }
    found.pop().ok_or_else(|| {
        let names: Vec<_> = others.iter().take(20).map(|it| quote(&shorten(&it.tool.name, 60))).collect();
        let offer = if names.is_empty() { "none".into() } else { names.join(", ") };
        Error::new(Reason::PageToolNotFound, format!("the page has no tool {name}; it offers {offer}"))
    })
}

/// The tools within a result's bounds, and whether anything was left out. `masker` comes before any cut.
pub fn listing(offered: Vec<OfferedTool>, masker: &Masker) -> (Vec<PageTool>, bool) {
    let full_chars = if offered.len() == 1 { MAX_CHARS } else { FULL_LIST_CHARS };
    let (mut tools, mut spent, mut is_cut) = (Vec::new(), 0, false);
    for OfferedTool { mut tool, .. } in offered {
        let size = |it: &PageTool| it.name.len() + it.description.len() + it.input_schema.to_string().len();
        tool.name = shorten(&tool.name, MAX_NAME_CHARS);
        if spent + size(&tool) > full_chars {
            tool.description = shorten(&masker.text(&tool.description), BRIEF_CHARS);
            (tool.input_schema, is_cut) = (Value::Null, true);
        }
        spent += size(&tool);
        if spent > MAX_CHARS {
            return (tools, true);
        }
        tools.push(tool);
    }
    (tools, is_cut)
}

/// What a tool returned, without the wrapping that MCP gives to text.
#[derive(Debug, PartialEq)]
pub struct Returned {
    pub value: Value,
    /// The tool itself says that it failed.
    pub is_error: bool,
    pub is_cut: bool,
}

impl Returned {
    pub fn read(text: &str, masker: &Masker) -> Self {
        let parse = |text: &str| match crate::json::parse(text) {
            Ok(value @ (Value::Object(_) | Value::Array(_))) => value,
            _ => Value::from(text),
        };
        let mut value = parse(text);
        let is_error = value["isError"] == true;
        let is_wrapper = value.as_object().is_some_and(|fields| {
            fields.keys().all(|key| ["content", "structuredContent", "isError"].contains(&key.as_str()))
        });
        let parts = value["content"].as_array().filter(|parts| is_wrapper && !parts.is_empty());
        let texts =
            parts.and_then(|parts| parts.iter().map(|it| it["text"].as_str()).collect::<Option<Vec<_>>>());
        if let Some(inner) = texts.map(|texts| parse(&texts.join("\n")))
            && [&Value::Null, &inner].contains(&&value["structuredContent"])
        {
            value = inner;
        }
        let whole = value.as_str().map_or_else(|| value.to_string(), String::from);
        let is_cut = whole.chars().nth(MAX_CHARS).is_some();
        Self {
            value: if is_cut { shorten(&masker.text(&whole), MAX_CHARS).into() } else { value },
            is_error,
            is_cut,
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn offered(fields: Value) -> OfferedTool {
        serde_json::from_value(fields).unwrap()
    }

    #[test]
    fn a_tool_is_risky_by_any_of_its_words() {
        for risky in [
            json!({ "name": "placeOrder" }),
            json!({ "name": "note.delete", "read_only": true }),
            json!({ "name": "finish", "description": "Pays the open invoice" }),
            json!({ "name": "finish", "button": "Buy now" }),
            json!({ "name": "finish", "consequential": true }),
        ] {
            assert!(offered(risky.clone()).is_risky(), "{risky}");
        }
        let harmless = json!({ "name": "get_order", "description": "Shows an order, but does not pay it" });
        assert!(!offered(harmless).is_risky());
    }

    #[test]
    fn text_is_unwrapped_and_bounded() {
        let read = |value: Value| Returned::read(&value.to_string(), &Masker::default());
        let wrapped = read(json!({ "content": [{ "type": "text", "text": "{\"a\":1}" }], "isError": true }));
        assert_eq!((wrapped.value, wrapped.is_error), (json!({ "a": 1 }), true));
        let own = json!({ "content": [{ "text": "a" }], "page": 2 });
        assert_eq!(read(own.clone()).value, own);
        assert!(read(json!(["x".repeat(MAX_CHARS)])).is_cut);
    }

    #[test]
    fn a_long_list_keeps_its_names() {
        let many =
            (0..100).map(|n| offered(json!({ "name": format!("t{n}"), "description": "x".repeat(1000) })));
        let (tools, is_cut) = listing(many.collect(), &Masker::default());
        assert_eq!((tools.len(), is_cut, tools[0].description.len()), (100, true, 1000));
    }
}
