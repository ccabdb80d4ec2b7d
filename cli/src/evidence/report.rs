//! The bundle as one page for a person. It runs no script, loads nothing and links to nothing outside itself.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use lendtab_protocol::commands::{
    Conclusion, Entry, Exchange, ExchangeKind, Finding, Message, PageTimings, Verdict,
};
use lendtab_protocol::contract::Contract;
use lendtab_protocol::text::shorten;
use lendtab_protocol::trace::{Op, Step, Trace};
use lendtab_protocol::wire::PRODUCT_VERSION;
use lendtab_protocol::{Error, Result};
use sha2::{Digest, Sha256};

use super::bundle::sha256;
use super::capture::Capture;
use super::folder::File;
use super::markup::{Filling, Html, html};
use super::verdict::{self, counted};
use crate::execute::typed;
use crate::traces::MASK;

const STYLE: &str = include_str!("report.css");
const SNAPSHOT_CHARS: usize = 40_000;
/// A longer list shows only what matters most until it is unfolded.
const SHORT_LIST: usize = 12;
const LATEST_STEPS: usize = 30;

pub fn render(capture: &Capture, files: &[File]) -> String {
    // The browser hashes the style after it has normalised the line endings.
    let style = STYLE.replace("\r\n", "\n");
    let hash = STANDARD.encode(Sha256::digest(&style));
    let sections = [
        section("assertions", "Assertions", shown(&capture.trace, assertions)),
        section("page", "The page", page(capture)),
        section("steps", "What was done", shown(&capture.trace, steps)),
        section("console", "Console", shown(&capture.console, |entries| console(entries))),
        section("network", "Network", shown(&capture.network, |entries| network(entries))),
        section("timings", "Page timings", shown(&capture.timings, timings)),
        section("files", "Files", listing(files, &capture.notes)),
    ];
    html!(
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'sha256-{}'; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{}: evidence of session {}</title>
<style>{}</style>
<header class="masthead"><span><b>Lendtab</b> evidence</span><span>Session {} · {}</span></header>
<main>
{}
<nav aria-label="Summary">{}</nav>
{}</main>
<footer>Recorded by Lendtab {}. Secrets are masked in text, but not in the picture.</footer>
</html>
"#,
        hash,
        look(capture.verdict().conclusion).0,
        capture.session,
        Html::trusted(style),
        capture.session,
        capture.at.strftime("%-d %B %Y, %H:%M:%S UTC"),
        headline(capture),
        tiles(capture),
        Html::from_iter(sections),
        PRODUCT_VERSION,
    )
    .markup()
}

/// Its word, tone and sign.
fn look(conclusion: Conclusion) -> (&'static str, &'static str, &'static str) {
    match conclusion {
        Conclusion::Passed => ("Passed", "good", "✓"),
        Conclusion::Mixed => ("Partly passed", "warn", "!"),
        Conclusion::Failed => ("Failed", "bad", "✕"),
        Conclusion::Unchecked => ("Not checked", "plain", "?"),
    }
}

