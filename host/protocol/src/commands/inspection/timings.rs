//! How long a page took to load.

use std::fmt;

use clap::Args;
use serde::{Deserialize, Serialize};

use crate::TabId;
use crate::policy::{CallInfo, ClientPolicy, Policy, ResultInfo, declare, declare_client, declare_replies};
use crate::text::{one_line, shorten};

/// Show how long the page took to load, its slowest resources and its web vitals
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ReadTimings {}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct PageSpeed {
    #[serde(flatten)]
    pub timings: PageTimings,
    #[serde(default)]
    pub vitals: Vitals,
}

/// By the names that the field gives them.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Vitals {
    pub lcp: Vital,
    pub cls: Vital,
    pub inp: Vital,
    pub tbt: Vital,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Vital {
    /// In milliseconds, but for CLS. Null if it could not be measured.
    pub value: Option<f64>,
    pub rating: Option<Rating>,
    /// The element behind it, or why it is missing or partial.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub detail: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Rating {
    Good,
    NeedsImprovement,
    Poor,
}

impl Vitals {
    /// Each one's name, with its figure and what there is to say of it.
    pub fn rows(&self) -> [(&'static str, String); 4] {
        let Self { lcp, cls, inp, tbt } = self;
        [("LCP", lcp, "ms"), ("CLS", cls, ""), ("INP", inp, "ms"), ("TBT", tbt, "ms")].map(
            |(name, vital, unit)| {
                let rating = match vital.rating {
                    Some(Rating::Good) => " good",
                    Some(Rating::NeedsImprovement) => " needs improvement",
                    Some(Rating::Poor) => " poor",
                    None => "",
                };
                let figure =
                    vital.value.map_or("not measured".into(), |value| format!("{value}{unit}{rating}"));
                let detail = Some(one_line(&vital.detail)).filter(|it| !it.is_empty());
                (name, figure + &detail.map(|it| format!(" ({it})")).unwrap_or_default())
            },
        )
    }
}

impl fmt::Display for PageSpeed {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.timings.fmt(f)?;
        self.vitals.rows().iter().try_for_each(|(name, text)| write!(f, "\n{name}: {text}"))
    }
}

/// [`ReadTimings`] as it was first released.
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
    ReadTimings: Policy::PAGE_LOG, |_| CallInfo::plain("Timings");
}

declare_replies! {
    PageSpeed: |it| ResultInfo::in_tab(it.timings.tab_id);
}

declare_client! {
    ReadTimings: ClientPolicy::PAGE_LOG;
}
