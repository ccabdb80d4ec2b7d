//! The report's sections on the session's assertions and steps.

use lendtab_protocol::commands::{CheckResult, CheckStatus, Conclusion};
use lendtab_protocol::condition::Condition;
use lendtab_protocol::text::shorten;
use lendtab_protocol::trace::{Op, Trace, TraceStep};
use maud::{Markup, html};

use super::widgets::{Badge, folded, remark, sentence, table};
use crate::commands::evidence::assessment::{self, counted};
use crate::commands::traces::MASK;

const LATEST_STEPS: usize = 30;

pub fn assertions(trace: &Trace) -> Markup {
    let all = assessment::assertions(trace);
    if all.is_empty() {
        return remark("Nothing was asserted.");
    }
    html! {
        table {
            thead { tr { th { "Step" } td {} th { "Expected" } th { "Actual" } } }
            tbody { @for step in all { (finding_rows(step)) } }
        }
    }
}

fn finding_rows(step: &TraceStep) -> Markup {
    // One that was cut short has no findings.
    let unjudged = step
        .checks
        .is_empty()
        .then(|| (condition_words(step), "Not recorded".to_owned(), assessment::passed(step)));
    let finding =
        |it: &CheckResult| (it.expected.clone(), it.actual.clone(), it.verdict == CheckStatus::Passed);
    html! {
        @for (index, (expected, actual, held)) in step.checks.iter().map(finding).chain(unjudged).enumerate() {
            @let badge = Badge::of(if held { Conclusion::Passed } else { Conclusion::Failed });
            tr.(badge.tone) {
                td.number { @if index == 0 { (step.id) } }
                td.narrow { span.mark role="img" aria-label=(badge.word) { (badge.sign) } }
                td.half { (expected) }
                td.half.toned[!held] { (actual) @if step.rests_on_mocks() { small { "With mocks" } } }
            }
        }
    }
}

pub fn steps(trace: &Trace) -> Markup {
    let rows = |steps: &[TraceStep]| table(steps.iter().map(|step| step_row(trace, step)));
    let (earlier, latest) = trace.steps.split_at(trace.steps.len().saturating_sub(LATEST_STEPS));
    html! {
        @if let Some(why) = &trace.incomplete {
            p.missing { b { "Incomplete." } " " (sentence(why)) }
        }
        @if !earlier.is_empty() { (folded(&counted(earlier.len(), "earlier step"), rows(earlier))) }
        @if latest.is_empty() { (remark("Nothing was done.")) } @else { (rows(latest)) }
    }
}

fn step_row(trace: &Trace, step: &TraceStep) -> Markup {
    let chosen = step.selection.iter().map(|it| it.label.as_deref().unwrap_or(&it.value));
    let keys = step.key.iter().map(|key| [&step.modifiers[..], std::slice::from_ref(key)].concat().join("+"));
    let value = step.value.iter().map(|value| if step.redacted { MASK } else { value.as_str() });
    let entered: Vec<_> = value.chain(chosen).map(String::from).chain(keys).collect();
    let targets =
        step.target.iter().map(ToString::to_string).chain(step.onto.iter().map(|it| format!("onto {it}")));
    let subject: Vec<_> = step
        .to
        .iter()
        .cloned()
        .chain(step.subject_name().map(String::from))
        .chain(targets)
        .chain(step.contract.is_some().then(|| condition_words(step)))
        .collect();
    let led_to = step
        .effect
        .as_ref()
        .and_then(|it| trace.page(&it.navigated_to))
        .filter(|page| Some(&page.url) != step.to.as_ref());
    let asides = [
        step.note.as_ref().map(|note| format!("“{note}”")),
        led_to.map(|page| format!("Led to {}", page.url)),
        step.rests_on_mocks().then(|| "With mocks".into()),
        step.imported.then(|| "Imported from another session".into()),
    ];
    let (tone, ending) = match &step.failed {
        _ if step.op == Op::Assert && assessment::passed(step) => ("good", "held".into()),
        _ if step.op == Op::Assert => ("bad", "failed".into()),
        Some(failure) => ("bad", failure.reason.replace('_', " ")),
        None => ("plain", String::new()),
    };
    html! {
        tr.(tone) {
            td.number { (step.id) }
            td.narrow { b { (sentence(&step.op.to_string().replace('_', " "))) } }
            td {
                (shorten(&subject.join(" "), 400)) " "
                @for value in &entered { code.entered { (shorten(value, 300)) } " " }
                @for aside in asides.iter().flatten() { small { (shorten(aside, 300)) } }
            }
            td.narrow.toned { (ending) }
            td.number { @if let Some(ms) = step.at_ms { (format!("{}:{:02}", ms / 60_000, ms / 1000 % 60)) } }
        }
    }
}

/// A step's condition in plain words.
fn condition_words(step: &TraceStep) -> String {
    if !step.subjects.is_empty() && !step.checks.is_empty() {
        return step.checks.iter().map(|it| it.expected.as_str()).collect::<Vec<_>>().join("; ");
    }
    let words = |json| {
        Condition::from_json(json).map_or_else(|_| json.to_string(), |condition| condition.to_string())
    };
    step.contract.as_ref().map(words).unwrap_or_default()
}
