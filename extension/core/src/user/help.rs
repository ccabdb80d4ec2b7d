//! A request for the person's help: what they are shown, and when it counts as done without them.

use lendtab_protocol::commands::RequestHelp;
use lendtab_protocol::condition::Condition;
use lendtab_protocol::text::{one_line, printable, shorten};
use lendtab_protocol::{Error, Reason, Result, TabId};
use serde::{Deserialize, Serialize};

use crate::condition;
use crate::user::interventions::MAX_MESSAGE_CHARS;

const MAX_TARGETS: usize = 20;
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
    /// Set if what is asked for is Keep live.
    pub live: Option<LiveRequest>,
    /// What is asked for is that they point at an element.
    pub pick: bool,
}

/// Chrome lets a tab be captured only once the person has invoked the extension on it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum LiveRequest {
    AwaitsInvocation,
    Ready,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct HelpAnswer {
    /// Done rather than Cancel.
    pub done: bool,
    pub note: String,
}

impl HelpPrompt {
    pub fn headline(&self) -> String {
        let wish = match (self.live, self.pick) {
            (Some(_), _) => "to keep a tab live",
            (_, true) => "you to point at something",
            _ => "for your help",
        };
        format!("{} asks {wish}", self.agent.as_deref().unwrap_or("An agent"))
    }

    /// The agent's part of a prompt.
    pub fn of(request: &RequestHelp) -> Result<Self> {
        let prompt = request.prompt.trim();
        if prompt.is_empty() || prompt.chars().count() > MAX_MESSAGE_CHARS {
            return Err(invalid(format!("--prompt takes 1 to {MAX_MESSAGE_CHARS} characters")));
        }
        if request.targets.len() > MAX_TARGETS {
            return Err(invalid(format!("at most {MAX_TARGETS} targets can be highlighted")));
        }
        let title = request.title.as_deref().map(|title| shorten(one_line(title).trim(), 120));
        Ok(Self { title: title.filter(|it| !it.is_empty()), prompt: printable(prompt), ..Default::default() })
    }
}

/// Completion criteria, and how long they have held.
#[derive(Debug, Default)]
pub struct Criteria {
    /// Without one they are never met.
    pub condition: Option<Condition>,
    stable_for_ms: u64,
    met_since_ms: Option<u64>,
}

impl Criteria {
    /// A condition, which may also have `stable_for_ms`, and empty lists.
    pub fn parse(source: &str) -> Result<Self> {
        let (mut json, mut stable_for_ms) = (Condition::json_of(source)?, STABLE_FOR_MS);
        if let Some(fields) = json.as_object_mut() {
            if let Some(given) = fields.remove("stable_for_ms").filter(|given| !given.is_null()) {
                stable_for_ms =
                    given.as_u64().ok_or_else(|| invalid("stable_for_ms must be a whole number".into()))?;
            }
            let is_empty_list = |key: &str, value: &serde_json::Value| {
                matches!(key, "any" | "all") && value.as_array().is_some_and(Vec::is_empty)
            };
            fields.retain(|key, value| !is_empty_list(key, value));
            if fields.is_empty() {
                return Ok(Self::default());
            }
        }
        let condition = Condition::from_json(&json)?;
        condition::validate(&condition)?;
        Ok(Self { condition: Some(condition), stable_for_ms, met_since_ms: None })
    }

    /// Takes whether the condition holds now, and says whether it has for long enough.
    pub fn observe(&mut self, holds: bool, now_ms: u64) -> bool {
        self.met_since_ms = holds.then(|| self.met_since_ms.unwrap_or(now_ms));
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
        assert_eq!(
            Criteria::parse(json).unwrap().condition.unwrap().to_string(),
            r#"the URL matches "d$" and ((the text "b" shows and the URL has "a") or c does not show)"#
        );
        assert_eq!(Criteria::parse(r#"{"any":[],"stable_for_ms":0}"#).unwrap().condition, None);
        assert!(Criteria::parse(r#"{"any":[],"all":["text=a"]}"#).unwrap().condition.is_some());
    }

    #[test]
    fn mistakes_and_huge_patterns_are_refused() {
        let many =
            format!(r#"{{"all":[{}]}}"#, [r#"{"url_contains":"a"}"#; Condition::MOST_CHECKS + 1].join(","));
        for json in [
            "{",
            r#"{"any":[{}]}"#,
            r#"{"any":[{"link":"a"}]}"#,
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
            for (index, &holds) in polls.iter().enumerate() {
                let done = criteria.observe(holds, index as u64 * 500);
                prop_assert_eq!(done, polls[..=index].ends_with(&[true; 3]));
            }
        }
    }
}
