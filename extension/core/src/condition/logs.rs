//! Checks of what a tab has logged and requested.

use lendtab_protocol::commands::{NetworkRequest, NetworkRequestKind};
use lendtab_protocol::condition::ResponsePattern;
use lendtab_protocol::text::{one_line, shorten};

use super::{Evidence, MAX_QUOTE_CHARS, Observation, quoted, url_matches};

const BEFORE_THE_LOG: &str = "the page loaded before its log began; `bsk reload` starts one from the top";

impl Evidence<'_> {
    pub(super) fn console(&self) -> Observation {
        let start = self.since.or(self.logs.page_start).map(|start| start.console);
        let mut errors = self.logs.console.after(start.unwrap_or(0)).filter(|it| it.level == "error");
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
            Some(_) => Observation::known(true, "no error was logged"),
        }
    }

    pub(super) fn response(&self, wanted: &ResponsePattern) -> Observation {
        let (page, action) = (self.logs.page_start, self.logs.action_start);
        // The request that matters is often the one that led to this page.
        let start = self.since.map(|since| since.network).or_else(|| {
            page.map(|page| action.map_or(page.network, |action| page.network.min(action.network)))
        });
        let is_meant = |it: &&NetworkRequest| {
            wanted.method.as_ref().is_none_or(|method| *method == it.method)
                && url_matches(&self.masker.text(&it.url), &wanted.url)
        };
        let meant: Vec<_> = self.logs.network.after(start.unwrap_or(0)).filter(is_meant).collect();
        let status = |it: &NetworkRequest| it.status.filter(|_| it.kind == NetworkRequestKind::Response);
        let found = match &wanted.status {
            Some(pattern) => meant.iter().rfind(|it| {
                status(it).is_some_and(|status| status.to_string().starts_with(pattern.trim_end_matches('x')))
            }),
            None => meant.last().filter(|it| status(it).is_some_and(|status| status < 400)),
        };
        let told = |it: &NetworkRequest| {
            let outcome = status(it).map_or_else(|| it.error_text.clone(), |status| status.to_string());
            self.line(&format!("{outcome} {} {}", it.method, it.url))
        };
        match (found, meant.last(), start) {
            (Some(found), ..) => Observation::known(true, told(found)),
            (None, Some(last), _) if wanted.status.is_none() => Observation::known(false, told(last)),
            (None, last, Some(start)) if self.logs.network.is_whole_after(start) => {
                let actual = last.map_or("no such request was answered".into(), |last| told(last));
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
