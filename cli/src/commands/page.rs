//! This side of the commands that the browser runs on a page. The browser never opens a file.

use std::path::{Path, PathBuf};

use lendtab_host::Home;
use lendtab_protocol::commands::{AnyCommand, EvaluateCode, GetHtml, Html};
use lendtab_protocol::wire::{Outcome, Scope};
use lendtab_protocol::{EffectState, Result};
use serde_json::json;

use super::context::Caller;
use super::{cuts, inputs, memory};
use crate::client::{TypedCall, route, typed};
use crate::fs::{cannot, replace, writable};

/// A default that keeps a value within what MCP clients accept.
const MCP_VALUE_CHARS: u32 = 40_000;

/// Has the browser run a command, and names the flows known for a site that it leads to.
pub async fn forward(home: &Home, request: impl Into<AnyCommand>, scope: Scope) -> Outcome {
    let tenant = scope.tenant.clone();
    let call = TypedCall::new(request, scope);
    let limit = cuts::Limit::of(&call.command);
    let mut answer = route::send(home, call).await?;
    answer.notices.notes.extend(limit.and_then(|limit| limit.note(&answer.result)));
    memory::name_known_flows(home, tenant.as_deref(), &mut answer.notices).await;
    Ok(answer)
}

pub async fn evaluate(home: &Home, mut request: EvaluateCode, scope: Scope, caller: Caller) -> Outcome {
    if let Some(source) = request.file.take() {
        let script =
            inputs::read_script(&source, caller).map_err(|error| error.with_effect(EffectState::None))?;
        request.begin_with(&script);
    }
    if caller == Caller::Mcp {
        request.max_chars.get_or_insert(MCP_VALUE_CHARS);
    }
    forward(home, request, scope).await
}

pub async fn get_html(home: &Home, request: GetHtml, scope: Scope) -> Outcome {
    let out = destination(request.out.as_deref())?;
    let mut answer = forward(home, request, scope).await?;
    if let Some(path) = out {
        let page: Html = typed(&answer.result)?;
        let path = write(path, page.html.as_bytes())?;
        answer.result = json!(Html { path: Some(path.display().to_string()), ..page });
    }
    Ok(answer)
}

/// The whole path of `--out`, once it is known to be writable.
pub(super) fn destination(out: Option<&str>) -> Result<Option<PathBuf>> {
    out.map(|out| writable(out).map_err(cannot("write", Path::new(out)))).transpose()
}

pub(super) fn write(path: PathBuf, content: &[u8]) -> Result<PathBuf> {
    replace(&path, content).map_err(cannot("write", &path)).map(|()| path)
}
