//! Waiting until what a page shows has stopped changing.

use lendtab_protocol::condition::{Condition, Predicate};
use lendtab_protocol::text::quote;
use lendtab_protocol::{Error, Millis, Query, Reason, Result};

use super::page::located;
use crate::view::{NodeId, Page};

const QUOTED_CHARS: usize = 80;

/// The element that a condition requires, which is then the one to watch.
pub fn watched(condition: &Condition) -> Option<&Query> {
    match condition {
        Condition::Check(Predicate::Element(query, _)) => Some(query),
        Condition::All(parts) => parts.iter().find_map(watched),
        _ => None,
    }
}

/// What is compared from one look to the next.
#[derive(Debug, Default, PartialEq)]
pub struct Look {
    text: String,
    /// Something in it has `aria-busy`.
    is_busy: bool,
}

impl Look {
    /// The text and the values in all that `query` matches, or in the whole page.
    pub fn at(page: &Page, query: Option<&Query>) -> Result<Self> {
        let mut look = Self::default();
        for root in query.map_or(Ok(vec![NodeId::ROOT]), |query| located(page, query))? {
            // Words that fade in are there already.
            look.text.extend([page.text(root), "\n"]);
            for id in page.subtree(root).filter(|&id| !page.is_text(id) && page.is_visible(id)) {
                look.is_busy |= page.is_true(id, "aria-busy") && page.is_seen(id);
                look.text.extend(page.value(id).map(|value| value + "\n"));
            }
        }
        Ok(look)
    }
}

pub struct Stillness {
    length: Millis,
    last: Option<Look>,
    since_ms: u64,
    /// The line that changed last.
    change: Option<String>,
}

impl Stillness {
    pub fn new(length: Millis, timeout: Millis) -> Result<Self> {
        if length.0 == 0 || length >= timeout {
            let message =
                format!("--stable must be longer than zero, and shorter than the timeout of {timeout}");
            return Err(Error::new(Reason::InvalidArgument, message)
                .with_hint("Pass --stable 2s, or a longer --timeout."));
        }
        Ok(Self { length, last: None, since_ms: 0, change: None })
    }

    /// Takes a look that lasted from one time to the other, and says whether the wait is over.
    pub fn see(&mut self, look: Look, (from_ms, to_ms): (u64, u64)) -> bool {
        if self.last.as_ref() == Some(&look) && !look.is_busy {
            return from_ms.saturating_sub(self.since_ms) >= self.length.0;
        }
        if let Some(last) = self.last.as_ref().filter(|last| last.text != look.text) {
            let mut old = last.text.lines();
            self.change =
                Some(look.text.lines().find(|&line| old.next() != Some(line)).unwrap_or_default().into());
        }
        (self.last, self.since_ms) = (Some(look), to_ms);
        false
    }

    /// The time begins again, as the rest of the condition has ceased to hold.
    pub fn interrupt(&mut self, now_ms: u64) {
        self.since_ms = now_ms;
    }

    pub fn has_changed(&self) -> bool {
        self.change.is_some()
    }

    /// The error if time runs out now. `mask` comes before the cut, as half a secret may not look like one.
    pub fn timeout(&self, mask: impl Fn(&str) -> String) -> Error {
        let why = match &self.change {
            _ if self.last.as_ref().is_some_and(|it| it.is_busy) => ": the page marks it as busy".into(),
            Some(line) => {
                let line: Vec<_> = mask(line).chars().collect();
                let end: String = line[line.len().saturating_sub(QUOTED_CHARS)..].iter().collect();
                format!("; the last line to change ends {}", quote(&end))
            }
            None => String::new(),
        };
        Error::new(Reason::WaitTimeout, format!("it never stayed the same for {}{why}", self.length))
            .with_hint(
                "Pass a longer --timeout. If that line is a clock, name the part to watch as the target.",
            )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_change_and_each_busy_look_begins_the_time_again() {
        let mut stillness = Stillness::new(Millis(100), Millis(1000)).unwrap();
        let looks =
            [("a", 0), ("a", 90), ("a\nb", 120), ("a\nb", 210), ("a\nb!", 230), ("a\nb", 340), ("a\nb", 445)];
        let ends = looks.map(|(text, at)| {
            let look = Look { text: text.replace('!', ""), is_busy: text.ends_with('!') };
            stillness.see(look, (at, at + 5))
        });
        assert_eq!(ends, [false, false, false, false, false, false, true]);
        assert!(stillness.timeout(str::to_uppercase).message.ends_with(r#"ends "B""#));
        assert!(Stillness::new(Millis(1000), Millis(1000)).is_err());
    }
}
