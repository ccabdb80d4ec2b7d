//! The commands gathered into tools, and how each tool is listed.
//!
//! Every agent pays for the listing in every conversation, so it holds names, types and a few descriptions.
//! A call that gets an action's arguments wrong is answered with their help.

use lendtab_protocol::commands::DECLARATIONS;
use lendtab_protocol::policy::Declaration;
use lendtab_protocol::{Effect, Level, Tool};
use rmcp::model::ToolAnnotations;
use serde_json::{Map, Value, json};

use super::parameter::{self, Parameter};
use crate::args;

/// Left out of descriptions: the first two go wherever `target` does, and the rest with any call on a tab.
const IMPLIED: [&str; 5] = ["label", "by_text", "session", "tab_id", "timeout"];

pub struct McpTool {
    pub name: &'static str,
    purpose: &'static str,
    pub actions: Vec<ToolAction>,
}

/// One command of a tool.
pub struct ToolAction {
    pub name: String,
    pub declaration: &'static Declaration,
    pub about: String,
    /// In the order of the command line.
    pub parameters: Vec<Parameter>,
}

/// A tenant is not shown what it would be refused.
pub fn all(for_tenant: bool) -> Vec<McpTool> {
    let mut tools: Vec<McpTool> = Vec::new();
    for declaration in DECLARATIONS.iter().filter(|it| it.spec.tool != Tool::Internal) {
        let (name, purpose) = declaration.spec.tool.describe();
        let action = ToolAction::new(name, declaration, for_tenant);
        let needs_path =
            |it: &Parameter| declaration.policy.is_path(it.name()) && it.argument.is_required_set();
        if for_tenant && (!declaration.policy.for_tenants || action.parameters.iter().any(needs_path)) {
            continue;
        }
        match tools.iter_mut().find(|tool| tool.name == name) {
            Some(tool) => tool.actions.push(action),
            None => tools.push(McpTool { name, purpose, actions: vec![action] }),
        }
    }
    tools
}

impl ToolAction {
    fn new(tool: &str, declaration: &'static Declaration, for_tenant: bool) -> Self {
        let spec = &declaration.spec;
        let command = args::command(declaration);
        let name = spec.name.replace([' ', '-'], "_");
        Self {
            name: name.strip_prefix(&format!("{tool}_")).unwrap_or(&name).into(),
            declaration,
            about: command.get_about().map(ToString::to_string).unwrap_or_default(),
            parameters: command
                .get_arguments()
                .filter_map(|argument| Parameter::of(declaration, argument, for_tenant))
                .collect(),
        }
    }

    pub fn listed(&self) -> impl Iterator<Item = &Parameter> {
        self.parameters.iter().filter(|parameter| parameter.is_listed)
    }

    fn takes(&self, name: &str) -> bool {
        self.listed().any(|parameter| parameter.name() == name)
    }

    fn requires(&self, name: &str) -> bool {
        let spec = &self.declaration.spec;
        let is_batch = spec.tool == Tool::Batch;
        let in_session = is_batch || matches!(spec.level, Level::Session | Level::Tab);
        (name == "session" && in_session)
            || (name == "steps" && is_batch)
            || self.listed().any(|it| it.name() == name && it.argument.is_required_set())
    }
}

impl McpTool {
    /// The action taken when none is named: the only one, or the tool's namesake.
    pub fn default_action(&self) -> Option<&ToolAction> {
        self.actions.iter().find(|action| self.actions.len() == 1 || action.name == self.name)
    }

    pub fn listing(&self) -> rmcp::model::Tool {
        let effects = || self.actions.iter().map(|action| action.declaration.spec.effect);
        let mut annotations =
            ToolAnnotations::new().read_only(effects().all(|effect| effect == Effect::Read));
        // The other hints default to destructive and open-world, which is true of anything done to a page.
        if effects().all(|effect| effect == Effect::Person) {
            annotations = annotations.destructive(false);
        }
        if self
            .actions
            .iter()
            .all(|action| matches!(action.declaration.spec.tool, Tool::Status | Tool::Session))
        {
            annotations = annotations.open_world(false);
        }
        rmcp::model::Tool::new(self.name, self.description(), self.schema()).with_annotations(annotations)
    }

