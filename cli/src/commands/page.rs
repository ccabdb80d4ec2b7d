//! This side of the commands that the browser runs on a page. The browser never opens a file.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use lendtab_host::Home;
use lendtab_protocol::commands::{
    AnyCommand, EvaluateCode, GetHtml, Html, ImageFormat, TakeScreenshot, TakenScreenshot,
};
use lendtab_protocol::wire::{Outcome, Scope};
use lendtab_protocol::{EffectState, Error, Reason, Result};
use serde_json::json;

use super::context::Caller;
use super::{cuts, inputs, memory};
use crate::client::{TypedCall, route, typed};
use crate::fs::{cannot, replace, writable};

/// A model's API refuses the whole conversation over one larger image, so no argument raises this.
const MCP_MAX_IMAGE_SIDE: u32 = 1999;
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

pub async fn screenshot(home: &Home, mut request: TakeScreenshot, scope: Scope, caller: Caller) -> Outcome {
    let out = destination(request.wanted.out.as_deref())?;
    if caller == Caller::Mcp {
        request.wanted.max_size = Some(request.wanted.max_size.unwrap_or(u32::MAX).min(MCP_MAX_IMAGE_SIDE));
        return forward(home, request, scope).await;
    }
    let mut answer = forward(home, request, scope).await?;
    let mut taken: TakenScreenshot = typed(&answer.result)?;
    let image = &mut taken.image;
    let bytes = image.data.take().and_then(|data| STANDARD.decode(data).ok());
    let bytes = bytes.ok_or_else(|| Error::new(Reason::ScreenshotCaptureFailed, "no picture came back"))?;
    let path = match out {
        Some(path) => write(path, &bytes)?,
        None => {
            temporary_screenshot(image.format, &bytes).map_err(cannot("write to", &std::env::temp_dir()))?
        }
    };
    image.path = Some(path.display().to_string());
    answer.result = json!(taken);
    Ok(answer)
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

/// Writes a new file that only its owner can read, since a screenshot may show anything.
fn temporary_screenshot(format: ImageFormat, bytes: &[u8]) -> io::Result<PathBuf> {
    let suffix = if format == ImageFormat::Jpeg { ".jpg" } else { ".png" };
    let mut stamp = lendtab_host::now_ms();
    loop {
        let prefix = format!("bsk-screenshot-{stamp}");
        match tempfile::Builder::new().prefix(&prefix).rand_bytes(0).suffix(suffix).tempfile() {
            Ok(mut file) => {
                file.write_all(bytes)?;
                return Ok(file.keep()?.1);
            }
            Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => stamp += 1,
            Err(cause) => return Err(cause),
        }
    }
}
