//! The report's sections on the page's console, requests and timings.

use lendtab_protocol::commands::{
    LogEntry, LoggedMessage, LoggedRequest, NetworkRequestKind, PageSpeed, PendingRequest, RequestFacts,
};
use lendtab_protocol::text::shorten;
use maud::{Markup, html};

use super::widgets::{duration, folded, remark, sentence, table};
use crate::commands::evidence::assessment::counted;

/// A longer list shows only what matters most until it is unfolded.
const SHORT_LIST: usize = 12;

pub fn console(entries: &[LogEntry<LoggedMessage>]) -> Markup {
    let row = |logged: &LoggedMessage| {
        let it = &logged.message;
        let tone = if is_error(logged) {
            "bad"
        } else if it.level.starts_with("warn") {
            "warn"
        } else {
            "plain"
        };
        html! {
            tr.(tone) {
                td.narrow.toned { (shorten(&it.level, 12)) }
                td {
                    code { (shorten(&it.text, 1000)) }
                    small { (shorten(&it.url, 200)) @if let Some(line) = it.line { ":" (line) } }
                }
            }
        }
    };
    log(entries, "message", is_error, row)
}

pub fn network(entries: &[LogEntry<LoggedRequest>], pending: &[PendingRequest]) -> Markup {
    let kind = |resource_type: &str, facts: &RequestFacts| {
        html! { td.number { (resource_type.replace('_', " ")) @if let Some(by) = facts.answered_by { " [" (by) "]" } } }
    };
    let waiting = pending.iter().map(|it| {
        html! {
            tr.warn {
                td.narrow.toned { "pending" }
                td.narrow { code { (shorten(&it.method, 12)) } }
                td { code { (shorten(&it.url, 300)) } }
                (kind(&it.resource_type, &it.facts))
            }
        }
    });
    let row = |logged: &LoggedRequest| {
        let LoggedRequest { request: it, facts } = logged;
        html! {
            tr.(if has_failed(logged) { "bad" } else { "plain" }) {
                td.narrow.toned { (it.status.map_or("failed".into(), |status| status.to_string())) }
                td.narrow { code { (shorten(&it.method, 12)) } }
                td { code { (shorten(&it.url, 300)) } small { (format!("{} {}", it.error_text, facts.cause).trim()) } }
                (kind(&it.resource_type, facts))
            }
        }
    };
    html! {
        (log(entries, "request", has_failed, row))
        @if !pending.is_empty() { (table(waiting)) }
    }
}

fn log<T>(
    entries: &[LogEntry<T>],
    noun: &str,
    matters: fn(&T) -> bool,
    row: impl Fn(&T) -> Markup,
) -> Markup {
    let all = || entries.iter().map(|entry| &entry.record);
    if entries.is_empty() {
        return remark(&format!("No {noun}s."));
    } else if entries.len() <= SHORT_LIST {
        return table(all().map(row));
    }
    let troubles: Vec<_> = all().filter(|it| matters(it)).collect();
    let latest = troubles[troubles.len().saturating_sub(SHORT_LIST)..].iter().map(|it| row(it));
    html! {
        (table(latest))
        (folded(&format!("All {}", counted(entries.len(), noun)), table(all().map(&row))))
    }
}

/// In the order of `Vitals::rows`.
const VITALS: [&str; 4] = ["Loading (LCP)", "Layout shift (CLS)", "Response (INP)", "Blocking (TBT)"];

pub fn timings(PageSpeed { timings, vitals }: &PageSpeed) -> Markup {
    let mut marks = timings.marks();
    marks.sort_by_key(|(_, ms)| ms.unwrap_or(u64::MAX));
    let longest = marks.iter().filter_map(|(_, ms)| *ms).max().unwrap_or(0).max(1);
    let slowest = timings.slowest.iter().map(|it| {
        html! { tr { td { code { (shorten(&it.url, 300)) } } td.number { (duration(it.duration_ms)) } } }
    });
    html! {
        table {
            @for (name, ms) in marks {
                @let percent = ms.unwrap_or(0).saturating_mul(100) / longest;
                tr {
                    td.narrow { (sentence(name)) }
                    td { svg.bar aria-hidden="true" { rect width={ (percent) "%" } height="8" rx="4" {} } }
                    td.number { (ms.map_or("not reached".into(), duration)) }
                }
            }
            @for (name, (_, text)) in VITALS.into_iter().zip(vitals.rows()) {
                tr { td.narrow { (name) } td colspan="2" { (sentence(&text)) } }
            }
        }
        @if !timings.slowest.is_empty() {
            @let resources = counted(timings.resource_count as usize, "resource");
            (folded(&format!("The slowest of {resources}"), table(slowest)))
        }
    }
}

pub fn is_error(logged: &LoggedMessage) -> bool {
    logged.message.level == "error"
}

pub fn has_failed(LoggedRequest { request: exchange, facts }: &LoggedRequest) -> bool {
    // The browser asks for an icon by itself.
    let is_refused =
        exchange.status.is_some_and(|status| status >= 400) && !exchange.url.ends_with("/favicon.ico");
    exchange.kind == NetworkRequestKind::Failure || is_refused || !facts.cause.is_empty()
}
