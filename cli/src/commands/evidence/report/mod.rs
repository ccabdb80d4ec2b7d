//! The bundle as one page for a person. It runs no script, loads nothing and links to nothing outside itself.

mod logs;
mod steps;
mod widgets;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use lendtab_protocol::commands::{CheckResult, CheckStatus};
use lendtab_protocol::text::{printable, shorten};
use lendtab_protocol::trace::Trace;
use lendtab_protocol::wire::PRODUCT_VERSION;
use lendtab_protocol::{Error, Result};
use maud::{DOCTYPE, Markup, PreEscaped, html};
use sha2::{Digest, Sha256};

use self::widgets::{Badge, duration, folded, remark, sentence};
use super::assessment;
use super::capture::Capture;
use crate::client::typed;
use crate::fs::folder::NamedFile;

const STYLE: &str = include_str!("style.css");
const SNAPSHOT_CHARS: usize = 40_000;

pub fn render(capture: &Capture, files: &[NamedFile]) -> String {
    // The browser hashes the style after it has normalised the line endings.
    let style = STYLE.replace("\r\n", "\n");
    let csp = format!(
        "default-src 'none'; img-src data:; style-src 'sha256-{}'; base-uri 'none'; form-action 'none'",
        STANDARD.encode(Sha256::digest(&style))
    );
    let sections = [
        ("assertions", "Assertions", of_trace(capture, steps::assertions)),
        ("page", "The page", page(capture)),
        ("steps", "What was done", of_trace(capture, steps::steps)),
        ("console", "Console", shown(&capture.console, |entries| logs::console(entries))),
        ("network", "Network", shown(&capture.network, |entries| logs::network(entries, &capture.pending))),
        ("timings", "Page timings", shown(&capture.timings, logs::timings)),
        ("files", "Files", listing(files, capture)),
    ];
    let document = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(csp);
                meta name="viewport" content="width=device-width, initial-scale=1";
                link rel="icon" href="data:,";
                title { (Badge::of(capture.assessment().conclusion).word) ": evidence of session " (capture.session) }
                style { (PreEscaped(style)) }
            }
            body {
                header.masthead {
                    span { b { "Lendtab" } " evidence" }
                    span { "Session " (capture.session) " · " (capture.at.strftime("%-d %B %Y, %H:%M:%S UTC")) }
                }
                main {
                    (headline(capture))
                    nav aria-label="Summary" { (tiles(capture)) }
                    @for (id, title, body) in sections {
                        section id=(id) { h2 { (title) } (body) }
                    }
                }
                footer {
                    "Recorded by Lendtab " (PRODUCT_VERSION) ". Secrets are masked in text, but not in the picture."
                }
            }
        }
    };
    // Escaping leaves in the characters that reorder the text around them.
    printable(&document.into_string()) + "\n"
}

fn headline(capture: &Capture) -> Markup {
    let assessment = capture.assessment();
    let Badge { word, tone, sign } = Badge::of(assessment.conclusion);
    html! {
        section.verdict.(tone) {
            span.mark aria-hidden="true" { (sign) }
            div {
                h1 { (word) }
                @match &capture.failure {
                    Some(error) => (cause(error)),
                    None => p.cause { (assessment.reason) },
                }
                @if let Some(tab) = &capture.tab {
                    b { (shorten(&tab.title, 160)) }
                    small { (shorten(&tab.url, 300)) }
                }
            }
        }
    }
}

/// The failure's own words, with the first of an assertion's findings set out.
fn cause(error: &Error) -> Markup {
    let checks: Vec<CheckResult> = error.data.get("checks").and_then(|it| typed(it).ok()).unwrap_or_default();
    let lines: Vec<_> = error.message.lines().take(if checks.is_empty() { 8 } else { 1 }).collect();
    html! {
        p.cause { (sentence(&shorten(&lines.join("\n"), 800))) }
        @for finding in checks.iter().filter(|it| it.verdict != CheckStatus::Passed).take(3) {
            dl { dt { "Expected" } dd { (finding.expected) } dt { "Actual" } dd { (finding.actual) } }
        }
    }
}

