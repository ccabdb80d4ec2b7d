//! A command's outcome as a tool's result.

use lendtab_protocol::commands::{Batch, Screenshot};
use lendtab_protocol::wire::Outcome;
use lendtab_protocol::{Definition, Error, Request};
use rmcp::model::{CallToolResult, ContentBlock};
use serde_json::Value;

use super::hints::in_tool_terms;
use super::tools::McpTool;
use crate::commands::{exit_code, plain};

/// There is never structured content: several clients would show the model that instead of text and pictures.
pub fn of(tools: &[McpTool], definition: &Definition, outcome: Outcome) -> CallToolResult {
    let result = outcome.and_then(|mut answer| {
        answer.notices.notes.iter_mut().for_each(|note| *note = in_tool_terms(tools, note));
        let content = [ContentBlock::text(plain(definition, &answer)?)]
            .into_iter()
            .chain(pictures(definition.spec.name, &answer.result));
        Ok(match exit_code(&definition.spec, &answer) {
            // A script that threw is a success only to a shell.
            0 if answer.result["ok"] != false => CallToolResult::success(content.collect()),
            _ => CallToolResult::error(content.collect()),
        })
    });
    result.unwrap_or_else(|error| {
        let hint = in_tool_terms(tools, error.hint());
        failure(&error.with_hint(hint))
    })
}

pub fn failure(error: &Error) -> CallToolResult {
    CallToolResult::error(vec![ContentBlock::text(error.to_string())])
}

fn pictures(command: &str, result: &Value) -> Vec<ContentBlock> {
    if command == Batch::SPEC.name {
        let steps = result["steps"].as_array().into_iter().flatten();
        return steps
            .flat_map(|it| pictures(it["command"].as_str().unwrap_or_default(), &it["result"]))
            .collect();
    }
    let picture =
        result["data"].as_str().zip(result["format"].as_str()).filter(|_| command == Screenshot::SPEC.name);
    picture.map(|(data, format)| ContentBlock::image(data, format!("image/{format}"))).into_iter().collect()
}
