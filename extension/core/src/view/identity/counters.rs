//! Telling a counter or a clock from a number that says which thing is meant.

use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

use crate::view::text::tidy::words;
use crate::view::tree::page::{NodeId, Page};
use crate::view::tree::role::Role;

/// Round a part that the page's markup shows to be a counter. Page text never holds them, as it is tidied.
const MARKS: [char; 2] = ['\u{e000}', '\u{e001}'];
const BADGE_CLASSES: &str = "badge count counter unread";
/// A number after one of these names a record or an amount.
const NAMING_WORDS: &str = "account bill booking case id invoice issue item job no nr number order pr record ref \
     request room row seat task ticket user version eur usd gbp pay";
/// Words that follow a count, though they are no plural.
const COUNTED_STATES: &str =
    "active closed done left more new online open pending people remaining selected unread";
/// Words that end like a plural, and do not make the number before them a count.
const NOT_COUNTED: &str =
    "actions as cents details dollars euros has is options pounds rupees settings status was";

const UNIT: &str = "(?:second|sec|minute|min|hour|hr|day|week|month|year|yr|mo|[smhdwy])s?";
const COUNT: &str = r"\d+(?:,\d{3})*(?:(?:\.\d)?k)?\+?";

static CLOCK: LazyLock<Regex> = LazyLock::new(|| {
    let span = format!(r"(?:(?:about|over|almost|less than) )?(?:\d+ ?|a few |an? ){UNIT}\b");
    let spans = format!("{span}(?:,? {span})*");
    let short = r"\d+(?:[smhd]| ?(?:second|sec|min)s?)\b";
    pattern(&format!(
        r"\b(?:{spans} (?:ago|left|remaining)|in {spans}|{short}(?: {short})*|\d\d?:\d\d(?::\d\d)?(?: ?[ap]m\b)?|just now|(?:a )?moments? ago|yesterday)"
    ))
});
/// Counters that come and go whole.
static BADGE: LazyLock<Regex> = LazyLock::new(|| {
    let tallies = "alerts|bag|basket|cart|clicks|comments|count|counter|followers|inbox|likes?|messages|\
                   notifications|replies|score|stars|unread|views|votes";
    pattern(&format!(r" ?[(\[]{COUNT}[)\]]| ?\d+%\)?$|\b({tallies})(?: is|:)? ?{COUNT}$"))
});
static COUNTED: LazyLock<Regex> = LazyLock::new(|| pattern(&format!(r"\b({COUNT}) ([a-z]+)\b")));

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|it| it.eq_ignore_ascii_case(word))
}

pub(super) fn marked(text: &str) -> String {
    format!("{}{text}{}", MARKS[0], MARKS[1])
}

pub(super) fn unmarked(text: &str) -> String {
    text.replace(MARKS, "")
}

/// `text` in a form that stays the same while only its counters and clocks move.
pub(super) fn steady(text: &str) -> String {
    let text = text.split(MARKS).step_by(2).collect::<String>().to_lowercase();
    let text = replace(&CLOCK, &text, |_| Some("◷".into()));
    let text = replace(&BADGE, &text, |found| {
        let digits = found[0].trim_matches([' ', '(', ')']);
        let is_year = digits.parse().is_ok_and(|year: u32| (1900..2100).contains(&year));
        (!is_year).then(|| found.get(1).map_or("", |word| word.as_str()).into())
    });
    let counted = replace(&COUNTED, &text, |found| {
        let word = &found[2];
        let counts = &found[1] == "1" || word.ends_with('s') || is_among(COUNTED_STATES, word);
        (counts && !is_among(NOT_COUNTED, word)).then(|| format!("# {word}"))
    });
    let has_count = counted != text;
    let words = counted.split_whitespace().map(|word| if has_count { singular(word) } else { word.into() });
    words.collect::<Vec<_>>().join(" ")
}