fn headline(capture: &Capture) -> Html {
    let verdict = capture.verdict();
    let (word, tone, sign) = look(verdict.conclusion);
    let cause =
        capture.failure.as_ref().map_or_else(|| html!(r#"<p class="cause">{}</p>"#, verdict.reason), cause);
    let place = capture
        .tab
        .iter()
        .map(|tab| html!("<b>{}</b><small>{}</small>", shorten(&tab.title, 160), shorten(&tab.url, 300)));
    html!(
        r#"<section class="verdict {}"><span class="mark" aria-hidden="true">{}</span><div><h1>{}</h1>{}{}</div></section>"#,
        tone,
        sign,
        word,
        cause,
        Html::from_iter(place),
    )
}

/// The failure's own words, with the first of an assertion's findings set out.
fn cause(error: &Error) -> Html {
    let checks: Vec<Finding> = error.data.get("checks").and_then(|it| typed(it).ok()).unwrap_or_default();
    let lines: Vec<_> = error.message.lines().take(if checks.is_empty() { 8 } else { 1 }).collect();
    let findings = checks
        .iter()
        .filter(|it| it.verdict != Verdict::Passed)
        .take(3)
        .map(|it| html!("<dl><dt>Expected<dd>{}<dt>Actual<dd>{}</dl>", it.expected, it.actual));
    html!(
        r#"<p class="cause">{}</p>{}"#,
        sentence(&shorten(&lines.join("\n"), 800)),
        Html::from_iter(findings)
    )
}

fn tiles(capture: &Capture) -> Html {
    let tile = |id, label, figure: Option<(String, &str)>| {
        let (figure, tone) = figure.unwrap_or(("Missing".into(), "warn"));
        html!(r##"<a href="#{}" class="{}"><b class="figure">{}</b>{}</a>"##, id, tone, figure, label)
    };
    let troubles = |count: usize| (count.to_string(), if count > 0 { "bad" } else { "" });
    let trace = capture.trace.as_ref().ok();
    let held = trace.map(verdict::assertions).map(|all| match all.len() {
        0 => "None".into(),
        total => format!("{} of {total}", all.iter().filter(|step| verdict::passed(step)).count()),
    });
    let errors =
        capture.console.as_ref().ok().map(|all| all.iter().filter(|it| is_error(&it.record)).count());
    let failures =
        capture.network.as_ref().ok().map(|all| all.iter().filter(|it| has_failed(&it.record)).count());
    let load = capture.timings.as_ref().ok().map(|it| it.load_ms.map_or("Loading".into(), duration));
    Html::from_iter([
        tile("assertions", "Assertions held", held.map(|figure| (figure, ""))),
        tile("steps", "Steps", trace.map(|trace| (trace.steps.len().to_string(), ""))),
        tile("console", "Console errors", errors.map(troubles)),
        tile("network", "Failed requests", failures.map(troubles)),
        tile("timings", "Page load", load.map(|figure| (figure, ""))),
    ])
}

fn section(id: &str, title: &str, body: Html) -> Html {
    html!("<section id=\"{}\"><h2>{}</h2>\n{}</section>\n", id, title, body)
}

fn shown<T>(part: &Result<T>, show: impl FnOnce(&T) -> Html) -> Html {
    part.as_ref().map_or_else(|error| missing("Missing", error), show)
}

fn missing(heading: &str, error: &Error) -> Html {
    html!(r#"<p class="missing"><b>{}.</b> {}.</p>"#, heading, sentence(&shorten(&error.message, 400)))
}

fn assertions(trace: &Trace) -> Html {
    let all = verdict::assertions(trace);
    if all.is_empty() {
        return remark("Nothing was asserted.");
    }
    let rows = all.into_iter().flat_map(|step| {
        // One that was cut short has no findings.
        let unjudged = step.checks.is_empty().then(|| (claim(step), "Not recorded".to_owned(), verdict::passed(step)));
        let finding = |it: &Finding| (it.expected.clone(), it.actual.clone(), it.verdict == Verdict::Passed);
        step.checks.iter().map(finding).chain(unjudged).enumerate().map(|(index, (expected, actual, held))| {
            let (word, tone, sign) = look(if held { Conclusion::Passed } else { Conclusion::Failed });
            html!(
                r#"<tr class="{}"><td class="number">{}<td class="narrow"><span class="mark" role="img" aria-label="{}">{}</span><td class="half">{}<td class="half {}">{}"#,
                tone,
                if index == 0 { step.id.to_string() } else { String::new() },
                word,
                sign,
                expected,
                if held { "" } else { "toned" },
                actual,
            )
        })
    });
    html!("<table><thead><tr><th>Step<td><th>Expected<th>Actual<tbody>{}</table>", Html::from_iter(rows))
}

fn page(capture: &Capture) -> Html {
    let picture = capture.screenshot.as_ref().map_or_else(
        |error| missing("The screenshot is missing", error),
        |png| {
            html!(
                r#"<figure><img alt="The page when this was saved" src="data:image/png;base64,{}"></figure>"#,
                STANDARD.encode(png)
            )
        },
    );
    let text = capture.snapshot.as_ref().map_or_else(
        |error| missing("The snapshot is missing", error),
        |text| {
            folded("The page as the agent reads it", html!("<pre>{}</pre>", shorten(text, SNAPSHOT_CHARS)))
        },
    );
    Html::from_iter([picture, text])
}

fn steps(trace: &Trace) -> Html {
    let rows = |steps: &[Step]| table(steps.iter().map(|step| step_row(trace, step)));
    let (earlier, latest) = trace.steps.split_at(trace.steps.len().saturating_sub(LATEST_STEPS));
    let gap = trace
        .incomplete
        .iter()
        .map(|why| html!(r#"<p class="missing"><b>Incomplete.</b> {}</p>"#, sentence(why)));
    let earlier =
        (!earlier.is_empty()).then(|| folded(&counted(earlier.len(), "earlier step"), rows(earlier)));
    gap.chain(earlier)
        .chain([if latest.is_empty() { remark("Nothing was done.") } else { rows(latest) }])
        .collect()
}

fn step_row(trace: &Trace, step: &Step) -> Html {
    let chosen = step.selection.iter().map(|it| it.label.as_deref().unwrap_or(&it.value));
    let keys = step.key.iter().map(|key| [&step.modifiers[..], std::slice::from_ref(key)].concat().join("+"));
    let value = step.value.iter().map(|value| if step.redacted { MASK } else { value.as_str() });
    let entered: Vec<_> = value.chain(chosen).map(String::from).chain(keys).collect();
    let targets =
        step.target.iter().map(ToString::to_string).chain(step.onto.iter().map(|it| format!("onto {it}")));
    let subject: Vec<_> =
        step.to.iter().cloned().chain(targets).chain(step.contract.is_some().then(|| claim(step))).collect();
    let arrival = step
        .effect
        .as_ref()
        .and_then(|it| trace.page(&it.navigated_to))
        .filter(|page| Some(&page.url) != step.to.as_ref());
    let asides = [
        step.note.as_ref().map(|note| format!("“{note}”")),
        arrival.map(|page| format!("Led to {}", page.url)),
        step.imported.then(|| "Imported from another session".into()),
    ];
    let (tone, ending) = match &step.failed {
        _ if step.op == Op::Assert && verdict::passed(step) => ("good", "held".into()),
        _ if step.op == Op::Assert => ("bad", "failed".into()),
        Some(failure) => ("bad", failure.reason.replace('_', " ")),
        None => ("plain", String::new()),
    };
    html!(
        r#"<tr class="{}"><td class="number">{}<td class="narrow"><b>{}</b><td>{} {}{}<td class="narrow toned">{}<td class="number">{}"#,
        tone,
        step.id,
        sentence(&step.op.to_string().replace('_', " ")),
        shorten(&subject.join(" "), 400),
        Html::from_iter(
            entered.iter().map(|it| html!(r#"<code class="entered">{}</code> "#, shorten(it, 300)))
        ),
        Html::from_iter(asides.iter().flatten().map(|it| html!("<small>{}</small>", shorten(it, 300)))),
        ending,
        step.at_ms.map(|ms| format!("{}:{:02}", ms / 60_000, ms / 1000 % 60)).unwrap_or_default(),
    )
}

/// A step's contract in plain words.
fn claim(step: &Step) -> String {
    if !step.subjects.is_empty() && !step.checks.is_empty() {
        return step.checks.iter().map(|it| it.expected.as_str()).collect::<Vec<_>>().join("; ");
    }
    let words =
        |json| Contract::from_json(json).map_or_else(|_| json.to_string(), |contract| contract.to_string());
    step.contract.as_ref().map(words).unwrap_or_default()
}

fn console(entries: &[Entry<Message>]) -> Html {
    let row = |it: &Message| {
        let tone = if is_error(it) {
            "bad"
        } else if it.level.starts_with("warn") {
            "warn"
        } else {
            "plain"
        };
        let line = it.line.map(|line| format!(":{line}")).unwrap_or_default();
        html!(
            r#"<tr class="{}"><td class="narrow toned">{}<td><code>{}</code><small>{}{}</small>"#,
            tone,
            shorten(&it.level, 12),
            shorten(&it.text, 1000),
            shorten(&it.url, 200),
            line,
        )
    };
    log(entries, "message", is_error, row)
}

fn network(entries: &[Entry<Exchange>]) -> Html {
    let row = |it: &Exchange| {
        html!(
            r#"<tr class="{}"><td class="narrow toned">{}<td class="narrow"><code>{}</code><td><code>{}</code><small>{}</small><td class="number">{}"#,
            if has_failed(it) { "bad" } else { "plain" },
            it.status.map_or("failed".into(), |status| status.to_string()),
            shorten(&it.method, 12),
            shorten(&it.url, 300),
            it.error_text,
            it.resource_type.replace('_', " "),
        )
    };
    log(entries, "request", has_failed, row)
}

fn log<T>(entries: &[Entry<T>], noun: &str, matters: fn(&T) -> bool, row: impl Fn(&T) -> Html) -> Html {
    let all = || entries.iter().map(|entry| &entry.record);
    if entries.is_empty() {
        return remark(&format!("No {noun}s."));
    } else if entries.len() <= SHORT_LIST {
        return table(all().map(row));
    }
    let troubles: Vec<_> = all().filter(|it| matters(it)).collect();
    let latest = troubles[troubles.len().saturating_sub(SHORT_LIST)..].iter().map(|it| row(it));
    Html::from_iter([
        table(latest),
        folded(&format!("All {}", counted(entries.len(), noun)), table(all().map(&row))),
    ])
}

fn timings(timings: &PageTimings) -> Html {
    let longest = timings.marks().into_iter().filter_map(|(_, ms)| ms).max().unwrap_or(0).max(1);
    let mark = |(name, ms): (&str, Option<u64>)| {
        html!(
            r#"<tr><td class="narrow">{}<td><svg class="bar" aria-hidden="true"><rect width="{}%" height="8" rx="4"/></svg><td class="number">{}"#,
            sentence(name),
            ms.unwrap_or(0).saturating_mul(100) / longest,
            ms.map_or("not reached".into(), duration),
        )
    };
    let mut marks = timings.marks();
    marks.sort_by_key(|(_, ms)| ms.unwrap_or(u64::MAX));
    let slow = timings.slowest.iter().map(|it| {
        html!(
            r#"<tr><td><code>{}</code><td class="number">{}"#,
            shorten(&it.url, 300),
            duration(it.duration_ms)
        )
    });
    let slowest = (!timings.slowest.is_empty()).then(|| {
        folded(
            &format!("The slowest of {}", counted(timings.resource_count as usize, "resource")),
            table(slow),
        )
    });
    [table(marks.into_iter().map(mark))].into_iter().chain(slowest).collect()
}

fn listing(files: &[File], notes: &[String]) -> Html {
    let row = |(name, content): &File| {
        let size = format!("{:.1} kB", content.len() as f64 / 1000.0);
        html!(
            r#"<tr><td class="narrow">{}<td><code class="muted">{}</code><td class="number">{}"#,
            name,
            sha256(content),
            size
        )
    };
    let hashes = remark("The hashes are SHA-256. manifest.json has them too, with this report's.");
    [table(files.iter().map(row)), hashes]
        .into_iter()
        .chain(notes.iter().map(|note| remark(&sentence(note))))
        .collect()
}

fn is_error(message: &Message) -> bool {
    message.level == "error"
}

fn has_failed(exchange: &Exchange) -> bool {
    // The browser asks for an icon by itself.
    let is_refused =
        exchange.status.is_some_and(|status| status >= 400) && !exchange.url.ends_with("/favicon.ico");
    exchange.kind == ExchangeKind::Failure || is_refused
}

fn table(rows: impl Iterator<Item = Html>) -> Html {
    html!("<table>{}</table>", Html::from_iter(rows))
}

fn folded(summary: &str, body: Html) -> Html {
    html!("<details><summary>{}</summary>{}</details>", summary, body)
}

fn remark(text: &str) -> Html {
    html!(r#"<p class="muted">{}</p>"#, text)
}

fn sentence(text: &str) -> String {
    let mut chars = text.chars();
    chars.next().into_iter().flat_map(char::to_uppercase).chain(chars).collect()
}

fn duration(ms: u64) -> String {
    if ms < 1000 { format!("{ms} ms") } else { format!("{:.1} s", ms as f64 / 1000.0) }
}
