//! The steps of a call that touch the caller's files. The browser never opens one.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use lendtab_protocol::commands::{GetHtml, Html, Picture, PictureFormat, Screenshot};
use lendtab_protocol::wire::Call;
use lendtab_protocol::{Error, Reason, Request, Result, Spec};
use serde_json::{Value, json};

use super::context::Caller;
use crate::client::typed;
use crate::fs::{cannot, is_stream, read, text, writable};

const MAX_VALUE_BYTES: u64 = 8 * 1024 * 1024;

/// Puts the text of `value_file` into `value`, and gives the `out` path once it is known to be writable.
pub fn prepare(call: &mut Call, caller: Caller) -> Result<Option<PathBuf>> {
    inline_value(&mut call.params, caller)?;
    let out = call.params.get("out").and_then(Value::as_str);
    out.map(|out| writable(out).map_err(cannot("write", Path::new(out)))).transpose()
}

/// Writes what a result carries for a file, and records the path in it.
pub fn save(spec: &Spec, result: &mut Value, out: Option<PathBuf>, caller: Caller) -> Result<()> {
    let write = |path: PathBuf, content: &[u8]| {
        fs::write(&path, content).map_err(cannot("write", &path)).map(|()| path)
    };
    if spec.name == Screenshot::SPEC.name && caller == Caller::Shell {
        let mut picture: Picture = typed(result)?;
        let bytes = picture.data.take().and_then(|data| STANDARD.decode(data).ok());
        let bytes =
            bytes.ok_or_else(|| Error::new(Reason::ScreenshotCaptureFailed, "no picture came back"))?;
        let path = match out {
            Some(path) => write(path, &bytes)?,
            None => temporary_picture(picture.format, &bytes)
                .map_err(cannot("write to", &std::env::temp_dir()))?,
        };
        *result = json!(Picture { path: Some(path.display().to_string()), ..picture });
    } else if let Some(path) = out.filter(|_| spec.name == GetHtml::SPEC.name) {
        let page: Html = typed(result)?;
        result["path"] = write(path, page.html.as_bytes())?.display().to_string().into();
    }
    Ok(())
}

/// Looks at every depth, as a group of arguments that commands share is an object of its own.
fn inline_value(params: &mut Value, caller: Caller) -> Result<()> {
    let Value::Object(fields) = params else { return Ok(()) };
    if let Some(Value::String(source)) = fields.get_mut("value_file").map(Value::take) {
        fields.insert("value".into(), read_value(&source, caller)?.into());
    }
    fields.values_mut().try_for_each(|field| inline_value(field, caller))
}

fn read_value(source: &str, caller: Caller) -> Result<String> {
    let invalid = |problem: String| Error::new(Reason::InvalidArgument, format!("{source} {problem}"));
    if caller == Caller::Mcp && is_stream(source) {
        return Err(invalid("is not an ordinary file".into()).with_hint("Pass the text as `value`."));
    }
    let bytes = read(source, MAX_VALUE_BYTES)?;
    if bytes.len() as u64 > MAX_VALUE_BYTES {
        return Err(
            invalid(format!("is over the limit of {MAX_VALUE_BYTES} bytes")).with_hint("Pass less text.")
        );
    }
    text::decode_verbatim(&bytes).map_err(|error| text::blame(source, error))
}

/// Writes a new file that only its owner can read, since a picture may show anything.
fn temporary_picture(format: PictureFormat, bytes: &[u8]) -> io::Result<PathBuf> {
    let suffix = if format == PictureFormat::Jpeg { ".jpg" } else { ".png" };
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