fn singular(word: &str) -> String {
    let word = word.trim_end_matches(|c: char| c.is_ascii_punctuation() && c != '#');
    word.strip_suffix("ies")
        .map_or_else(|| word.trim_end_matches(['s', 'e']).into(), |stem| format!("{stem}y"))
}

/// Replaces each match that `with` accepts, unless what comes before makes it an id or an amount.
fn replace(pattern: &Regex, text: &str, with: impl Fn(&Captures) -> Option<String>) -> String {
    let replacement = |found: &Captures| {
        let before = &text[..found.get(0).map_or(0, |whole| whole.start())];
        let is_number =
            found[0].trim_start_matches([' ', '(', '[']).starts_with(|c: char| c.is_ascii_digit());
        let last_word = before.trim_end_matches([' ', '.']).rsplit(' ').next().unwrap_or_default();
        let is_joined = !found[0].starts_with([' ', '(']) && before.ends_with(['.', '-', '/']);
        let names = is_joined
            || before.trim_end().ends_with(['#', '$', '€', '£', '¥', '₹'])
            || is_among(NAMING_WORDS, last_word);
        with(found).filter(|_| !(is_number && names)).unwrap_or_else(|| found[0].into())
    };
    pattern.replace_all(text, replacement).into()
}

impl Page {
    pub(super) fn is_bare_number(&self, id: NodeId) -> bool {
        let digits = self.text(id).trim_end_matches('+');
        (1..=4).contains(&digits.len()) && digits.bytes().all(|byte| byte.is_ascii_digit())
    }

    /// Whether the element is marked up as a clock, or as a badge with a number.
    pub(super) fn shows_counter(&self, id: NodeId) -> bool {
        let mut classes = words(self.attribute(id, "class").unwrap_or_default());
        match self.role_of(id) {
            Role::Time | Role::Timer => !self.text(id).is_empty(),
            _ => self.is_bare_number(id) && classes.any(|word| is_among(BADGE_CLASSES, word)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counters_and_clocks_may_move() {
        for (old, new) in [
            ("Inbox (3)", "Inbox (4)"),
            ("Inbox", "Inbox (1)"),
            ("Drafts [999]", "Drafts [1,000]"),
            ("2 min ago", "3 min ago"),
            ("Saved just now", "Saved about a minute ago"),
            ("59 minutes ago", "1 hour ago"),
            ("Resend in 30s", "Resend in 9s"),
            ("Ends 11:59 AM", "Ends 12:00 PM"),
            ("1 unread message", "23 unread messages"),
            ("1 reply", "2 replies"),
            ("Cart, 2 items", "Cart, 3 items"),
            ("Notifications 9", "Notifications 9+"),
            ("Count: 0", "Count: 1"),
            ("Uploading 45%", "Uploading 80%"),
            ("Invoice 17, 2 min ago", "Invoice 17, 3 min ago"),
            (&format!("Mail {}", marked("3")), "Mail"),
        ] {
            assert_eq!(steady(old), steady(new));
        }
    }

    #[test]
    fn ids_and_amounts_may_not() {
        for (old, new) in [
            ("Delete invoice 17", "Delete invoice 18"),
            ("Delete invoice (17)", "Delete invoice (18)"),
            ("Invoice 17 items", "Invoice 18 items"),
            ("Plot 17 details", "Plot 18 details"),
            ("Plot 1 overdue", "Plot 2 overdue"),
            ("#17 beans", "#18 beans"),
            ("INV-17 beans", "INV-18 beans"),
            ("17", "18"),
            ("Pay $40", "Pay $55"),
            ("Send 40 dollars", "Send 55 dollars"),
            ("Refund (40.00)", "Refund (55.00)"),
            ("Raise $5m", "Raise $6m"),
            ("Heat (1995)", "Heat (1986)"),
            ("Snooze 1 hour", "Snooze 1 day"),
            ("Delete Ash (3)", "Delete Birch (3)"),
            ("Delete user", "Delete users"),
            ("2026-03-14", "2026-03-15"),
        ] {
            assert_ne!(steady(old), steady(new));
        }
    }
}
