//! The faults of a page that can be measured.

use std::fmt;

use clap::Args;
use serde::{Deserialize, Serialize};

use crate::policy::{
    CallInfo, ClientPolicy, HelpGroup, Policy, ResultInfo, declare, declare_client, declare_replies,
};
use crate::text::one_line;
use crate::{TabId, Target};

/// List broken images, sideways overflow, low contrast and controls with no name, with refs
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Audit {
    #[command(flatten)]
    pub target: Target,
    /// Most findings of each kind, 0 for all [default: 10]
    #[arg(long)]
    pub limit: Option<usize>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Audited {
    pub tab_id: TabId,
    pub viewport_width: i32,
    /// With those that the limit leaves out.
    pub total: usize,
    pub findings: Vec<AuditFinding>,
    pub truncated: bool,
    /// What could not be judged.
    pub unchecked: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Fault {
    BrokenImage,
    Overflow,
    LowContrast,
    NoName,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct AuditFinding {
    pub kind: Fault,
    #[serde(rename = "ref")]
    pub reference: String,
    /// As `observe` writes it.
    pub element: String,
    pub detail: String,
}

impl fmt::Display for Audited {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "audit tab={} width={} findings={}", self.tab_id, self.viewport_width, self.total)?;
        for AuditFinding { kind, element, detail, .. } in &self.findings {
            let heading = match kind {
                Fault::BrokenImage => "broken image",
                Fault::Overflow => "too wide",
                Fault::LowContrast => "low contrast",
                Fault::NoName => "no name",
            };
            write!(f, "\n{heading}: {}", one_line(element))?;
            if !detail.is_empty() {
                write!(f, " - {}", one_line(detail))?;
            }
        }
        if self.truncated {
            write!(
                f,
                "\nnote: {} more; --limit 0 lists all",
                self.total.saturating_sub(self.findings.len())
            )?;
        }
        self.unchecked.iter().try_for_each(|what| write!(f, "\nnot checked: {}", one_line(what)))
    }
}

declare! {
    Audit: Policy::PAGE_READ, |it| CallInfo::on("Audit", &it.target);
}

declare_replies! {
    Audited: |it| ResultInfo::in_tab(it.tab_id);
}

declare_client! {
    Audit: ClientPolicy { help: HelpGroup::Debugging, ..ClientPolicy::READ };
}
