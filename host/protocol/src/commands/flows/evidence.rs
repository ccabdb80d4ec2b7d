//! Saving evidence of a session, for a person to read.

use std::fmt;

use clap::Args;
use serde::{Deserialize, Serialize};

use crate::Reason;
use crate::policy::{ClientPolicy, HelpGroup, ScopeFlags, Summary, declare_client};
use crate::text::one_line;

/// Save the page, its logs, the assertions and the trace, with an HTML report
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub struct Evidence {
    /// A new or empty folder
    #[arg(long, value_name = "DIR")]
    pub out: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct EvidenceSaved {
    pub path: String,
    pub report: String,
    pub verdict: Conclusion,
    pub missing: Vec<MissingPart>,
}

/// What the session's assertions say of it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Conclusion {
    /// Every assertion passed, or passed when it was tried again.
    Passed,
    /// The last assertion passed, but an earlier one never did.
    Mixed,
    Failed,
    /// Nothing was asserted, or something was done after the last assertion.
    Unchecked,
    /// Steps are missing from the record, and an assertion that failed may be among them.
    Incomplete,
    /// They passed, but some were of a page that had mocked answers or was made to be offline.
    PassedWithMocks,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct MissingPart {
    pub part: String,
    pub reason: Reason,
    pub message: String,
}

impl fmt::Display for EvidenceSaved {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let verdict = serde_json::json!(self.verdict).as_str().unwrap_or_default().to_owned();
        write!(f, "evidence verdict={verdict} report={}", one_line(&self.report))?;
        self.missing.iter().try_for_each(|it| write!(f, "\nmissing {}: {}", it.part, one_line(&it.message)))
    }
}

declare_client! {
    Evidence: ClientPolicy {
        paths: &["out"],
        ..ClientPolicy::new(HelpGroup::Checking, ScopeFlags { tab: true, ..ScopeFlags::LOCAL_SESSION })
    }, summary = |it| Summary::wrote(it.path);
}
