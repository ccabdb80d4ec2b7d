//! A trace as a test for `@playwright/test`.
//!
//! Whatever a page or a user wrote goes into the code only through [`Writer::text`] or a one-line comment. A step
//! that has no translation becomes a `throw`, so the test cannot pass without it.

mod actions;
mod checks;
mod locators;
mod settings;
#[cfg(test)]
mod tests;
mod writer;

use lendtab_protocol::commands::GeneratedTest;
use lendtab_protocol::text::{one_line, quote, shorten};
use lendtab_protocol::trace::{Op, Trace, TraceStep};
use lendtab_protocol::{DialogAnswer, EffectState, Result};

use self::writer::{Translated, Writer, indented};
use super::variables::invalid;

const HELPERS: &str = include_str!("helpers.js");
const BEGIN_ACTION: &str = "log.beginAction();";

pub fn generate(trace: &Trace) -> Result<GeneratedTest> {
    if trace.steps.is_empty() {
        let hint = "A trace has a step for each action or assertion, and none for reading.";
        return Err(invalid("the session has no steps to make a test of".into(), hint));
    }
    let (mut writer, mut test, mut body) = (Writer::new(trace), GeneratedTest::default(), Vec::new());
    let mut give_up = |why: String| {
        let line = format!("throw new Error({});", quote(&format!("Not translated: {why}")));
        test.untranslated.push(why);
        line
    };
    body.extend(trace.incomplete.iter().map(|why| give_up(format!("the trace lacks steps: {why}"))));
    let opening = trace.steps.iter().find(|step| !step.op.is_mocking());
    let opening = opening.filter(|step| !matches!(step.op, Op::Navigate | Op::TabCreate));
    if opening.is_some() && !trace.entry.start_url.is_empty() {
        body.push(format!("await page.goto({});", writer.url(&trace.entry.start_url)));
    }
    for step in &trace.steps {
        let named = format!("step {} ({})", step.id, shorten(&step.to_string(), 200));
        body.extend(step.note.iter().map(|note| comment(note)));
        body.extend(step.confirm.iter().map(|it| comment(&format!("The person was asked first: {it}"))));
        if step.passed == Some(false) {
            test.warnings.push(format!("{named} failed when it was recorded, so it is commented out"));
            body.push(comment(&format!("This failed when it was recorded: {named}")));
            body.extend(
                translate(&mut writer.clone(), step).into_iter().flatten().map(|line| comment(&line)),
            );
            continue;
        }
        body.extend(writer.reach_tab(step));
        body.extend(
            translate(&mut writer, step).unwrap_or_else(|why| vec![give_up(format!("{named}: {why}"))]),
        );
    }
    if !trace.steps.iter().any(|step| step.op == Op::Assert && step.passed == Some(true)) {
        test.warnings.push("the flow has no assertion that passed, so the test proves little".into());
    }
    test.variables = writer.variables.iter().map(|(_, name)| name.clone()).collect();
    test.code = assemble(&writer, body, &test);
    Ok(test)
}

fn translate(writer: &mut Writer, step: &TraceStep) -> Translated<Vec<String>> {
    if step.failed.as_ref().is_some_and(|failure| failure.effect_state == EffectState::Unknown) {
        return Err("it may or may not have taken effect when it was recorded".into());
    }
    writer.begin(step);
    let mut lines = match step.op {
        Op::Assert | Op::Wait => return checks::translate(writer, step),
        Op::MockAdd | Op::MockClear | Op::Emulate => settings::translate(writer, step)?,
        _ => actions::translate(writer, step)?,
    };
    if step.dialog == DialogAnswer::Accept {
        let answer = step.dialog_text.as_deref().map_or("undefined".into(), |text| writer.whole_value(text));
        let head = format!("await accepting({}, {answer}, async () => {{", writer.page());
        lines = [vec![head], indented(lines), vec!["});".into()]].concat();
    }
    if let Some(failure) = &step.failed {
        let why = comment(&format!(
            "It failed when it was recorded too ({}), and the flow went on.",
            failure.reason
        ));
        lines =
            [vec!["try {".into()], indented(lines), vec!["} catch {".into(), format!("  {why}"), "}".into()]]
                .concat();
    }
    if writer.keeps_log && !step.op.is_mocking() {
        lines.insert(0, BEGIN_ACTION.into());
    }
    Ok(lines)
}

fn comment(text: &str) -> String {
    format!("// {}", one_line(text))
}

/// The start of an action is marked only where a check that follows goes by it.
fn without_idle_marks(lines: Vec<String>) -> Vec<String> {
    let mut is_needed = false;
    let keeps = |line: &String| {
        is_needed |= line.contains("hasResponse") || line.contains("ofAction");
        line != BEGIN_ACTION || std::mem::take(&mut is_needed)
    };
    let mut kept: Vec<_> = lines.into_iter().rev().filter(keeps).collect();
    kept.reverse();
    kept
}

fn assemble(writer: &Writer, steps: Vec<String>, test: &GeneratedTest) -> String {
    let trace = writer.trace;
    let waits: u64 = trace.steps.iter().filter_map(checks::timeout_ms).sum();
    let seconds = 30 + trace.steps.len() as u64 + waits / 1000;
    let mut body = vec![format!("test.setTimeout({seconds}_000);")];
    body.extend(test.variables.iter().map(|name| format!("const {name} = fromEnv({});", quote(name))));
    body.extend(writer.keeps_log.then(|| "const log = keepLog(context);".into()));
    body.extend(writer.has_mocks.then(|| "const mocks = await keepMocks(context);".into()));
    body.push(String::new());
    body.extend(without_idle_marks(steps));
    let body = indented(body).join("\n");

    let mut lines = vec![
        "// Written by `bsk trace --format playwright`. It starts signed out, in a fresh profile.".into(),
    ];
    lines.extend(test.warnings.iter().map(|warning| comment(&format!("Warning: {warning}"))));
    let devices = if writer.uses_devices { "devices, " } else { "" };
    lines.push(format!("import {{ {devices}expect, test }} from \"@playwright/test\";\n"));
    if !writer.site.is_empty() {
        lines.push(format!("const SITE = process.env.BASE_URL ?? {};\n", quote(&writer.site)));
    }
    if writer.has_mocks && !trace.steps.iter().any(|step| step.options.contains_key("offline")) {
        lines.push("// A route does not see what a service worker answers.\ntest.use({ serviceWorkers: \"block\" });\n".into());
    }
    let title = trace.purpose.as_ref().or(trace.pages.iter().find_map(|page| page.title.as_ref()));
    let title = quote(&one_line(&shorten(title.map_or("recorded flow", String::as_str), 100)));
    lines.push(format!("test({title}, async ({{ page, context }}) => {{\n{body}\n}});"));
    lines.extend(helpers_for(&body).into_iter().map(|helper| format!("\n{helper}")));
    lines.join("\n") + "\n"
}

/// The functions that `code` calls, and those that they call.
fn helpers_for(code: &str) -> Vec<String> {
    let source = HELPERS.replace("\r\n", "\n");
    let named = |block: &str| {
        let name = block.split_once("export ")?.1.split_once("function ")?.1.split_once('(')?.0;
        Some((format!("{name}("), block.trim_end().replacen("export ", "", 1)))
    };
    let (mut unused, mut used) =
        (Vec::from_iter(source.split("\n\n").filter_map(named)), Vec::<String>::new());
    let is_called =
        |call: &str, used: &[String]| code.contains(call) || used.iter().any(|it| it.contains(call));
    while let Some(at) = unused.iter().position(|(call, _)| is_called(call, &used)) {
        used.push(unused.remove(at).1);
    }
    used
}
