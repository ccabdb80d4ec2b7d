//! What went wrong in the page because of an action.

use lendtab_protocol::commands::{ActionFacts, ConsoleMessage, MessageKind, NetworkRequestKind};
use lendtab_protocol::text::{quote, shorten};
use serde::Deserialize;

use crate::address::without_details;
use crate::tab::page_logs::{CLOCK_SLACK_MS, PageLogs, Record};

/// How many errors, and how many requests, a result lists.
const LISTED: usize = 3;
const MAX_CHARS: usize = 240;
const MAX_URL_CHARS: usize = 160;

/// What a frame's hooks can tell of who set off what. The page can forge all of it.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Attribution {
    /// The errors of the action's own work.
    pub errors: Vec<ConsoleMessage>,
    /// The addresses that the page would have asked for anyway.
    pub background: Vec<String>,
    /// They have yet to hand over a request that the browser may not have seen.
    pub has_unsent: bool,
}

#[derive(Debug, Default, PartialEq)]
pub struct Failures {
    /// Each with the place in the page's code.
    errors: Vec<(String, String)>,
    requests: Vec<String>,
}

/// The action that failures are looked for in.
#[derive(Debug, Clone, Copy)]
pub struct Span {
    pub started_ms: u64,
    pub led_to_page: bool,
    /// A frame that it worked in has another document now.
    pub replaced_frame: bool,
    /// It did nothing that shows, so even an error that the page caught and logged is worth telling.
    pub is_silent: bool,
}

impl Failures {
    pub fn find(logs: &PageLogs, told: &Attribution, span: Span) -> Self {
        // The hooks of a page that has gone cannot be asked.
        let logged = logs.console.after(0).map(|it| &it.message);
        let has_gone = span.led_to_page || span.replaced_frame;
        let logged = logged.filter(|it| has_gone && it.timestamp >= span.started_ms);
        let messages: Vec<_> = logged.chain(&told.errors).collect();
        let of_kind = |kind| messages.iter().filter(move |it| it.kind == kind && it.level == "error");
        let has_thrown = of_kind(MessageKind::Exception).next().is_some();
        let kind = if span.is_silent && !has_thrown { MessageKind::Console } else { MessageKind::Exception };
        let mut found = Self::default();
        for message in of_kind(kind) {
            found.add_error(message);
        }
        let mut asked = Vec::new();
        let is_in_span = |it: &&Record| {
            it.request.timestamp >= span.started_ms && it.started_ms + CLOCK_SLACK_MS >= span.started_ms
        };
        for record in logs.network.after(0).filter(is_in_span) {
            let (request, Some(problem)) = (&record.request, problem(record, span.led_to_page)) else {
                continue;
            };
            if !told.background.contains(&request.url) && !asked.contains(&(&request.method, &request.url)) {
                asked.push((&request.method, &request.url));
                found.requests.push(format!("{} {}: {problem}", request.method, address(&request.url)));
            }
        }
        found
    }

    /// What the page has thrown that no result has mentioned.
    pub fn untold(logs: &PageLogs) -> Self {
        let mut found = Self::default();
        let thrown = logs.untold().map(|it| &it.message).filter(|it| it.kind == MessageKind::Exception);
        thrown.for_each(|message| found.add_error(message));
        found
    }

    fn add_error(&mut self, message: &ConsoleMessage) {
        let lead = if message.kind == MessageKind::Console { "console.error: " } else { "" };
        let text = format!("{lead}{}", message.text.split("\n    at ").next().unwrap_or_default());
        if self.errors.iter().all(|(other, _)| *other != text) {
            self.errors.push((text, place(message)));
        }
    }

    /// The first error, for a result that is no action's.
    pub fn as_note(&self, mask: impl Fn(&str) -> String) -> Option<String> {
        let mut facts = ActionFacts::default();
        self.tell(&mut facts, mask);
        let more = if self.errors.len() > 1 { "; `bsk console --level error` has more" } else { "" };
        Some(format!("the page has thrown {}{more}", quote(facts.page_errors.first()?)))
    }

    pub fn has_errors(&self) -> bool {
        !self.errors.is_empty()
    }

