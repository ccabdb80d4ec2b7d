//! Writing a session to a file, and taking it up again.

use std::fmt;

use clap::Args;
use serde::{Deserialize, Serialize};

use crate::policy::{ClientPolicy, HelpGroup, InBatch, ScopeFlags, Summary, declare_client};
use crate::text::{one_line, quote, shorten};
use crate::{Reason, TabId};

/// Write the session's tabs, notes and trace to a file; never cookies
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub struct SessionExport {
    /// Write to this file
    #[arg(long, value_name = "FILE")]
    pub out: String,
    /// Replace the file if it exists
    #[arg(long)]
    pub overwrite: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct SessionExported {
    pub path: String,
    pub tab_count: usize,
    pub note_count: usize,
    pub step_count: usize,
}

impl fmt::Display for SessionExported {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { path, tab_count, note_count, step_count } = self;
        write!(f, "exported tabs={tab_count} notes={note_count} steps={step_count} to {}", one_line(path))
    }
}

/// Write the session's tabs, notes and trace to a file; never cookies
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
pub struct ExportSession {
    #[command(flatten)]
    #[serde(flatten)]
    pub file: SessionExport,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ExportedSession {
    #[serde(flatten)]
    pub file: SessionExported,
    /// Why steps are missing from its trace, if any are.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub incomplete: Option<String>,
}

impl fmt::Display for ExportedSession {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.file.fmt(f)?;
        self.incomplete.iter().try_for_each(|why| write!(f, "\nincomplete: {}", one_line(why)))
    }
}

/// Open an exported session's tabs in this one, and take over its notes and trace; no step is run
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub struct SessionImport {
    /// What `session export` wrote
    #[arg(value_name = "FILE")]
    pub file: String,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct SessionImported {
    pub tabs: Vec<ReopenedTab>,
    pub failed: Vec<UnopenedTab>,
    /// Not `notes`, which any result may have.
    pub session_notes: Vec<String>,
    pub step_count: usize,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ReopenedTab {
    pub tab_id: TabId,
    pub url: String,
    pub current: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct UnopenedTab {
    pub url: String,
    pub reason: Reason,
    pub message: String,
}

impl fmt::Display for SessionImported {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let short = |text: &str| one_line(&shorten(text, 300));
        write!(f, "imported tabs={} steps={}", self.tabs.len(), self.step_count)?;
        for ReopenedTab { tab_id, url, current } in &self.tabs {
            write!(f, "\ntab_id={tab_id}{} url={}", if *current { " current" } else { "" }, short(url))?;
        }
        for UnopenedTab { url, message, .. } in &self.failed {
            write!(f, "\nfailed {}: {}", short(url), short(message))?;
        }
        self.session_notes
            .iter()
            .try_for_each(|note| write!(f, "\nearlier note: {}", quote(&shorten(note, 300))))
    }
}

declare_client! {
    ExportSession: ClientPolicy { paths: &["out"], ..ClientPolicy::new(HelpGroup::Sessions, ScopeFlags::LOCAL_SESSION) },
        summary = |it| Summary::wrote(it.file.path);
    SessionImport: ClientPolicy {
        paths: &["file"],
        in_batch: InBatch::Never,
        ..ClientPolicy::new(HelpGroup::Sessions, ScopeFlags::LOCAL_SESSION)
    }, summary = |it| Summary {
        exit_code: it.failed.first().map_or(0, |tab| tab.reason.code().exit_code()),
        ..Default::default()
    };
}
