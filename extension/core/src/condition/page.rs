//! Checks of what a page shows.

use std::cmp::Reverse;

use lendtab_protocol::condition::ElementPredicate;
use lendtab_protocol::{Error, Query, Reason, Result};

use super::{Evidence, Observation, quoted};
use crate::secrets::MASK;
use crate::view::{LocateError, NodeId, Page, comparable, composed, fold, plain, tidy};

impl Evidence<'_> {
    pub(super) fn text(&self, page: &Page, wanted: &str) -> Observation {
        let whole = page.visible_text();
        let masked = self.masker.text(&whole);
        let shown = composed(&masked);
        let (folded, sought) = (fold(&shown), comparable(wanted));
        if let Some(at) = folded.find(&sought) {
            return Observation::known(true, format!("the page says {}", line_at(&shown, at)));
        }
        // Saying so of a secret would confirm a guess at it.
        let is_no_secret = || has(&self.masker.text(page.text(NodeId::ROOT)), wanted);
        if let Some(why) = page.why_unseen(&sought).filter(|_| is_no_secret()) {
            let actual = format!("it is in the page, but a person cannot see it: it is {why}");
            return self.gap(page).unwrap_or_else(|| Observation::known(false, actual));
        }
        let actual = match nearest(&shown, &folded, &sought) {
            Some(at) => format!("it does not show; the nearest is {}", line_at(&shown, at)),
            None => format!("it does not show; the page begins {}", quoted(&tidy(&head(&shown)))),
        };
        self.gap(page).unwrap_or_else(|| self.unless_secret(wanted, false, actual))
    }

    pub(super) fn title(&self, page: &Page, wanted: &str) -> Observation {
        let title = self.masker.text(page.title());
        self.unless_secret(wanted, has(&title, wanted), format!("the title is {}", quoted(&title)))
    }

    pub(super) fn element(
        &self,
        page: &Page,
        query: &Query,
        quality: &ElementPredicate,
    ) -> Result<Observation> {
        let matches = self.matches(page, query)?;
        if !self.lenient && matches!(query, Query::Selector(css) if spells_out_a_value(css)) {
            return Ok(Observation::unknown(
                "a selector that tests part of a value could spell out a secret",
            ));
        }
        let visible: Vec<_> = matches.iter().copied().filter(|&node| page.is_seen_as(node, query)).collect();
        let (count, gap) = (visible.len() as u32, self.gap(page));
        let none =
            matches.first().map_or("nothing matches".into(), |&it| format!("it is {}", page.why_hidden(it)));
        let only = match (quality, &matches[..]) {
            (ElementPredicate::Shows, _) => {
                return Ok(match visible.first() {
                    Some(&node) => Observation::known(true, format!("{} shows", page.describe(node))),
                    None => gap.unwrap_or_else(|| Observation::known(false, none)),
                });
            }
            (ElementPredicate::Count(least, most), _) => {
                let holds = count >= *least && most.is_none_or(|most| count <= most);
                // What was not read could only add to the count.
                let is_sure = most.map_or(holds, |most| count > most);
                let counted = Observation::known(holds, format!("the count is {count}"));
                return Ok(gap.filter(|_| !is_sure).unwrap_or(counted));
            }
            (_, &[only]) => only,
            (_, []) => return Ok(gap.unwrap_or_else(|| Observation::unknown(none))),
            _ => return Ok(Observation::unknown(format!("{} elements match; name one", matches.len()))),
        };
        Ok(match quality {
            ElementPredicate::State(state) => {
                Observation::known(page.is_in_state(only, state), page.describe(only))
            }
            ElementPredicate::Value(wanted) => {
                self.content(page, only, |content| plain(content) == plain(wanted), wanted)
            }
            ElementPredicate::Contains(wanted) => {
                self.content(page, only, |content| has(content, wanted), wanted)
            }
            ElementPredicate::Shows | ElementPredicate::Count(..) => unreachable!("they need no one element"),
        })
    }

    fn content(&self, page: &Page, node: NodeId, test: impl Fn(&str) -> bool, wanted: &str) -> Observation {
        let Some(whole) = page.content(node) else {
            return Observation::unknown(format!("it is {}", page.why_hidden(node)));
        };
        let content = self.masker.text(&whole);
        let holds = test(&content);
        // Whether a secret field is empty is no secret.
        if content.contains(MASK) && !wanted.is_empty() && (!holds || wanted.contains(MASK)) {
            return Observation::unknown(format!(
                "it is {}, and a secret is never compared",
                quoted(&content)
            ));
        }
        Observation::known(holds, format!("it is {}", quoted(&content)))
    }

    /// The elements that answer to `query`, except by way of a secret in their words.
    fn matches(&self, page: &Page, query: &Query) -> Result<Vec<NodeId>> {
        let mut matches = located(page, query)?;
        if let Query::Semantic(semantic) = query {
            let mut sought =
                [&semantic.name, &semantic.label, &semantic.text].into_iter().flatten().peekable();
            if sought.peek().is_some() {
                matches.retain(|&node| {
                    let words = page.searchable_text(node);
                    let masked = self.masker.text(&words);
                    masked == words || sought.clone().all(|wanted| has(&masked, wanted))
                });
            }
        }
        Ok(matches)
    }

    /// Why something that was not found may be there all the same.
    fn gap(&self, page: &Page) -> Option<Observation> {
        let gaps = if self.lenient { Vec::new() } else { page.warnings() };
        (!gaps.is_empty()).then(|| Observation::unknown(gaps.join("; ")))
    }
}