fn tiles(capture: &Capture) -> Markup {
    let troubles = |count: usize| (count.to_string(), if count > 0 { "bad" } else { "" });
    // A count of what is left would pass for the whole.
    let trace = capture.trace.as_ref().ok().filter(|trace| trace.incomplete.is_none());
    let held = trace.map(assessment::assertions).map(|all| match all.len() {
        0 => "None".into(),
        total => format!("{} of {total}", all.iter().filter(|step| assessment::passed(step)).count()),
    });
    let errors =
        capture.console.as_ref().ok().map(|all| all.iter().filter(|it| logs::is_error(&it.record)).count());
    let failures =
        capture.network.as_ref().ok().map(|all| all.iter().filter(|it| logs::has_failed(&it.record)).count());
    let load = capture.timings.as_ref().ok().map(|it| it.timings.load_ms.map_or("Loading".into(), duration));
    let tiles = [
        ("assertions", "Assertions held", held.map(|figure| (figure, ""))),
        ("steps", "Steps", trace.map(|trace| (trace.steps.len().to_string(), ""))),
        ("console", "Console errors", errors.map(troubles)),
        ("network", "Failed requests", failures.map(troubles)),
        ("timings", "Page load", load.map(|figure| (figure, ""))),
    ];
    html! {
        @for (id, label, figure) in tiles {
            @let (figure, tone) = figure.unwrap_or(("Missing".into(), "warn"));
            a href={ "#" (id) } class=(tone) { b.figure { (figure) } (label) }
        }
    }
}

fn of_trace(capture: &Capture, show: fn(&Trace) -> Markup) -> Markup {
    html! {
        @if let Some(gap) = capture.gap() { (missing("Incomplete", &gap)) }
        (shown(&capture.trace, show))
    }
}

fn shown<T>(part: &Result<T>, show: impl FnOnce(&T) -> Markup) -> Markup {
    part.as_ref().map_or_else(|error| missing("Missing", error), show)
}

fn missing(heading: &str, error: &Error) -> Markup {
    html! { p.missing { b { (heading) "." } " " (sentence(&shorten(&error.message, 400))) "." } }
}

fn page(capture: &Capture) -> Markup {
    html! {
        @match &capture.screenshot {
            Ok(png) => figure {
                img alt="The page when this was saved" src={ "data:image/png;base64," (STANDARD.encode(png)) };
                @if let Some(note) = &capture.redrawn { figcaption { (sentence(note)) "." } }
            },
            Err(error) => (missing("The screenshot is missing", error)),
        }
        @match &capture.snapshot {
            Ok(text) => (folded("The page as the agent reads it", html! { pre { (shorten(text, SNAPSHOT_CHARS)) } })),
            Err(error) => (missing("The snapshot is missing", error)),
        }
    }
}

fn listing(files: &[NamedFile], capture: &Capture) -> Markup {
    // That one is the picture's caption.
    let notes = capture.notes.iter().filter(|note| capture.redrawn.as_ref() != Some(note));
    html! {
        table {
            @for (name, content) in files {
                tr {
                    td.narrow { (name) }
                    td { code.muted { (hex::encode(Sha256::digest(content))) } }
                    td.number { (format!("{:.1} kB", content.len() as f64 / 1000.0)) }
                }
            }
        }
        (remark("The hashes are SHA-256. manifest.json has them too, with this report's."))
        @for note in notes { (remark(&sentence(note))) }
    }
}

#[cfg(test)]
mod tests {
    use lendtab_protocol::Reason;

    use super::*;

    #[test]
    fn text_is_escaped_once_however_deep_it_goes() {
        let error = Error::new(Reason::BrowserError, "<script>&\"\u{202e}");
        let capture = Capture {
            at: Default::default(),
            session: "abcd".into(),
            tab: None,
            failure: None,
            trace: Err(error.clone()),
            snapshot: Ok(error.message.clone()),
            screenshot: Err(error.clone()),
            redrawn: None,
            timings: Err(error.clone()),
            console: Err(error.clone()),
            network: Err(error),
            pending: Vec::new(),
            notes: Vec::new(),
        };
        let report = render(&capture, &[]);
        assert!(report.contains("<pre>&lt;script&gt;&amp;&quot;\u{fffd}</pre>"), "{report}");
        assert!(!report.contains("<script") && !report.contains('\u{202e}'));
    }
}
