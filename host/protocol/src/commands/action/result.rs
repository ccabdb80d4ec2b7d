//! What every action reports.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::TabId;
use crate::text::{one_line, quote};

/// The target of an action, and what was seen to follow from it.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct ActionResult {
    /// The command's name.
    pub action: String,
    pub tab_id: TabId,
    /// The target's ref, without its `@`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub used_ref: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub used_selector: Option<String>,
    /// Whether the page's content, a field's value or selection, focus, a scroll position, the URL or the set of tabs changed.
    pub changed: bool,
    /// False if the page was still reacting when the result was written.
    pub settled: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub navigated_to: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub new_tabs: Vec<NewTab>,
    /// Messages of fields that the browser refused to submit.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub validation: Vec<String>,
    /// The changed part of the page, or the start of the new one, as `observe` writes it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub changes: Option<String>,
}

/// A tab that an action opened. The session holds it.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct NewTab {
    pub tab_id: TabId,
    pub url: String,
}

impl ActionResult {
    /// Writes `<action> ok tab=N target=X <tail>`, then the effects.
    pub(crate) fn write(&self, f: &mut fmt::Formatter, tail: fmt::Arguments) -> fmt::Result {
        write!(f, "{} ok tab={}", self.action, self.tab_id)?;
        match (&self.used_selector, &self.used_ref) {
            (Some(css), _) => write!(f, " target={}", one_line(css))?,
            (None, Some(id)) => write!(f, " target=@{id}")?,
            (None, None) => {}
        }
        write!(f, " {tail}")?;
        self.write_effects(f)
    }

    /// Writes each effect after a line break.
    pub fn write_effects(&self, f: &mut impl fmt::Write) -> fmt::Result {
        if let Some(url) = &self.navigated_to {
            write!(f, "\nnavigated: {}", one_line(url))?;
        }
        for NewTab { tab_id, url } in &self.new_tabs {
            write!(f, "\nnew tab: tab_id={tab_id} url={} (use `bsk tab select {tab_id}`)", one_line(url))?;
        }
        for message in &self.validation {
            write!(f, "\ninvalid: {}", quote(message))?;
        }
        if !self.settled {
            f.write_str("\nstill changing: use `bsk wait` for what you expect")?;
        }
        match &self.changes {
            Some(changes) => write!(f, "\n{changes}"),
            None if self.changed || !self.validation.is_empty() => Ok(()),
            None => f.write_str("\nnothing changed"),
        }
    }
}
