//! Sessions as MCP resources.

use lendtab_protocol::Error;
use rmcp::ErrorData;
use rmcp::model::{Resource, ResourceContents, ResourceTemplate};
use serde_json::json;

use super::agent::Agent;

const SESSIONS: &str = "lendtab://sessions/";
const JSON: &str = "application/json";

pub fn templates() -> Vec<ResourceTemplate> {
    let session = ResourceTemplate::new(format!("{SESSIONS}{{session}}"), "session");
    vec![session.with_description("A session's browser, owner, age and tabs").with_mime_type(JSON)]
}

pub async fn list(agent: &Agent) -> Result<Vec<Resource>, ErrorData> {
    let sessions = agent.sessions().await.map_err(unavailable)?;
    let resource = |id: String| {
        Resource::new(format!("{SESSIONS}{id}"), &id)
            .with_description(format!("Session {id}"))
            .with_mime_type(JSON)
    };
    Ok(sessions.into_iter().map(|it| resource(it.session_id)).collect())
}

pub async fn read(agent: &Agent, uri: &str) -> Result<ResourceContents, ErrorData> {
    let absent = || ErrorData::resource_not_found("there is no such resource", Some(json!({ "uri": uri })));
    let id = uri.strip_prefix(SESSIONS).ok_or_else(absent)?;
    let sessions = agent.sessions().await.map_err(unavailable)?;
    let session = sessions.iter().find(|it| it.session_id == id).ok_or_else(absent)?;
    Ok(ResourceContents::text(json!(session).to_string(), uri).with_mime_type(JSON))
}

fn unavailable(error: Error) -> ErrorData {
    ErrorData::internal_error(error.message.clone(), Some(error.to_json()))
}
