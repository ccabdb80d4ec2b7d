//! Many commands in one call.

use std::fmt;

use clap::Args;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::commands::{ScreenshotImage, declaration_of};
use crate::policy::{ClientPolicy, HelpGroup, InBatch, Prints, ScopeFlags, Summary, declare_client};
use crate::{Error, Notices};

/// A key among the `params` of a batch's later steps. The agent wrote them without having read the earlier results.
pub const FOLLOWS_UNREAD: &str = "follows_unread";
/// A key among the `params` of a call whose result the agent will not see. It needs no view, and shows nothing.
pub const UNPRINTED: &str = "unprinted";

/// How many characters of changes are printed for the steps before the latest change.
const EARLIER_CHANGES_BUDGET: usize = 2400;

/// Run up to 200 commands in order, and stop at the first failure
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub struct Batch {
    /// A file with one command on each line, or a JSON array of them [default: standard input]
    pub script: Option<String>,
    /// One command, such as "fill e3 --value 'Red kale'"; repeat for each
    #[arg(long = "step", value_name = "COMMAND", conflicts_with = "script")]
    pub steps: Vec<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Batched {
    /// The steps that succeeded.
    pub steps: Vec<BatchStep>,
    pub total: usize,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failed: Option<FailedStep>,
}

/// A step is known by its line, or by its place in a list. Its arguments may be secret, so they are left out.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct BatchStep {
    pub line: usize,
    pub command: String,
    pub result: Value,
    #[serde(flatten)]
    pub notices: Notices,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct FailedStep {
    pub line: usize,
    pub command: String,
    #[serde(flatten)]
    pub error: Error,
}

impl BatchStep {
    fn is(&self, kind: InBatch) -> bool {
        declaration_of(&self.command).is_ok_and(|it| it.policy.in_batch == kind)
    }

    fn screenshots(&self) -> Vec<ScreenshotImage> {
        declaration_of(&self.command).map(|it| (it.summary)(&self.result).screenshots).unwrap_or_default()
    }

    /// Its changes, unless they only repeat the value that it gave its own target.
    fn news(&self) -> Option<&str> {
        let changes = self.result["changes"].as_str()?;
        let own = format!("@{} ", self.result["used_ref"].as_str().unwrap_or_default());
        let mut marked = changes.lines().skip(1).filter(|line| !line.starts_with(' '));
        let is_echo = changes.starts_with("@changes")
            && self.is(InBatch::SetsValue)
            && marked.all(|line| line.strip_prefix('~').is_some_and(|it| it.trim_start().starts_with(&own)));
        (!is_echo).then_some(changes)
    }

    /// Whether it shows its tab afresh, which makes earlier changes there old news.
    fn supersedes(&self, earlier: &Self) -> bool {
        let is_fresh = self.result["changes"].as_str().is_some_and(|changes| changes.starts_with("@page"))
            || self.is(InBatch::RenewsPage);
        is_fresh && self.result["tab_id"] == earlier.result["tab_id"]
    }

    fn plain(&self, with_changes: bool) -> String {
        let mut result = self.result.clone();
        if let Some(fields) = result.as_object_mut().filter(|_| !with_changes) {
            fields.remove("changes");
        }
        let text = declaration_of(&self.command).and_then(|it| (it.plain)(&result));
        let text = text.unwrap_or_else(|_| result.to_string());
        let named = if text.starts_with(&self.command) { text } else { format!("{} {text}", self.command) };
        [vec![named], self.notices.lines()].concat().join("\n")
    }
}

impl Batched {
    /// Which steps show their changes, and whether some that matter found no room. The latest come first.
    fn changes_shown(&self) -> (Vec<bool>, bool) {
        let (mut shown, mut room) = (vec![false; self.steps.len()], None);
        for (index, step) in self.steps.iter().enumerate().rev() {
            let is_old = self.steps[index + 1..].iter().any(|later| later.supersedes(step));
            let Some(news) = step.news().filter(|_| !is_old) else { continue };
            room = room.map_or(Some(EARLIER_CHANGES_BUDGET), |room: usize| room.checked_sub(news.len()));
            if room.is_none() {
                return (shown, true);
            }
            shown[index] = true;
        }
        (shown, false)
    }
}

impl fmt::Display for Batched {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        // Only a step's own first line starts at the margin, so page text cannot pass for one.
        let mut entry = |line, text: &str| writeln!(f, "{line}: {}", text.trim_end().replace('\n', "\n  "));
        let (shown, cut) = self.changes_shown();
        for (step, with_changes) in self.steps.iter().zip(shown) {
            entry(step.line, &step.plain(with_changes))?;
        }
        if let Some(FailedStep { line, command, error }) = &self.failed {
            entry(*line, &format!("{command} {error}"))?;
        }
        if cut {
            writeln!(f, "earlier changes are left out: run observe")?;
        }
        let (done, total) = (self.steps.len(), self.total);
        match &self.failed {
            None => write!(f, "batch ok steps={total}"),
            Some(FailedStep { line, .. }) => {
                write!(f, "batch stopped at {line}: {done} ok, 1 failed, {} not run", total - done - 1)
            }
        }
    }
}

declare_client! {
    Batch: ClientPolicy {
        paths: &["script"],
        in_batch: InBatch::Never,
        prints: Prints::Steps,
        ..ClientPolicy::new(HelpGroup::Acting, ScopeFlags { tab: true, evidence: true, ..ScopeFlags::LOCAL_SESSION })
    }, summary = |it| Summary {
        screenshots: it.steps.iter().flat_map(BatchStep::screenshots).collect(),
        ..Summary::stopped_by(it.failed.map(|step| step.error))
    };
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn shown(steps: &[(&str, &str)]) -> (Vec<bool>, bool) {
        let step = |&(command, changes): &(&str, &str)| BatchStep {
            line: 1,
            command: command.into(),
            result: json!({ "tab_id": 1, "used_ref": "e1", "changes": changes }),
            notices: Notices::default(),
        };
        Batched { steps: steps.iter().map(step).collect(), ..Default::default() }.changes_shown()
    }

    #[test]
    fn changes_are_shown_unless_they_echo_or_are_out_of_date() {
        let (echo, news) = ("@changes\n  form\n~   @e1 textbox =\"a\"", "@changes\n+ @e2 option");
        assert_eq!(shown(&[("fill", echo), ("fill", news), ("click", echo)]).0, [false, true, true]);
        assert_eq!(shown(&[("click", news), ("click", "@page \"Next\"\n  @e3 link")]).0, [false, true]);
    }

    #[test]
    fn the_latest_changes_always_fit() {
        let long = "+".repeat(EARLIER_CHANGES_BUDGET + 1);
        assert_eq!(
            shown(&[("click", "+"), ("click", &long), ("click", &long)]),
            (vec![false, false, true], true)
        );
    }
}
