//! Parsing a trace, and checking that it can be replayed.

use lendtab_protocol::text::one_line;
use lendtab_protocol::trace::{Op, REDACTED, TRACE_VERSION, Trace, TraceStep};
use lendtab_protocol::{EffectState, Error, Reason, Result};
use serde::Deserialize;

use super::variables::{self, invalid};
use crate::fs::text;

const MAX_STEPS: usize = 20_000;

fn malformed(problem: String) -> Error {
    Error::new(Reason::InvalidArgument, problem)
        .with_hint("Mend the trace, or make it again with `bsk trace` or `bsk record start`.")
}

/// A trace of ours or of BrowserSkill's. Errors call it `name`.
pub fn parse(name: &str, bytes: &[u8]) -> Result<Trace> {
    #[derive(Deserialize)]
    struct Versioned {
        #[serde(default)]
        version: u32,
    }
    // A newer trace may have any shape.
    check_version(name, text::json::<Versioned>(name, bytes)?.version)?;
    let mut trace = text::json(name, bytes)?;
    check(name, &mut trace)?;
    Ok(trace)
}

fn check_version(name: &str, version: u32) -> Result<()> {
    if version <= TRACE_VERSION {
        return Ok(());
    }
    Err(malformed(format!(
        "{name} has version {version}, and this bsk reads traces up to version {TRACE_VERSION}"
    ))
    .with_hint("Update bsk, or record it again with this one."))
}

/// Numbers the steps, names their values, and refuses a step that lacks what its op needs.
pub fn check(name: &str, trace: &mut Trace) -> Result<()> {
    check_version(name, trace.version)?;
    if trace.steps.len() > MAX_STEPS {
        return Err(malformed(format!("{name} has more than {MAX_STEPS} steps")));
    }
    for (step, id) in trace.steps.iter_mut().zip(1..) {
        step.id = id;
        step.redacted |= step.value.as_deref() == Some(REDACTED) && trace.version == 0;
        if let Some(part) = missing_part(step) {
            return Err(malformed(format!("in {name}, step {id} ({}) has no {part}", step.op)));
        }
    }
    variables::name(trace);
    if trace.version == 0 {
        variables::find_quotes(trace);
        trace.version = TRACE_VERSION;
    }
    Ok(())
}

fn missing_part(step: &TraceStep) -> Option<&'static str> {
    use Op::*;
    let has_target = step.target.as_ref().is_some_and(|it| !it.role.is_empty() || !it.tag.is_empty());
    match step.op {
        _ if step.target.is_some() && !has_target => Some("target with a role or a tag"),
        Fill | Select | Check | Uncheck | Focus | Blur | ScrollTo | Upload if !has_target => Some("target"),
        Click | Hover | Drag if !has_target && !step.options.contains_key("offset") => Some("target"),
        Wait if step.options.contains_key("stable") => None,
        Assert | Wait if step.contract.is_none() => Some("contract"),
        MockAdd if step.subject_name().is_none() => Some("\"pattern\" option"),
        PageToolCall if step.subject_name().is_none() => Some("\"name\" option"),
        _ if step.redacted => None,
        Navigate | TabCreate if step.to.is_none() => Some("URL in \"to\""),
        Replace if !step.options.get("replace").is_some_and(|it| it.is_string()) => {
            Some("\"replace\" option")
        }
        SelectText if !step.options.contains_key("text") => Some("\"text\" option"),
        Fill | Type | Paste | Replace | Evaluate | RequestHelp if step.value.is_none() => Some("value"),
        Press if step.key.is_none() => Some("key"),
        _ => None,
    }
}

/// Why a session's trace lacks steps, if it does.
pub fn gap(trace: &Trace) -> Option<Error> {
    let why = trace.incomplete.as_ref()?;
    Some(Error::new(Reason::JournalIncomplete, format!("the record is incomplete: {}", one_line(why))))
}

/// Refuses a trace that does not say what was done.
pub fn check_is_whole(trace: &Trace, from: usize) -> Result<()> {
    if let Some(why) = &trace.incomplete {
        let hint = "Record it again. To run what it has, remove its \"incomplete\" field.";
        return Err(invalid(format!("the trace lacks steps: {}", one_line(why)), hint));
    }
    let Some(steps) = trace.steps.get(from.wrapping_sub(1)..).filter(|steps| !steps.is_empty()) else {
        let hint =
            "Steps are numbered from 1. A trace has one for each action or assertion, and none for reading.";
        return Err(invalid(format!("the trace has {} steps, so no step {from}", trace.steps.len()), hint));
    };
    let is_in_doubt = |step: &&TraceStep| {
        step.failed.as_ref().is_some_and(|failure| failure.effect_state == EffectState::Unknown)
            && !matches!(
                step.op,
                Op::Navigate | Op::Reload | Op::Fill | Op::Select | Op::Check | Op::Uncheck | Op::Hover
            )
    };
    steps.iter().find(is_in_doubt).map_or(Ok(()), |step| {
        let hint = "Delete that step, or its \"failed\" field if it did take effect.";
        Err(invalid(
            format!("step {} ({step}) may or may not have taken effect when it was recorded", step.id),
            hint,
        ))
    })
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