pub(super) fn located(page: &Page, query: &Query) -> Result<Vec<NodeId>> {
    Ok(match page.locate_seen(query) {
        Ok(only) => vec![only],
        Err(LocateError::Several(all)) => all,
        Err(LocateError::None) => vec![],
        Err(LocateError::BadSelector(_)) => {
            return Err(Error::new(Reason::InvalidSelector, format!("{query} is not valid CSS")));
        }
    })
}

/// The first visible element that answers to `query`.
pub fn visible_match(page: &Page, query: &Query) -> Result<Option<NodeId>> {
    Ok(located(page, query)?.into_iter().find(|&node| page.is_seen_as(node, query)))
}

fn has(text: &str, wanted: &str) -> bool {
    comparable(text).contains(&comparable(wanted))
}

/// A place in the shortest of the lines that have most of the words sought.
fn nearest(text: &str, folded: &str, sought: &str) -> Option<usize> {
    let words: Vec<_> = sought.split(' ').filter(|word| word.len() > 3).take(12).collect();
    let (mut start, mut best) = (0, None);
    for length in text.split('\n').map(str::len) {
        let line = &folded[start..start + length];
        let found = || words.iter().filter_map(|word| line.find(word));
        best = best.max(found().min().map(|at| (found().count(), Reverse(length), start + at)));
        start += length + 1;
    }
    best.map(|(.., at)| at)
}

fn head(text: &str) -> String {
    lendtab_protocol::text::shorten(text, 120)
}

/// The line in which `at` lies, from no more than a few words before it.
fn line_at(text: &str, at: usize) -> String {
    let start = text[..at].rfind('\n').map_or(0, |end| end + 1);
    let start = text[start..at].char_indices().rev().nth(60).map_or(start, |(offset, _)| start + offset);
    quoted(head(text[start..].lines().next().unwrap_or_default()).trim())
}

/// Whether a selector, as `[value^=a]` does, tests part of an attribute in which pages keep secrets.
fn spells_out_a_value(css: &str) -> bool {
    css.split('[').skip(1).filter_map(|test| test.split_once('=')).any(|(name, _)| {
        let name = name.trim().to_ascii_lowercase();
        let Some(name) = name.strip_suffix(['^', '$', '*', '~', '|']) else { return false };
        name.contains(['\\', '/', '|']) || ["value", "content"].contains(&name.trim())
    })
}
