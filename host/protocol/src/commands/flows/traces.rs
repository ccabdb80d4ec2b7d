//! Exporting, recording and replaying traces.

use std::fmt;

use clap::{Args, ValueEnum};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::policy::{
    CallInfo, ClientPolicy, HelpGroup, InBatch, PageNeed, Policy, Prints, ResultInfo, ScopeFlags, Summary,
    declare, declare_client, declare_replies,
};
use crate::text::{one_line, safe_json};
use crate::trace::{Descriptor, Op, Trace};
use crate::{Error, Notices};

/// Begins the note on a step that failed both in its trace and in a replay, which therefore goes on.
pub const AS_RECORDED: &str = "as when it was recorded: ";

/// [`ExportTraceAs`] as it was first released.
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub struct ExportTrace {
    /// Write it here instead of printing it
    #[arg(long, value_name = "FILE")]
    pub out: Option<String>,
}

/// Export the session's steps, for replay or as a test; also after it has stopped
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ExportTraceAs {
    #[command(flatten)]
    #[serde(flatten)]
    pub export: ExportTrace,
    /// A trace for replay, or a test for @playwright/test
    #[arg(long, value_enum, default_value_t)]
    pub format: TraceFormat,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TraceFormat {
    #[default]
    Json,
    Playwright,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct TraceExported {
    #[serde(flatten)]
    pub traced: Traced,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub test: Option<GeneratedTest>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct GeneratedTest {
    pub code: String,
    /// The environment variables that it needs.
    pub variables: Vec<String>,
    /// The steps at which it throws until someone writes them, each with the reason.
    pub untranslated: Vec<String>,
    /// What else it does not prove.
    pub warnings: Vec<String>,
}

impl fmt::Display for TraceExported {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Some(test) = &self.test else { return self.traced.fmt(f) };
        // The code says all of the rest itself.
        let Some(path) = &self.traced.output else { return f.write_str(&test.code) };
        write!(f, "wrote {} steps={}", one_line(path), self.traced.trace.steps.len())?;
        if !test.variables.is_empty() {
            write!(f, "\nthe test needs in its environment: {}", test.variables.join(", "))?;
        }
        test.untranslated.iter().try_for_each(|step| write!(f, "\nnot translated: {}", one_line(step)))?;
        test.warnings.iter().try_for_each(|warning| write!(f, "\nwarning: {}", one_line(warning)))
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Traced {
    /// The file that was written.
    pub output: Option<String>,
    pub trace: Trace,
    /// After a recording.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub window_closed: Option<bool>,
}

impl fmt::Display for Traced {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Some(path) = &self.output else {
            let json = serde_json::to_string(&self.trace).map_err(|_| fmt::Error)?;
            return f.write_str(&safe_json(&json));
        };
        write!(f, "wrote {} steps={}", one_line(path), self.trace.steps.len())?;
        for (heading, redacted) in [("replay may --set", false), ("replay must --set", true)] {
            let mut names: Vec<&str> = Vec::new();
            for step in self.trace.steps.iter().filter(|step| step.redacted == redacted) {
                names.extend(step.variable.as_deref().filter(|name| !names.contains(name)));
            }
            if !names.is_empty() {
                write!(f, "\n{heading}: {}", one_line(&names.join(", ")))?;
            }
        }
        self.trace.incomplete.iter().try_for_each(|why| write!(f, "\nincomplete: {}", one_line(why)))
    }
}

/// Open a window, record what the person does in it, and wait until they finish
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub struct RecordStart {
    /// The page to begin on [default: https://example.com/]
    #[arg(long)]
    pub url: Option<String>,
    /// Ask to borrow this tab of the person's, and begin there
    #[arg(long = "tab-id", value_name = "TAB")]
    pub borrow: Option<crate::TabId>,
    /// Browser id or label
    #[arg(long)]
    pub browser: Option<String>,
    /// What the demonstration is of, shown to the person
    #[arg(long, value_name = "TEXT")]
    pub purpose: Option<String>,
    #[command(flatten)]
    pub destination: RecordStop,
}

/// End the recording, or fetch the last one
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub struct RecordStop {
    /// Where to write the trace [default: trace.json]
    #[arg(long = "output", alias = "out", value_name = "FILE")]
    pub out: Option<String>,
}

// The values that a replay enters. A doc comment here would become the help of its commands.
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub struct Overrides {
    /// Enter another value; repeat for each
    #[arg(long, value_name = "NAME=VALUE")]
    pub set: Vec<String>,
    /// The same, from an environment variable
    #[arg(long, value_name = "NAME=VARIABLE")]
    pub set_env: Vec<String>,
    /// The same, from a file, or from standard input with -
    #[arg(long, value_name = "NAME=FILE")]
    pub set_file: Vec<String>,
}

/// Run a trace's steps, and stop at the first that cannot be done as recorded
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub struct Replay {
    /// A flow's name, a trace's file, - for standard input, or its JSON
    pub trace: String,
    #[command(flatten)]
    pub overrides: Overrides,
    /// Begin at this step, on the page as it is
    #[arg(long, value_name = "STEP")]
    pub from: Option<usize>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Replayed {
    /// The steps that were done or skipped.
    pub steps: Vec<ReplayedStep>,
    /// How many were to run.
    pub total: usize,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failed: Option<StoppedStep>,
    /// Where the last step left its tab.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub final_url: Option<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct ReplayedStep {
    /// The step's `id` in the trace.
    pub id: usize,
    pub op: Op,
    pub summary: String,
    /// Its target as it is now.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub found: Option<Descriptor>,
    /// An assertion that had failed when it was recorded.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub skipped: bool,
    #[serde(flatten)]
    pub notices: Notices,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct StoppedStep {
    /// 0 if the first page did not load.
    pub id: usize,
    pub op: Op,
    pub summary: String,
    /// Its target, if that was found and the action then failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub found: Option<Descriptor>,
    #[serde(flatten)]
    pub error: Error,
}

impl fmt::Display for Replayed {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for ReplayedStep { id, summary, skipped, notices, .. } in &self.steps {
            let ending = match skipped {
                true => "skipped",
                false if notices.notes.iter().any(|note| note.starts_with(AS_RECORDED)) => {
                    "failed as recorded"
                }
                false => "ok",
            };
            writeln!(f, "{id}: {} {ending}", one_line(summary))?;
            notices.lines().iter().try_for_each(|line| writeln!(f, "  {line}"))?;
        }
        let Some(StoppedStep { id, summary, error, .. }) = &self.failed else {
            write!(f, "replay ok steps={}", self.total)?;
            return self.final_url.iter().try_for_each(|url| write!(f, " url={}", one_line(url)));
        };
        writeln!(f, "{id}: {} failed\n  {}", one_line(summary), error.to_string().replace('\n', "\n  "))?;
        let left = self.total.saturating_sub(self.steps.len() + usize::from(*id > 0));
        write!(f, "replay stopped at step {id}: {} done, {left} not run", self.steps.len())
    }
}

/// Wait for the one element that a trace describes
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub struct Locate {
    #[arg(skip)]
    pub wanted: Option<Descriptor>,
    /// The site that the tab must be on.
    #[arg(skip)]
    pub origin: Option<String>,
    /// Do not wait for it.
    #[arg(skip)]
    pub may_be_gone: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Located {
    pub reference: Option<String>,
    pub found: Option<Descriptor>,
}

impl fmt::Display for Located {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.reference.as_deref().unwrap_or_default())
    }
}

/// Name the session's journal, once the host has all that came before
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub struct JournalSync {
    /// A trace whose steps are to be added first.
    #[arg(skip)]
    pub import: Option<Value>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct JournalName {
    /// Tells the session from others of its name.
    pub created_at_ms: u64,
}

impl fmt::Display for JournalName {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.created_at_ms)
    }
}

/// Name the session's journal and count its entries, once the host has all that came before
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
pub struct CountJournal {
    #[command(flatten)]
    #[serde(flatten)]
    pub sync: JournalSync,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct JournalCount {
    #[serde(flatten)]
    pub name: JournalName,
    /// How many the extension has sent. Each has its `number`, from 1.
    #[serde(default)]
    pub entries: u64,
}

impl fmt::Display for JournalCount {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.name.fmt(f)
    }
}

/// Record the person in the session's tabs, until the session ends
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub struct RecordPerson {
    #[arg(skip)]
    pub purpose: String,
    /// Wait for the end, which comes as the error of a stopped session.
    #[arg(skip)]
    pub wait: bool,
}

declare! {
    Locate: Policy { needs: PageNeed::Answer, ..Policy::INTERNAL }, |_| CallInfo::default();
    CountJournal: Policy::INTERNAL, |_| CallInfo::default();
    RecordPerson: Policy::INTERNAL, |_| CallInfo::default();
}

declare_replies! {
    Located, JournalName, JournalCount: |_| ResultInfo::default();
}

const RECORDING: ClientPolicy = ClientPolicy {
    paths: &["out"],
    in_batch: InBatch::Never,
    prints: Prints::OneLineJson,
    ..ClientPolicy::new(HelpGroup::Flows, ScopeFlags { takeover: true, ..ScopeFlags::NONE })
};

declare_client! {
    ExportTraceAs: ClientPolicy { paths: &["out"], ..ClientPolicy::new(HelpGroup::Flows, ScopeFlags::LOCAL_SESSION) },
        summary = |it| Summary::wrote(it.traced.output);
    RecordStart: RECORDING;
    RecordStop: RECORDING;
    // Its trace and its values need not be files, so the handler refuses those that are to an HTTP client.
    Replay: ClientPolicy {
        in_batch: InBatch::Never,
        ..ClientPolicy::new(HelpGroup::Flows, ScopeFlags {
            tab: true,
            timeout: Some("How long to wait for each target"),
            evidence: true,
            ..ScopeFlags::LOCAL_SESSION
        })
    }, summary = |it| Summary::stopped_by(it.failed.map(|step| step.error));
    Locate: ClientPolicy::internal(ScopeFlags::PAGE_READ);
    CountJournal: ClientPolicy::internal(ScopeFlags::SESSION);
    RecordPerson: ClientPolicy::internal(ScopeFlags::SESSION);
}
