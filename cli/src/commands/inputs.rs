//! Reading the conditions and the text that a call names by file, and refusing bad ones before anything is sent.

use lendtab_protocol::condition::Condition;
use lendtab_protocol::policy::FileText;
use lendtab_protocol::text::{quote, shorten};
use lendtab_protocol::{Error, Reason, Result};
use serde_json::Value;

use super::context::Caller;
use crate::client::TypedCall;
use crate::fs::{is_stream, read, text};

const MAX_TEXT_BYTES: u64 = 8 * 1024 * 1024;
/// UTF-16, line endings and indentation make a file larger than the condition in it.
const MAX_CONDITION_BYTES: u64 = 8 * Condition::MAX_BYTES as u64;

/// Puts the JSON of each file in place of its name. Only with `has_stdin` may that be `-` or a pipe.
pub fn read_conditions(call: &mut TypedCall, has_stdin: bool) -> Result<()> {
    let inliner = Inliner { has_stdin, for_tenant: call.scope.tenant.is_some() };
    for (flag, sources) in [("--require", &mut call.scope.require), ("--expect", &mut call.scope.expect)] {
        sources.iter_mut().try_for_each(|source| inliner.inline(source, true))?;
        Condition::parse_all(sources).map_err(|error| text::blame(flag, error))?;
    }
    let inputs = call.command.inputs();
    if let Some(args) = inputs.condition {
        args.contract.iter_mut().try_for_each(|source| inliner.inline(source, true))?;
        args.to_condition()?;
    }
    inputs.criteria.map_or(Ok(()), |source| inliner.inline(source, false))
}

/// Puts the text of `--value-file` in `--value`, and does the same for a command's own pair of flags.
pub fn read_text(call: &mut TypedCall, caller: Caller) -> Result<()> {
    if let Some(text) = call.command.inputs().text
        && let Some(source) = text.value_file.take()
    {
        text.value = Some(read_file(&source, MAX_TEXT_BYTES, caller, "Pass the text as `value`.")?);
    }
    if let Some(FileText { text, file, max_bytes }) = call.command.inputs().file_text
        && let Some(source) = file.take()
    {
        *text = Some(read_file(&source, max_bytes as u64, caller, "Pass the text itself.")?);
    }
    Ok(())
}

/// The code in `evaluate --file`.
pub fn read_script(source: &str, caller: Caller) -> Result<String> {
    let script = read_file(source, MAX_TEXT_BYTES, caller, "Pass the code as `expression`.")?;
    // A shell's line is valid only at the very start, where the code may not end up.
    let script = script.strip_prefix("#!").map(|rest| format!("//{rest}")).unwrap_or(script);
    if script.trim().is_empty() {
        return Err(text::blame(source, Error::new(Reason::InvalidArgument, "it is empty")));
    }
    Ok(script)
}

/// `instead` is the hint for a caller who has no standard input.
fn read_file(source: &str, limit: u64, caller: Caller, instead: &str) -> Result<String> {
    let invalid = |problem: String| Error::new(Reason::InvalidArgument, format!("{source} {problem}"));
    if caller == Caller::Mcp && is_stream(source) {
        return Err(invalid("is not an ordinary file".into()).with_hint(instead));
    }
    let bytes = read(source, limit)?;
    if bytes.len() as u64 > limit {
        return Err(invalid(format!("is over the limit of {limit} bytes")).with_hint("Pass less text."));
    }
    text::decode_verbatim(&bytes).map_err(|error| text::blame(source, error))
}

struct Inliner {
    has_stdin: bool,
    for_tenant: bool,
}

impl Inliner {
    fn inline(&self, source: &mut String, check: bool) -> Result<()> {
        if Condition::is_inline(source) {
            return Ok(());
        }
        let refuse = |reason, problem: &str| {
            Err(Error::new(reason, format!("{} {problem}", quote(&shorten(source, 80)))).with_hint(
                r#"Write a condition as text=Saved, or as JSON such as {"text":"Saved","url":"/done"}."#,
            ))
        };
        if self.for_tenant {
            return refuse(Reason::NotForTenants, "is no condition, and an HTTP client cannot name a file");
        }
        let file = (source != "-").then(|| std::fs::metadata(&source));
        if matches!(file, Some(Err(_))) {
            return refuse(Reason::InvalidArgument, "is neither a condition nor a file");
        } else if !self.has_stdin && !file.is_some_and(|file| file.is_ok_and(|file| file.is_file())) {
            return refuse(Reason::InvalidArgument, "is not an ordinary file");
        }
        let bytes = read(source, MAX_CONDITION_BYTES)?;
        if bytes.len() as u64 > MAX_CONDITION_BYTES {
            return refuse(
                Reason::InvalidArgument,
                &format!("is over the limit of {MAX_CONDITION_BYTES} bytes"),
            );
        }
        let json: Value = text::json(source, &bytes)?;
        let inlined = json.to_string();
        if check {
            Condition::parse(&inlined).map_err(|error| text::blame(source, error))?;
        }
        // A bare string would be taken for a file's name again.
        *source = if json.is_string() { format!("[{inlined}]") } else { inlined };
        Ok(())
    }
}
