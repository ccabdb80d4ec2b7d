//! Checks of what a tab has logged and requested.

use lendtab_protocol::commands::NetworkRequestKind;
use lendtab_protocol::condition::ResponsePattern;
use lendtab_protocol::text::{one_line, shorten};

use super::{Evidence, MAX_QUOTE_CHARS, Observation, quoted};
use crate::address::url_matches;
use crate::tab::page_logs::Record;

const BEFORE_THE_LOG: &str = "the page loaded before its log began; `bsk reload` starts one from the top";

impl Evidence<'_> {
    pub(super) fn console(&self) -> Observation {
        let start = self.since.or(self.logs.page_start).map(|start| start.console);
        let messages = self.logs.console.after(start.unwrap_or(0)).map(|it| &it.message);
        let mut errors = messages.filter(|it| it.level == "error");
        if let Some(first) = errors.next() {
            let (count, text) = (errors.count() + 1, quoted(&self.masker.text(&first.text)));
            let place =
                if first.url.is_empty() { String::new() } else { format!(" at {}", self.line(&first.url)) };
            return Observation::known(false, format!("{count} error(s), the first {text}{place}"));
        }
        match start {
            None => Observation::unknown(BEFORE_THE_LOG),
            Some(start) if !self.logs.console.is_whole_after(start) => {
                Observation::unknown("the page logged more than is kept")
            }
            Some(_) if !self.logs_collected => {
                Observation::unknown("part of the page did not hand over its log")
            }
            Some(_) => {
                let limit = self.logs.unheard().map(|limit| format!("; {limit}")).unwrap_or_default();
                Observation::known(true, format!("no error was logged{limit}"))
            }
        }
    }

    pub(super) fn response(&self, wanted: &ResponsePattern) -> Observation {
        let (page, action) = (self.logs.page_start, self.logs.action_start);
        // The request that matters is often the one that led to this page.
        let start = self.since.map(|since| since.network).or_else(|| {
            page.map(|page| action.map_or(page.network, |action| page.network.min(action.network)))
        });
        let is_meant = |it: &&Record| {
            wanted.method.as_ref().is_none_or(|method| *method == it.request.method)
                && url_matches(&self.masker.text(&it.request.url), &wanted.url)
        };
        let meant: Vec<_> = self.logs.network.after(start.unwrap_or(0)).filter(is_meant).collect();
        let status =
            |it: &Record| it.request.status.filter(|_| it.request.kind == NetworkRequestKind::Response);
        let found = match &wanted.status {
            Some(pattern) => meant.iter().rfind(|it| {
                status(it).is_some_and(|status| status.to_string().starts_with(pattern.trim_end_matches('x')))
            }),
            None => meant.last().filter(|it| status(it).is_some_and(|status| status < 400)),
        };
        let told = |it: &Record| {
            let outcome =
                status(it).map_or_else(|| it.request.error_text.clone(), |status| status.to_string());
            self.line(&format!("{outcome} {} {}", it.request.method, it.request.url)) + &it.mark()
        };
        match (found, meant.last(), start) {
            (Some(found), ..) => Observation::known(true, told(found)),
            (None, Some(last), _) if wanted.status.is_none() => Observation::known(false, told(last)),
            (None, last, Some(start)) if self.logs.network.is_whole_after(start) => {
                let actual = match (self.logs.pending().find(is_meant), last) {
                    (Some(_), _) => "such a request is still pending".into(),
                    (None, Some(last)) => told(last),
                    (None, None) => "no such request was answered".into(),
                };
                self.unless_secret(&wanted.url, false, actual)
            }
            (None, Some(last), _) => {
                Observation::unknown(format!("the latest is {}; earlier ones were not kept", told(last)))
            }
            (None, None, Some(_)) => Observation::unknown("the page made more requests than are kept"),
            (None, None, None) => Observation::unknown(BEFORE_THE_LOG),
        }
    }

    fn line(&self, text: &str) -> String {
        one_line(&shorten(&self.masker.text(text), MAX_QUOTE_CHARS))
    }
}