    /// The purpose, then the arguments that only some actions take, as in `press(key,hold_ms)`.
    fn description(&self) -> String {
        // Neighbours that take the same share one entry, as in `check|uncheck(target)`.
        let mut entries: Vec<(String, Vec<&str>)> = Vec::new();
        for action in &self.actions {
            let names = action.listed().map(Parameter::name).filter(|name| !IMPLIED.contains(name));
            let own: Vec<_> =
                names.filter(|name| !self.actions.iter().all(|other| other.takes(name))).collect();
            match entries.last_mut() {
                Some((actions, same)) if *same == own => actions.push_str(&format!("|{}", action.name)),
                _ => entries.push((action.name.clone(), own)),
            }
        }
        let told = entries.iter().filter(|(_, own)| !own.is_empty());
        told.fold(self.purpose.to_owned(), |text, (actions, own)| {
            format!("{text} {actions}({})", own.join(","))
        })
    }

    fn schema(&self) -> Map<String, Value> {
        let mut properties = Map::new();
        for parameter in self.actions.iter().flat_map(ToolAction::listed) {
            let schema = parameter.schema();
            // Where two actions differ, a string serves both, since every value becomes text for the parser.
            let known = properties.entry(parameter.name()).or_insert_with(|| schema.clone());
            if *known != schema {
                *known = json!({ "type": "string" });
            }
        }
        for (name, schema) in &mut properties {
            if let Some(words) = parameter::description(self.actions[0].declaration.spec.tool, name) {
                schema["description"] = words.into();
            }
        }
        let needed = |name: &&str| self.actions.iter().all(|action| action.requires(name));
        let mut required: Vec<Value> =
            properties.keys().map(String::as_str).filter(needed).map(Value::from).collect();
        if self.actions.len() > 1 {
            let names: Vec<_> = self.actions.iter().map(|action| &action.name).collect();
            let mut action = json!({ "type": "string", "enum": names });
            match self.default_action() {
                Some(default) => action["default"] = json!(default.name),
                None => required.push("action".into()),
            }
            properties.insert("action".into(), action);
        }
        let mut schema =
            Map::from_iter([("type".into(), "object".into()), ("properties".into(), properties.into())]);
        if !required.is_empty() {
            schema.insert("required".into(), required.into());
        }
        schema
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn listing() -> Value {
        json!(all(false).iter().map(McpTool::listing).collect::<Vec<_>>())
    }

    #[test]
    fn the_listing_fits_its_budget() {
        let characters = json!({ "tools": listing() }).to_string().len();
        let tools = all(false).len();
        assert!(tools <= 20 && characters <= 16_000, "{tools} tools, {characters} characters");
    }

    #[test]
    fn schemas_are_flat_and_plain() {
        for tool in listing().as_array().unwrap() {
            for (name, property) in tool["inputSchema"]["properties"].as_object().unwrap() {
                let scalar = if property["type"] == "array" { &property["items"] } else { property };
                assert!(
                    ["string", "integer", "number", "boolean"].contains(&scalar["type"].as_str().unwrap())
                );
                let plain = |key: &String| ["type", "enum", "default", "description"].contains(&key.as_str());
                assert!(scalar.as_object().unwrap().keys().all(plain), "{name}: {property}");
                assert!(!["ref", "selector", "follow", "no_focus"].contains(&name.as_str()));
            }
        }
    }

    #[test]
    fn types_and_annotations_come_from_the_definitions() {
        let listing = listing();
        let tool = |name: &str| listing.as_array().unwrap().iter().find(|tool| tool["name"] == name).unwrap();
        let property = |name, key| &tool(name)["inputSchema"]["properties"][key];
        assert_eq!(property("pointer", "count")["type"], "integer");
        assert_eq!(property("pointer", "x")["type"], "number");
        assert_eq!(property("pointer", "button")["enum"], json!(["left", "middle", "right"]));
        assert_eq!(property("input", "no_clear")["type"], "boolean");
        assert_eq!(property("input", "values")["items"]["type"], "string");
        assert_eq!(tool("tab_borrow")["inputSchema"]["required"], json!(["session", "tab"]));
        assert_eq!(tool("observe")["annotations"]["readOnlyHint"], true);
        assert_eq!(tool("input")["annotations"]["readOnlyHint"], false);
    }
}
