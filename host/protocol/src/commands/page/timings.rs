//! How long a page took to load.

use std::fmt;

use clap::Args;
use serde::{Deserialize, Serialize};

use crate::TabId;
use crate::policy::{CallInfo, ClientPolicy, Policy, ResultInfo, declare, declare_client, declare_replies};
use crate::text::{one_line, shorten};

/// Show how long the page took to load, and its slowest resources
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub struct Timings {}

/// Times run from the start of the navigation. One that the page has not reached is null.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct PageTimings {
    pub tab_id: TabId,
    pub url: String,
    pub title: String,
    pub first_byte_ms: Option<u64>,
    pub first_paint_ms: Option<u64>,
    pub largest_paint_ms: Option<u64>,
    pub dom_ready_ms: Option<u64>,
    pub load_ms: Option<u64>,
    pub resource_count: u64,
    pub slowest: Vec<SlowResource>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct SlowResource {
    /// Without query or fragment.
    pub url: String,
    pub duration_ms: u64,
}

impl PageTimings {
    pub fn marks(&self) -> [(&'static str, Option<u64>); 5] {
        [
            ("first byte", self.first_byte_ms),
            ("first paint", self.first_paint_ms),
            ("largest paint", self.largest_paint_ms),
            ("DOM ready", self.dom_ready_ms),
            ("load", self.load_ms),
        ]
    }
}

impl fmt::Display for PageTimings {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (name, ms) in self.marks() {
            writeln!(f, "{name}: {}", ms.map_or("not reached".into(), |ms| format!("{ms}ms")))?;
        }
        write!(f, "resources: {}", self.resource_count)?;
        let url = |it: &SlowResource| one_line(&shorten(&it.url, 200));
        self.slowest.iter().try_for_each(|it| write!(f, "\n  {}ms {}", it.duration_ms, url(it)))
    }
}

declare! {
    Timings: Policy::PAGE_LOG, |_| CallInfo::plain("Timings");
}

declare_replies! {
    PageTimings: |it| ResultInfo::in_tab(it.tab_id);
}

declare_client! {
    Timings: ClientPolicy::PAGE_LOG;
}
