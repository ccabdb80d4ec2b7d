//! Checking a condition on the page.

use std::fmt;

use clap::Args;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::condition::Condition;
use crate::policy::{
    CallInfo, ClientPolicy, Inputs, Policy, ResultInfo, ScopeFlags, declare, declare_client, declare_replies,
};
use crate::{Error, Reason, Result, TabId, Target};

// A condition, as flags. A doc comment here would become the help of its commands.
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub struct ConditionArgs {
    #[command(flatten)]
    pub target: Target,
    /// The target must not show
    #[arg(long)]
    pub gone: bool,
    /// How many of the target show: 3, ">=2" or 2..5
    #[arg(long, value_name = "N")]
    pub count: Option<String>,
    /// The target's state, such as enabled, disabled, checked, unchecked, expanded or focused
    #[arg(long)]
    pub state: Option<String>,
    /// The target's whole value, or its text if it is no field
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub value: Option<String>,
    /// Part of the target's value or text
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub contains: Option<String>,
    /// Text that must show, anywhere on the page
    #[arg(long, allow_hyphen_values = true)]
    pub text: Option<String>,
    /// Text that must not show
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub no_text: Option<String>,
    /// Part of the URL; * is a wildcard
    #[arg(long)]
    pub url: Option<String>,
    /// Part of the title
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub title: Option<String>,
    /// A response that came: "[METHOD] URL [STATUS]", as in "POST /orders 2xx"
    #[arg(long)]
    pub response: Option<String>,
    /// The page has logged no error
    #[arg(long)]
    pub no_console_errors: bool,
    /// No request open for 500ms
    #[arg(long)]
    pub network_idle: bool,
    /// JSON with these flags as keys, and all, any and not; or a file of it, or - for standard input
    #[arg(long)]
    pub contract: Option<String>,
}

impl ConditionArgs {
    /// All that the flags ask, as one condition. A file has been read into `contract` by then.
    pub fn to_condition(&self) -> Result<Condition> {
        let Target { target, reference, selector, role, name, label, by_text } = &self.target;
        let texts = [
            ("target", target),
            ("ref", reference),
            ("selector", selector),
            ("role", role),
            ("name", name),
            ("label", label),
            ("by_text", by_text),
            ("count", &self.count),
            ("state", &self.state),
            ("value", &self.value),
            ("contains", &self.contains),
            ("text", &self.text),
            ("no_text", &self.no_text),
            ("url", &self.url),
            ("title", &self.title),
            ("response", &self.response),
        ];
        let switches = [
            ("gone", self.gone),
            ("no_console_errors", self.no_console_errors),
            ("network_idle", self.network_idle),
        ];
        let mut flags = Map::new();
        for (key, text) in texts {
            text.iter().for_each(|text| _ = flags.insert(key.into(), text.as_str().into()));
        }
        for (key, _) in switches.into_iter().filter(|(_, on)| *on) {
            flags.insert(key.into(), true.into());
        }
        if self.gone {
            self.target.required()?;
        }
        let mut parts = Vec::new();
        if !flags.is_empty() {
            parts.push(Condition::from_json(&Value::Object(flags))?);
        }
        parts.extend(self.contract.as_deref().map(Condition::parse).transpose()?);
        let nothing = || {
            Error::new(Reason::InvalidArgument, "no condition was given")
                .with_hint("Pass a target, --text, --no-text, --url, --title, --response or --contract.")
        };
        Condition::all_of(parts).ok_or_else(nothing)?.bounded()
    }
}

// Where the logs begin to count. A doc comment here would become the help of its commands.
#[derive(Debug, Clone, Copy, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub struct LogStart {
    /// Count only responses, or console errors, after this entry of `network` or `console`
    #[arg(long, value_name = "SEQUENCE")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub since: Option<u64>,
    /// The entry of `console`, when --since is that of `network`
    #[arg(long, value_name = "SEQUENCE")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub console_since: Option<u64>,
}

/// Check that everything given holds, waiting for it if need be; a target must show
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
pub struct AssertSince {
    #[command(flatten)]
    #[serde(flatten)]
    pub conditions: ConditionArgs,
    #[command(flatten)]
    #[serde(flatten)]
    pub start: LogStart,
}

/// [`AssertSince`] as it was first released.
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Assert {
    #[command(flatten)]
    pub conditions: ConditionArgs,
}

impl From<&Condition> for Assert {
    fn from(contract: &Condition) -> Self {
        Self {
            conditions: ConditionArgs {
                contract: Some(contract.to_json().to_string()),
                ..Default::default()
            },
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CheckStatus {
    Passed,
    Failed,
    /// It could not be seen, so neither it nor its opposite passes.
    Unknown,
}

/// What was found for one fact of a condition.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CheckResult {
    pub expected: String,
    pub actual: String,
    pub verdict: CheckStatus,
}

/// An `assertion_failed` has `expected` and `checks` in its data too, and `actual`.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Asserted {
    pub tab_id: TabId,
    pub waited_ms: u64,
    /// The condition in plain words.
    pub expected: String,
    /// The facts that decided it.
    pub checks: Vec<CheckResult>,
}

impl fmt::Display for Asserted {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "assert ok tab={} waited_ms={}", self.tab_id, self.waited_ms)?;
        self.checks.iter().try_for_each(|check| write!(f, "\npassed: {}", check.expected))
    }
}

declare! {
    AssertSince: Policy::PAGE_CHECK, |_| CallInfo::plain("Check the page");
}

declare_replies! {
    Asserted: |it| ResultInfo::in_tab(it.tab_id);
}

declare_client! {
    AssertSince: ClientPolicy { flags: ScopeFlags { evidence: true, ..ScopeFlags::PAGE_READ }, ..ClientPolicy::CHECK },
        inputs = |it| Inputs { condition: Some(&mut it.conditions), ..Default::default() };
}
