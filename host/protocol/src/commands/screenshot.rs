//! Pictures of a page.

use std::fmt;

use clap::Args;
use serde::{Deserialize, Serialize};

use crate::{TabId, Target};

/// Save a picture of the viewport or of one element, and print its path
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub struct Screenshot {
    #[command(flatten)]
    pub target: Target,
    /// Write to this file
    #[arg(long, value_name = "FILE")]
    pub out: Option<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Picture {
    pub tab_id: TabId,
    pub width: u32,
    pub height: u32,
    /// `png` or `jpeg`.
    pub format: String,
    pub byte_size: usize,
    /// The picture in base64, until the client has written it to `path`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub data: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
}

impl fmt::Display for Picture {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.path {
            Some(path) => f.write_str(path),
            None => write!(f, "tab={} {}x{} {}", self.tab_id, self.width, self.height, self.format),
        }
    }
}
