//! A request for the person's help: what they are shown, and when it counts as done without them.

use lendtab_protocol::commands::RequestHelp;
use lendtab_protocol::text::{one_line, printable, shorten};
use lendtab_protocol::{Error, Query, Reason, Result, Semantic, TabId};
use serde::{Deserialize, Serialize};

use crate::condition::{Condition, url_regex};
use crate::interventions::LONGEST_MESSAGE;

const MOST_TARGETS: usize = 20;
const MOST_CONDITIONS: usize = 20;
const STABLE_FOR_MS: u64 = 1000;

pub type HelpId = u64;

/// What the person is shown.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct HelpPrompt {
    pub id: HelpId,
    pub session: String,
    pub agent: Option<String>,
    pub tab: TabId,
    pub title: Option<String>,
    pub prompt: String,
    pub expires_at_ms: u64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct HelpAnswer {
    /// Done rather than Cancel.
    pub done: bool,
    pub note: String,
}

impl HelpPrompt {
    /// The agent's part of a prompt.
    pub fn of(request: &RequestHelp) -> Result<Self> {
        let prompt = request.prompt.trim();
        if prompt.is_empty() || prompt.chars().count() > LONGEST_MESSAGE {
            return Err(invalid(format!("--prompt takes 1 to {LONGEST_MESSAGE} characters")));
        }
        if request.targets.len() > MOST_TARGETS {
            return Err(invalid(format!("at most {MOST_TARGETS} targets can be highlighted")));
        }
        let title = request.title.as_deref().map(|title| shorten(one_line(title).trim(), 120));
        Ok(Self { title: title.filter(|it| !it.is_empty()), prompt: printable(prompt), ..Default::default() })
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Written {
    any: Vec<Item>,
    all: Vec<Item>,
    stable_for_ms: Option<u64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Item {
    url_contains: Option<String>,
    url_matches: Option<String>,
    selector_exists: Option<String>,
    selector_missing: Option<String>,
    text_exists: Option<String>,
    text_missing: Option<String>,
}

impl Item {
    fn conditions(self) -> Result<Vec<Condition>> {
        let by_text = |text| Query::Semantic(Semantic { text: Some(text), ..Default::default() });
        let given = |value: Option<String>| value.filter(|value| !value.trim().is_empty());
        let named = [
            given(self.url_contains).map(|part| Condition::UrlRegex(regex_lite::escape(&part))),
            given(self.url_matches).map(Condition::UrlRegex),
            given(self.selector_exists).map(Query::Selector).map(Condition::Shows),
            given(self.selector_missing).map(Query::Selector).map(Condition::Lacks),
            given(self.text_exists).map(by_text).map(Condition::Shows),
            given(self.text_missing).map(by_text).map(Condition::Lacks),
        ];
        let conditions: Vec<_> = named.into_iter().flatten().collect();
        for condition in &conditions {
            if let Condition::UrlRegex(pattern) = condition {
                url_regex(pattern)?;
            }
        }
        if conditions.is_empty() {
            return Err(invalid("an item of the completion criteria names no condition".into()));
        }
        Ok(conditions)
    }
}

/// Completion criteria, and how long they have held.
#[derive(Debug, Default)]
pub struct Criteria {
    any: Vec<Vec<Condition>>,
    all: Vec<Condition>,
    stable_for_ms: u64,
    met_since_ms: Option<u64>,
}

impl Criteria {
    pub fn parse(json: &str) -> Result<Self> {
        let Written { any, all, stable_for_ms } = serde_json::from_str(json).map_err(|cause| {
            invalid(format!("the completion criteria are not valid: {}", shorten(&cause.to_string(), 300)))
        })?;
        let too_many =
            || invalid(format!("the completion criteria take at most {MOST_CONDITIONS} conditions"));
        if any.len() + all.len() > MOST_CONDITIONS {
            return Err(too_many());
        }
        let each = |items: Vec<Item>| items.into_iter().map(Item::conditions).collect::<Result<Vec<_>>>();
        let criteria = Self {
            any: each(any)?,
            all: each(all)?.concat(),
            stable_for_ms: stable_for_ms.unwrap_or(STABLE_FOR_MS),
            met_since_ms: None,
        };
        if criteria.conditions().count() > MOST_CONDITIONS { Err(too_many()) } else { Ok(criteria) }
    }

    pub fn conditions(&self) -> impl Iterator<Item = &Condition> {
        self.any.iter().flatten().chain(&self.all)
    }

    /// Takes the conditions that hold now, and says whether the criteria have been met for long enough.
    pub fn observe(&mut self, holding: &[Condition], now_ms: u64) -> bool {
        let hold = |item: &Vec<Condition>| item.iter().all(|condition| holding.contains(condition));
        let any = if self.any.is_empty() { !self.all.is_empty() } else { self.any.iter().any(hold) };
        self.met_since_ms = (any && hold(&self.all)).then(|| self.met_since_ms.unwrap_or(now_ms));
        self.met_since_ms.is_some_and(|since| now_ms.saturating_sub(since) >= self.stable_for_ms)
    }
}

fn invalid(message: String) -> Error {
    Error::new(Reason::InvalidArgument, message)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn keys_and_lists_are_anded() {
        let json = r#"{"any":[{"url_contains":"a","text_exists":"b"},{"selector_missing":"c"}],
            "all":[{"url_matches":"d$"}],"stable_for_ms":0}"#;
        let mut criteria = Criteria::parse(json).unwrap();
        let all: Vec<_> = criteria.conditions().cloned().collect();
        for chosen in 0..16 {
            let is = |index: usize| chosen >> index & 1 == 1;
            let holding: Vec<_> = (0..4).filter(|&index| is(index)).map(|index| all[index].clone()).collect();
            assert_eq!(criteria.observe(&holding, 0), (is(0) && is(1) || is(2)) && is(3), "{chosen:04b}");
        }
        assert!(!Criteria::parse(r#"{"any":[],"stable_for_ms":0}"#).unwrap().observe(&all, 0));
    }

    #[test]
    fn mistakes_and_huge_patterns_are_refused() {
        let many = format!(r#"{{"all":[{}]}}"#, [r#"{"url_contains":"a"}"#; 21].join(","));
        for json in [
            "{",
            r#"{"any":[{}]}"#,
            r#"{"any":[{"url":"a"}]}"#,
            r#"{"any":[{"url_matches":"("}]}"#,
            r#"{"any":[{"url_matches":"((a{999}){999}){999}"}]}"#,
            &many,
        ] {
            assert_eq!(Criteria::parse(json).unwrap_err().reason, Reason::InvalidArgument, "{json}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn criteria_must_hold_without_a_break(polls in prop::collection::vec(any::<bool>(), 0..30)) {
            let mut criteria = Criteria::parse(r#"{"all":[{"text_exists":"Hi"}]}"#).unwrap();
            let holding: Vec<_> = criteria.conditions().cloned().collect();
            for (index, &holds) in polls.iter().enumerate() {
                let done = criteria.observe(&holding[..usize::from(holds)], index as u64 * 500);
                prop_assert_eq!(done, polls[..=index].ends_with(&[true; 3]));
            }
        }
    }
}
