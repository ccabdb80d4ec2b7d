//! Judging a condition. A fact passes, fails or is unknown, and what is unknown passes under no negation.
//!
//! Every text is masked before it is compared, so a verdict tells no more than `observe` does.

mod logs;
mod page;
mod since;
pub mod stable;
#[cfg(test)]
mod tests;

use lendtab_protocol::commands::{CheckResult, CheckStatus};
use lendtab_protocol::condition::{Condition, Predicate};
use lendtab_protocol::text::{quote, shorten};
use lendtab_protocol::{Error, Reason, Result};

pub use self::page::visible_match;
pub use self::since::{assert_command, start_of};
use crate::address::url_matches;
use crate::secrets::Masker;
use crate::tab::page_logs::{PageLogs, Position};
use crate::view::Page;

const MAX_QUOTE_CHARS: usize = 200;

/// What became of one check, before any negation.
#[derive(Debug, Clone, PartialEq)]
pub struct Observation {
    pub verdict: CheckStatus,
    pub actual: String,
}

impl Observation {
    fn known(holds: bool, actual: impl Into<String>) -> Self {
        Self { verdict: if holds { CheckStatus::Passed } else { CheckStatus::Failed }, actual: actual.into() }
    }

    pub fn unknown(why: impl Into<String>) -> Self {
        Self { verdict: CheckStatus::Unknown, actual: why.into() }
    }
}

/// All that checks are judged by.
pub struct Evidence<'a> {
    pub masker: &'a Masker,
    pub url: &'a str,
    pub network_idle: bool,
    pub logs: &'a PageLogs,
    /// Where the logs stood at some moment, if only what followed it counts.
    pub since: Option<Position>,
    /// Whether every frame has handed over what it logged.
    pub logs_collected: bool,
    /// Judge by the part of the page that could be read. A wait may; an assertion may not.
    pub lenient: bool,
}

/// Whether a check is judged by a capture of the page.
pub fn needs_page(check: &Predicate) -> bool {
    matches!(check, Predicate::Text(_) | Predicate::Title(_) | Predicate::Element(..))
}

/// Refuses what only this crate can tell is wrong with a condition.
pub fn validate(condition: &Condition) -> Result<()> {
    condition.checks().into_iter().try_for_each(|check| match check {
        Predicate::UrlMatches(pattern) => url_regex(pattern).map(drop),
        _ => Ok(()),
    })
}

impl Evidence<'_> {
    /// `page` must have been captured for the check's element.
    pub fn see(&self, check: &Predicate, page: Option<&Page>) -> Result<Observation> {
        let url = self.masker.text(self.url);
        let of_url =
            |holds, wanted| self.unless_secret(wanted, holds, format!("the URL is {}", quoted(&url)));
        Ok(match (check, page) {
            (Predicate::Url(pattern), _) => of_url(url_matches(&url, pattern), pattern),
            (Predicate::UrlContains(part), _) => of_url(url.contains(part), part),
            (Predicate::UrlMatches(pattern), _) => of_url(url_regex(pattern)?.is_match(&url), pattern),
            (Predicate::NetworkIdle, _) if self.network_idle => {
                Observation::known(true, "no request is open")
            }
            (Predicate::NetworkIdle, _) => Observation::known(false, "the network is still busy"),
            (Predicate::Response(wanted), _) => self.response(wanted),
            (Predicate::NoConsoleErrors, _) => self.console(),
            (Predicate::Text(wanted), Some(page)) => self.text(page, wanted),
            (Predicate::Title(wanted), Some(page)) => self.title(page, wanted),
            (Predicate::Element(query, quality), Some(page)) => self.element(page, query, quality)?,
            (_, None) => Observation::unknown("the page was not read"),
        })
    }

    /// A secret would not have been found even if it were there.
    fn unless_secret(&self, wanted: &str, holds: bool, actual: String) -> Observation {
        let echo = quote(wanted);
        if !holds && self.masker.text(&echo) != echo {
            return Observation::unknown("that is a secret, and secrets are masked before they are compared");
        }
        Observation::known(holds, actual)
    }
}

