//! Arranging the Agent Window.

use std::fmt;

use clap::Args;
use clap::builder::RangedI64ValueParser;
use serde::{Deserialize, Serialize};

use crate::WindowId;

pub(crate) fn window_side() -> RangedI64ValueParser<u32> {
    clap::value_parser!(u32).range(100..=7680)
}

/// Resize the Agent Window
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub struct WindowResize {
    /// Window width
    #[arg(long, value_parser = window_side())]
    pub width: u32,
    /// Window height
    #[arg(long, value_parser = window_side())]
    pub height: u32,
}

/// The size that the window really took.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct WindowResized {
    pub window_id: WindowId,
    pub width: u32,
    pub height: u32,
}

impl fmt::Display for WindowResized {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "resized window_id={} width={} height={}", self.window_id, self.width, self.height)
    }
}