    pub fn is_empty(&self) -> bool {
        self.errors.is_empty() && self.requests.is_empty()
    }

    /// `mask` comes before any cut, as half a secret may not look like one.
    pub fn tell(&self, facts: &mut ActionFacts, mask: impl Fn(&str) -> String) {
        let error = |(text, place): &(String, String)| shorten(&mask(text), MAX_CHARS) + &mask(place);
        let request = |text: &String| match mask(text).split_once(": ") {
            Some((asked, problem)) => {
                format!("{}: {}", shorten(asked, MAX_URL_CHARS), shorten(problem, MAX_CHARS))
            }
            None => shorten(&mask(text), MAX_URL_CHARS),
        };
        facts.page_errors = self.errors.iter().take(LISTED).map(error).collect();
        facts.failed_requests = self.requests.iter().take(LISTED).map(request).collect();
        let more = self.errors.len().saturating_sub(LISTED) + self.requests.len().saturating_sub(LISTED);
        facts.more_failures = (more > 0).then_some(more);
    }
}

fn address(url: &str) -> String {
    without_details(url) + if url.contains('?') { "?…" } else { "" }
}

/// Such as ` (app.js:12)`.
fn place(message: &ConsoleMessage) -> String {
    let url = without_details(&message.url);
    let file = url.rsplit('/').next().filter(|file| (1..=80).contains(&file.len()));
    file.zip(message.line).map(|(file, line)| format!(" ({file}:{line})")).unwrap_or_default()
}

fn problem(record: &Record, led_to_page: bool) -> Option<String> {
    let request = &record.request;
    let matters = match request.resource_type.as_str() {
        // A socket that reconnects by itself cannot be told from one that the action opened.
        "ping" | "csp_report" | "websocket" => false,
        // The page's own status has a line of its own.
        "main_frame" => !led_to_page || request.kind == NetworkRequestKind::Failure,
        // A new page's missing pictures say nothing of the action.
        "image" | "font" | "media" | "other" => !led_to_page && !request.url.ends_with("/favicon.ico"),
        _ => true,
    };
    record.problem().filter(|_| matters)
}

#[cfg(test)]
mod tests {
    use super::*;

    const SPAN: Span = Span { started_ms: 10, led_to_page: false, replaced_frame: false, is_silent: false };

    fn told(logs: &PageLogs, attribution: &Attribution, span: Span) -> Vec<String> {
        let mut facts = ActionFacts::default();
        Failures::find(logs, attribution, span).tell(&mut facts, |text| text.replace("hunter2", "•••"));
        facts.failure_lines()
    }

    #[test]
    fn only_the_actions_own_failed_requests_count() {
        let mut logs = PageLogs::default();
        for (path, status, timestamp) in [
            ("old", 500, 9),
            ("fine", 200, 10),
            ("poll", 503, 11),
            ("save?t=1", 422, 12),
            ("save?t=1", 422, 13),
        ] {
            logs.answer("POST", &format!("http://a/{path}"), status, timestamp);
        }
        let attribution = Attribution { background: vec!["http://a/poll".into()], ..Default::default() };
        assert_eq!(told(&logs, &attribution, SPAN), ["request failed: POST http://a/save?…: status 422"]);
    }

    #[test]
    fn errors_are_masked_bounded_and_told_once() {
        let message = |kind, text| ConsoleMessage { kind, level: "error".into(), text, ..Default::default() };
        let thrown = |number| message(MessageKind::Exception, format!("{number} hunter2{}", "x".repeat(999)));
        let errors = [0, 0, 1, 2, 3, 4].map(thrown).into();
        let lines = told(&PageLogs::default(), &Attribution { errors, ..Default::default() }, SPAN);
        assert_eq!(lines.len(), 4);
        assert!(lines[1].starts_with("page error: \"1 •••x") && lines[1].len() < 300);
        assert!(lines[3].starts_with("2 more"));

        let errors = vec![message(MessageKind::Console, "caught".into())];
        let logged = Attribution { errors, ..Default::default() };
        assert!(told(&PageLogs::default(), &logged, SPAN).is_empty());
        assert_eq!(told(&PageLogs::default(), &logged, Span { is_silent: true, ..SPAN }).len(), 1);
    }
}