fn quoted(text: &str) -> String {
    quote(&shorten(text, MAX_QUOTE_CHARS))
}

/// A condition's verdict, with the facts that decided it.
#[derive(Debug, Clone, PartialEq)]
pub struct Judgement {
    pub verdict: CheckStatus,
    pub findings: Vec<CheckResult>,
}

impl Judgement {
    /// `seen` has one item for each of the condition's checks, in order.
    pub fn of(condition: &Condition, seen: Vec<Observation>) -> Self {
        judge(condition, true, &mut seen.into_iter())
    }

    pub fn passed(&self) -> bool {
        self.verdict == CheckStatus::Passed
    }

    /// An error that sets what was expected beside what was found.
    pub fn failure(&self, reason: Reason, headline: &str, condition: &Condition) -> Error {
        let mut message = headline.to_owned();
        let mut actual = Vec::new();
        for CheckResult { expected, actual: found, verdict } in &self.findings {
            let lead = if *verdict == CheckStatus::Unknown { "cannot tell: " } else { "" };
            message.push_str(&format!("\nexpected: {expected}\nactual:   {lead}{found}"));
            actual.push(format!("{lead}{found}"));
        }
        let mut error = Error::new(reason, message);
        // The page shows nothing of what the logs hold.
        if !condition.checks().into_iter().any(needs_page) {
            error = match since::logs_read(condition) {
                (true, _) => error.with_hint("Run `bsk network` to see the requests that were made."),
                (_, true) => error.with_hint("Run `bsk console` to see what was logged."),
                _ => error,
            };
        }
        error
            .with_data("expected", condition.to_string())
            .with_data("actual", actual.join("; "))
            .with_data("checks", &self.findings)
    }
}

fn judge(condition: &Condition, holds: bool, seen: &mut std::vec::IntoIter<Observation>) -> Judgement {
    let (parts, needs_all) = match condition {
        Condition::Not(inner) => return judge(inner, !holds, seen),
        Condition::All(parts) => (parts, holds),
        Condition::Any(parts) => (parts, !holds),
        Condition::Check(check) => {
            let Observation { verdict, actual } =
                seen.next().unwrap_or_else(|| Observation::unknown("it was not checked"));
            let verdict = match verdict {
                CheckStatus::Passed if !holds => CheckStatus::Failed,
                CheckStatus::Failed if !holds => CheckStatus::Passed,
                verdict => verdict,
            };
            return Judgement {
                verdict,
                findings: vec![CheckResult { expected: check.words(holds), actual, verdict }],
            };
        }
    };
    let parts: Vec<_> = parts.iter().map(|part| judge(part, holds, seen)).collect();
    let (decisive, otherwise) = if needs_all {
        (CheckStatus::Failed, CheckStatus::Passed)
    } else {
        (CheckStatus::Passed, CheckStatus::Failed)
    };
    let occurs = |verdict: &CheckStatus| parts.iter().any(|part| part.verdict == *verdict);
    let verdict = [decisive, CheckStatus::Unknown].into_iter().find(occurs).unwrap_or(otherwise);
    let telling = parts.into_iter().filter(|part| part.passed() == (verdict == CheckStatus::Passed));
    Judgement { verdict, findings: telling.flat_map(|part| part.findings).collect() }
}

/// The engine never backtracks, so with its size bounded a match takes time in proportion to the URL.
fn url_regex(pattern: &str) -> Result<regex_lite::Regex> {
    const MAX_BYTES: usize = 64 * 1024;
    regex_lite::RegexBuilder::new(pattern).size_limit(MAX_BYTES).build().map_err(|cause| {
        let message = format!("{} is not a usable pattern: {cause}", quote(&shorten(pattern, 80)));
        Error::new(Reason::InvalidArgument, message)
    })
}
