//! Waiting.

use std::fmt;

use clap::Args;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{ConditionArgs, LogStart};
use crate::condition::Condition;
use crate::policy::{
    CallInfo, ClientPolicy, HelpGroup, Inputs, Policy, ResultInfo, ScopeFlags, declare, declare_client,
    declare_replies,
};
use crate::{Millis, Result, TabId};

/// Wait for a fixed time, at most 5m
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub struct WaitMs {
    /// Such as 500ms or 2s
    pub duration: Millis,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Waited {
    pub waited_ms: u64,
}

impl fmt::Display for Waited {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "waited_ms={}", self.waited_ms)
    }
}

/// Wait until everything given holds; a target must become visible
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
pub struct WaitSince {
    #[command(flatten)]
    #[serde(flatten)]
    pub conditions: ConditionArgs,
    #[command(flatten)]
    #[serde(flatten)]
    pub start: LogStart,
    /// Also wait until the text of the target, or of the page, has not changed for this long, such as 2s
    #[arg(long, value_name = "DURATION")]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stable: Option<Millis>,
}

impl WaitSince {
    /// What must hold. `--stable` needs nothing else.
    pub fn condition(&self) -> Result<Option<Condition>> {
        (!self.is_only_stable()).then(|| self.conditions.to_condition()).transpose()
    }

    fn is_only_stable(&self) -> bool {
        self.stable.is_some() && json!(self.conditions) == json!(ConditionArgs::default())
    }
}

/// [`WaitSince`] as it was first released.
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Wait {
    #[command(flatten)]
    pub conditions: ConditionArgs,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct ConditionMet {
    pub tab_id: TabId,
    pub waited_ms: u64,
    /// The element waited for, as `observe` writes it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub found: Option<String>,
}

impl fmt::Display for ConditionMet {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "wait ok tab={} waited_ms={}", self.tab_id, self.waited_ms)?;
        self.found.iter().try_for_each(|found| write!(f, "\n{found}"))
    }
}

declare! {
    WaitSince: Policy::PAGE_CHECK, |_| CallInfo::plain("Wait for the page");
}

declare_replies! {
    ConditionMet: |it| ResultInfo::in_tab(it.tab_id);
}

declare_client! {
    WaitSince: ClientPolicy::CHECK, inputs = |it| Inputs { condition: (!it.is_only_stable()).then_some(&mut it.conditions), ..Default::default() };
    WaitMs: ClientPolicy::new(HelpGroup::Checking, ScopeFlags::NONE);
}
