//! Reading a page.

use std::fmt;

use clap::Args;
use serde::{Deserialize, Serialize};

use crate::text::printable;
use crate::{TabId, Target};

/// Show the page as text, with a ref for each control
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub struct Observe {
    /// Size limit, 0 for none [default: 6000]
    #[arg(long)]
    pub max_tokens: Option<usize>,
    /// Nesting limit
    #[arg(long)]
    pub max_depth: Option<usize>,
}

/// Like observe, with no size limit
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub struct Snapshot {
    /// Size limit
    #[arg(long)]
    pub max_tokens: Option<usize>,
    /// Nesting limit
    #[arg(long)]
    pub max_depth: Option<usize>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct PageText {
    pub tab_id: TabId,
    pub text: String,
    pub ref_count: usize,
    pub truncated: bool,
}

impl fmt::Display for PageText {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// Print the HTML of the page or of one element
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub struct GetHtml {
    #[command(flatten)]
    pub target: Target,
    /// Size limit in bytes
    #[arg(long, default_value_t = 524_288)]
    pub max_bytes: usize,
    /// Write to this file
    #[arg(long, value_name = "FILE")]
    pub out: Option<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Html {
    pub tab_id: TabId,
    pub html: String,
    pub truncated: bool,
    /// The size before any cut.
    pub byte_size: usize,
    /// Where the client wrote it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
}

impl fmt::Display for Html {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.path {
            Some(_) => {
                write!(f, "tab={} bytes={} truncated={}", self.tab_id, self.html.len(), self.truncated)
            }
            None => f.write_str(&printable(&self.html)),
        }
    }
}
