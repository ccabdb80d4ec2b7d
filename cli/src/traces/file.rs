//! Reading and writing a trace's file.

use std::io::Write;
use std::path::Path;

use lendtab_protocol::commands::Traced;
use lendtab_protocol::trace::{Op, REDACTED, Step, TRACE_VERSION, Trace};
use lendtab_protocol::wire::Scope;
use lendtab_protocol::{Error, Reason, Result};
use serde::Deserialize;

use super::variables;
use crate::execute::Caller;
use crate::files::{self, cannot};
use crate::text_file;

const MOST_BYTES: u64 = 32 * 1024 * 1024;
const MOST_STEPS: usize = 20_000;

fn invalid(problem: String) -> Error {
    Error::new(Reason::InvalidArgument, problem)
        .with_hint("Mend the trace, or make it again with `bsk trace` or `bsk record start`.")
}

/// From a file, from standard input, or from `source` itself if that is JSON.
pub fn load(source: &str, scope: &Scope, caller: Caller) -> Result<Trace> {
    if source.trim_start().starts_with('{') {
        return parse("the trace", source.as_bytes());
    }
    parse(source, &read(source, MOST_BYTES, scope, caller)?)
}

/// A file that this caller may read, whole.
pub fn read(source: &str, limit: u64, scope: &Scope, caller: Caller) -> Result<Vec<u8>> {
    if scope.tenant.is_some() {
        return Err(Error::new(Reason::NotForTenants, "an HTTP client cannot reach the server's files")
            .with_hint("Pass the trace's JSON itself, and its values as --set."));
    }
    let refuse = |problem: &str, hint| {
        Err(Error::new(Reason::InvalidArgument, format!("{source} {problem}")).with_hint(hint))
    };
    if caller == Caller::Mcp && (source == "-" || std::fs::metadata(source).is_ok_and(|it| !it.is_file())) {
        return refuse("is not an ordinary file", "Name a file.");
    }
    match files::read(source, limit)? {
        bytes if bytes.len() as u64 > limit => {
            refuse(&format!("is over the limit of {limit} bytes"), "Make it shorter.")
        }
        bytes => Ok(bytes),
    }
}

/// A trace of ours or of BrowserSkill's. Errors call it `name`.
pub fn parse(name: &str, bytes: &[u8]) -> Result<Trace> {
    #[derive(Deserialize)]
    struct Versioned {
        #[serde(default)]
        version: u32,
    }
    // A newer trace may have any shape.
    check_version(name, text_file::json::<Versioned>(name, bytes)?.version)?;
    let mut trace = text_file::json(name, bytes)?;
    check(name, &mut trace)?;
    Ok(trace)
}

fn check_version(name: &str, version: u32) -> Result<()> {
    if version <= TRACE_VERSION {
        return Ok(());
    }
    Err(invalid(format!(
        "{name} has version {version}, and this bsk reads traces up to version {TRACE_VERSION}"
    ))
    .with_hint("Update bsk, or record it again with this one."))
}

/// Numbers the steps, names their values, and refuses a step that lacks what its op needs.
pub fn check(name: &str, trace: &mut Trace) -> Result<()> {
    check_version(name, trace.version)?;
    if trace.steps.len() > MOST_STEPS {
        return Err(invalid(format!("{name} has more than {MOST_STEPS} steps")));
    }
    for (step, id) in trace.steps.iter_mut().zip(1..) {
        step.id = id;
        step.redacted |= step.value.as_deref() == Some(REDACTED) && trace.version == 0;
        if let Some(part) = missing_part(step) {
            return Err(invalid(format!("in {name}, step {id} ({}) has no {part}", step.op)));
        }
    }
    variables::name(trace);
    if trace.version == 0 {
        variables::find_quotes(trace);
        trace.version = TRACE_VERSION;
    }
    Ok(())
}

fn missing_part(step: &Step) -> Option<&'static str> {
    use Op::*;
    let has_target = step.target.as_ref().is_some_and(|it| !it.role.is_empty() || !it.tag.is_empty());
    match step.op {
        _ if step.target.is_some() && !has_target => Some("target with a role or a tag"),
        Fill | Select | Check | Uncheck | Focus | Blur | ScrollTo | Upload if !has_target => Some("target"),
        Click | Hover | Drag if !has_target && !step.options.contains_key("offset") => Some("target"),
        Assert | Wait if step.contract.is_none() => Some("contract"),
        _ if step.redacted => None,
        Navigate | TabCreate if step.to.is_none() => Some("URL in \"to\""),
        Fill | Type | Evaluate | RequestHelp if step.value.is_none() => Some("value"),
        Press if step.key.is_none() => Some("key"),
        _ => None,
    }
}

/// Writes the trace if there is a path: all at once, and for its owner alone.
pub fn deliver(trace: Trace, out: Option<&str>) -> Result<Traced> {
    let write = |out: &str| {
        let path = files::writable(out)?;
        let json = serde_json::to_string_pretty(&trace)? + "\n";
        // Renaming would replace a device or a link, where the caller means what is behind it.
        if path.exists() && !path.is_file() {
            return std::fs::write(&path, json).map(|()| path);
        }
        let real = path.canonicalize().unwrap_or(path.clone());
        let mut draft = tempfile::NamedTempFile::new_in(real.parent().unwrap_or(&real))?;
        draft.write_all(json.as_bytes())?;
        draft.as_file().sync_all()?;
        draft.persist(&real)?;
        Ok(path)
    };
    let path = out.map(|out| write(out).map_err(cannot("write", Path::new(out)))).transpose()?;
    Ok(Traced { output: path.map(|path| path.display().to_string()), trace, window_closed: None })
}

#[cfg(test)]
mod tests {
    use super::*;

    const THEIRS: &str = r#"{"recorded_at":"2026-01-01T00:00:00Z","entry":{"start_url":"http://a.test/"},
"pages":[{"id":1,"url":"http://a.test/"}],
"steps":[{"op":"fill","id":"s1","page":1,"target":{"tag":"input","name_attr":"pw"},"value":"***"},
{"op":"press","id":7,"page":1,"key":"Enter","effect":{"navigated_to":1}}]}"#;

    #[test]
    fn a_trace_without_a_version_is_read_however_it_was_saved() {
        let clean = parse("t", THEIRS.as_bytes()).unwrap();
        assert_eq!((clean.steps[0].variable.as_deref(), clean.steps[0].redacted), (Some("pw"), true));
        assert_eq!(
            (clean.steps[1].id, &*clean.page(&clean.steps[1].page).unwrap().url),
            (2, "http://a.test/")
        );
        let windows = format!("\u{feff}{}", THEIRS.replace('\n', "\r\n"));
        let wide: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [windows.as_bytes(), &wide, &serde_json::to_vec(&clean).unwrap()] {
            assert_eq!(parse("t", bytes).unwrap(), clean);
        }
    }

    #[test]
    fn what_is_wrong_is_said_with_its_place() {
        for (text, problem) in [
            (THEIRS.replace("press", "fly"), "line 4"),
            (THEIRS[..150].into(), "line 3"),
            (THEIRS.replace("\"key\"", "\"kye\""), "step 2 (press) has no key"),
            (r#"{"version":2,"steps":"other"}"#.into(), "version 2"),
            ("{}".into(), "steps"),
        ] {
            let message = parse("t.json", text.as_bytes()).unwrap_err().message;
            assert!(message.contains(problem) && message.contains("t.json"), "{message}");
        }
    }
}
