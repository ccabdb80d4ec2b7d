//! Waiting.

use std::fmt;

use clap::Args;
use serde::{Deserialize, Serialize};

use crate::Millis;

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
