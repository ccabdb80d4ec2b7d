//! Running JavaScript in a page.

use std::fmt;

use clap::{Args, value_parser};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::imitation::{further_lines, label_page_text};
use crate::policy::{
    CallInfo, ClientPolicy, Ending, HelpGroup, Policy, Prints, ResultInfo, ScopeFlags, Shows, Summary,
    Wording, declare, declare_client, declare_replies,
};
use crate::text::{printable, safe_json};
use crate::{Error, Query, Reason, TabId, Target};

/// Run JavaScript in the page and print its value
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct EvaluateCode {
    /// An expression, or statements that end in one; await and return work. A target is `element` in it
    #[arg(required_unless_present = "file")]
    pub expression: Option<String>,
    #[command(flatten)]
    pub target: Target,
    /// Run this script first, such as a library that the expression calls; - is standard input
    #[arg(long, value_name = "FILE")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// Wait for a promise's value [default: true]
    #[arg(long, value_name = "BOOL")]
    pub await_promise: Option<bool>,
    /// With false, give only the type of an object [default: true]
    #[arg(long, value_name = "BOOL")]
    pub return_by_value: Option<bool>,
    /// Cut the value at about this length [default: 1000000]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=8_000_000))]
    pub max_chars: Option<u32>,
}

impl EvaluateCode {
    /// Puts the text of `--file` before the expression. A ref in the expression's place is the target.
    pub fn begin_with(&mut self, script: &str) {
        let is_target = |it: &mut String| matches!(Query::from_positional(it), Query::Ref(_));
        if matches!(self.target.optional(), Ok(None)) {
            self.target.target = self.expression.take_if(is_target);
        }
        let expression = self.expression.take().map(|it| format!("\n;{it}")).unwrap_or_default();
        self.expression = Some(format!("{}{expression}", script.trim_end()));
    }
}

/// [`EvaluateCode`] as it was first released.
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub struct Evaluate {
    /// An expression, or statements that end in one; await and return work
    pub expression: String,
    /// Wait for a promise's value [default: true]
    #[arg(long, value_name = "BOOL")]
    pub await_promise: Option<bool>,
    /// With false, give only the type of an object [default: true]
    #[arg(long, value_name = "BOOL")]
    pub return_by_value: Option<bool>,
    /// Cut the value at about this length [default: 1000000]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=8_000_000))]
    pub max_chars: Option<u32>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Evaluated {
    pub tab_id: TabId,
    pub ok: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Thrown>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub truncated: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Thrown {
    pub text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<u32>,
}

impl fmt::Display for Thrown {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let place: Vec<_> = self.line.iter().chain(&self.column).map(u32::to_string).collect();
        let place = if place.is_empty() { String::new() } else { format!(" at {}", place.join(":")) };
        write!(f, "threw{place}: {}", further_lines(&self.text))
    }
}

impl fmt::Display for Evaluated {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (&self.error, self.value.as_ref().unwrap_or(&Value::Null)) {
            (Some(thrown), _) => thrown.fmt(f),
            (None, Value::String(text)) => f.write_str(&label_page_text(&printable(text))),
            (None, value) => f.write_str(&safe_json(&value.to_string())),
        }
    }
}

declare! {
    EvaluateCode: Policy {
        runs_script: true,
        shows: Shows::ScriptData,
        secret_argument: Some("/expression"),
        ..Policy::PAGE_WRITE
    }, |it| CallInfo::worded(Wording::VerbOr("Run a script on", "Run a script in the page")).at(&it.target);
}

declare_replies! {
    Evaluated: |it| ResultInfo {
        ending: if it.ok { Ending::Done } else { Ending::ScriptFailed },
        ..ResultInfo::in_tab(it.tab_id)
    };
}

declare_client! {
    EvaluateCode: ClientPolicy {
        prints: Prints::BareValue,
        paths: &["file"],
        ..ClientPolicy::new(HelpGroup::Debugging, ScopeFlags::PAGE_WRITE)
    },
        summary = |it| Summary {
            script_threw: !it.ok,
            is_cut: it.truncated,
            shortfall: it.error.map(|thrown| Error::new(Reason::BrowserError, format!("the script {thrown}")).with_hint("Mend the script. What it did before it threw stands.")),
            ..Default::default()
        };
}
