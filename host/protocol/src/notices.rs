use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use crate::commands::DownloadInfo;
use crate::text::{one_line, quote};
use crate::{FromPerson, TabId, WindowId};

/// What happened around a command. Its fields join any result's JSON, and its lines follow the plain output.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Notices {
    /// The action's `--expect` in plain words, once it has passed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected: Option<String>,
    /// The action was not repeated: the result is that of the first attempt with its `--once` key.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub first_attempt: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub dialogs: Vec<Dialog>,
    /// Popups of the session that have closed since its last result.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub closed_tabs: Vec<ClosedTab>,
    /// After our window had focus: whether the person's window has it again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub focus_restored: Option<bool>,
    #[serde(flatten)]
    pub running: Option<LivenessLevel>,
    #[serde(flatten)]
    pub whereabouts: Option<BrowserLocation>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub from_person: Vec<FromPerson>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub downloads: Vec<DownloadInfo>,
    /// A site that the session has reached for the first time. The client puts the flows known there in its place.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub arrived_at: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DialogAnswer {
    #[default]
    Dismiss,
    Accept,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Dialog {
    pub tab_id: TabId,
    /// `alert`, `confirm`, `prompt` or `beforeunload`.
    #[serde(rename = "type")]
    pub kind: String,
    pub message: String,
    pub url: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default_prompt: Option<String>,
    /// `accepted` or `dismissed`.
    pub handled: String,
    pub sequence: u64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ClosedTab {
    pub tab_id: TabId,
    /// Where it last was.
    pub url: String,
}

/// Where a change was made.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct BrowserLocation {
    pub browser_instance_id: String,
    pub browser_label: String,
    pub agent_window_id: Option<WindowId>,
    /// The client sets it when other profiles are connected. Only then is this worth a line of plain output.
    #[serde(skip)]
    pub among_several: bool,
}

impl BrowserLocation {
    fn line(&self) -> Option<String> {
        let browser = if self.browser_label.is_empty() {
            self.browser_instance_id.clone()
        } else {
            quote(&self.browser_label)
        };
        let window = self.agent_window_id.map(|id| format!(" window_id={id}")).unwrap_or_default();
        self.among_several.then(|| format!("in browser={browser}{window}"))
    }
}

/// What keeps a page running.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Liveness {
    Visible,
    /// Hidden, and driven by the worker's clock.
    Simulated,
    /// The same, but what the page set up before the lease is out of reach.
    Partial,
    Live,
    Foreground,
}

impl Liveness {
    /// The note for a session whose page has come to run in this way. Who asks for the foreground knows of it.
    pub fn news(self) -> Option<&'static str> {
        match self {
            Self::Visible => Some("the page is in sight again"),
            Self::Simulated => Some("the page is out of sight, and Lendtab keeps it running"),
            Self::Partial => Some(
                "the page is out of sight, and Lendtab keeps it running, but not what it had set up before",
            ),
            Self::Live => Some("the page is kept live, and runs even out of sight"),
            Self::Foreground => None,
        }
    }
}

/// A [`Liveness`] with its number, from 1 to 4, which JSON and `status` call `rung`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct LivenessLevel {
    pub rung: u8,
    pub liveness: Liveness,
}

impl From<Liveness> for LivenessLevel {
    fn from(liveness: Liveness) -> Self {
        let rung = match liveness {
            Liveness::Visible => 1,
            Liveness::Simulated | Liveness::Partial => 2,
            Liveness::Live => 3,
            Liveness::Foreground => 4,
        };
        Self { rung, liveness }
    }
}

impl std::fmt::Display for LivenessLevel {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "rung {}: {}", self.rung, format!("{:?}", self.liveness).to_lowercase())
    }
}

impl Notices {
    /// Adds what happened between commands.
    pub fn absorb(&mut self, other: Self) {
        self.dialogs.extend(other.dialogs);
        self.closed_tabs.extend(other.closed_tabs);
        self.focus_restored = self.focus_restored.or(other.focus_restored);
        self.notes.extend(other.notes);
    }

    /// Takes out the note that the page runs in another way than before, which is no part of a result.
    pub fn take_liveness_news(&mut self) -> Option<String> {
        use Liveness::{Live, Partial, Simulated, Visible};
        let is_news =
            |note: &str| [Visible, Simulated, Partial, Live].iter().any(|it| it.news() == Some(note));
        self.notes.extract_if(.., |note| is_news(note)).last()
    }

    pub fn lines(&self) -> Vec<String> {
        let dialogs = self.dialogs.iter().map(|Dialog { kind, message, handled, .. }| {
            let could_accept = handled == "dismissed" && kind != "alert";
            let advice = if could_accept { " (to say yes, repeat with --dialog accept)" } else { "" };
            format!("dialog: {} {} {handled}{advice}", one_line(kind), quote(message))
        });
        let closed = self
            .closed_tabs
            .iter()
            .map(|it| format!("closed tab: tab_id={} url={}", it.tab_id, one_line(&it.url)));
        let focus = self.focus_restored.map(|restored| format!("focus_restored={restored}"));
        let notes = self.notes.iter().map(|note| format!("note: {}", one_line(note)));
        let downloads = self.downloads.iter().map(ToString::to_string);
        let expected = self.expected.iter().map(|words| format!("as expected: {}", one_line(words)));
        let first =
            self.first_attempt.then(|| "not repeated: this is the result of the first attempt".into());
        first
            .into_iter()
            .chain(expected)
            .chain(dialogs)
            .chain(downloads)
            .chain(closed)
            .chain(focus)
            .chain(self.whereabouts.as_ref().and_then(BrowserLocation::line))
            .chain(notes)
            .chain(self.from_person.iter().map(ToString::to_string))
            .collect()
    }
}
