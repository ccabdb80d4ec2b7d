//! The format that `trace` and `record` write and `replay` reads. docs/reference/traces.md describes it.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};

use crate::commands::{CheckResult, MOCKED};
pub use crate::released::trace::*;
use crate::text::{one_line, quote, shorten};
use crate::{DialogAnswer, EffectState};

pub const TRACE_VERSION: u32 = 1;
/// Stands for a value that was left out.
pub const REDACTED: &str = "***";

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Trace {
    /// Absent from BrowserSkill's traces.
    #[serde(default)]
    pub version: u32,
    /// RFC 3339, as is `started_at`.
    #[serde(default)]
    pub recorded_at: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub started_at: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub purpose: Option<String>,
    /// Why steps are missing, if any are.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub incomplete: Option<String>,
    #[serde(default)]
    pub entry: StartPage,
    #[serde(default)]
    pub pages: Vec<Page>,
    pub steps: Vec<TraceStep>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct StartPage {
    pub start_url: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Page {
    #[serde(deserialize_with = "text_or_number")]
    pub id: String,
    pub url: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
}

/// What a step does. Most are the command of the same name.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Op {
    #[default]
    Navigate,
    NavigateBack,
    NavigateForward,
    Reload,
    TabCreate,
    TabClose,
    Click,
    Hover,
    Drag,
    Wheel,
    Scroll,
    ScrollTo,
    Fill,
    Type,
    Select,
    Press,
    Check,
    Uncheck,
    Focus,
    Blur,
    Upload,
    Download,
    Evaluate,
    Emulate,
    RequestHelp,
    Wait,
    Assert,
    SelectText,
    Paste,
    /// `fill --replace`. It has its own name so that no reader takes it for a whole value.
    Replace,
    /// `find --scroll`.
    Find,
    MockAdd,
    MockClear,
    StorageClear,
    PageToolCall,
}

impl Op {
    /// Whether it is done to the session, and needs no tab or page.
    pub fn is_mocking(self) -> bool {
        matches!(self, Self::MockAdd | Self::MockClear)
    }
}

/// One flat shape for every op, so that a mistake in a file is reported at its own line.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct TraceStep {
    pub op: Op,
    /// Its place, from 1. Reading a trace numbers the steps afresh.
    #[serde(default, deserialize_with = "number_or_zero")]
    pub id: usize,
    /// The id of the page on which it began.
    #[serde(default, deserialize_with = "text_or_number", skip_serializing_if = "String::is_empty")]
    pub page: String,
    /// Which of the flow's tabs, counted in order of first use. The first is 0.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tab: usize,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target: Option<Descriptor>,
    /// Where a drag ends.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub onto: Option<Descriptor>,
    /// The URL to load.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub to: Option<String>,
    /// Text to enter or find, a script, or what the person is asked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub selection: Vec<Selection>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub modifiers: Vec<String>,
    /// The value, URL or key was left out, and `--set` must supply it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub redacted: bool,
    /// The name by which `--set` replaces it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub variable: Option<String>,
    /// Variables whose recorded values this step's target, URL or condition quotes. It follows their new ones.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub quotes: Vec<String>,
    /// The command's other arguments, such as `count`.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub options: Map<String, Value>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub dialog: DialogAnswer,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dialog_text: Option<String>,
    /// What the person is asked before it runs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub confirm: Option<String>,
    /// What `assert` or `wait` checks.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub contract: Option<Value>,
    /// The elements that the condition names as `"subject": 0` and so on.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub subjects: Vec<Descriptor>,
    /// Whether an assertion held.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub passed: Option<bool>,
    /// What an assertion expected, and what it found.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub checks: Vec<CheckResult>,
    /// The command's `--note`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// It came with `session import`, and was not done in this session.
    #[serde(default, skip_serializing_if = "is_default")]
    pub imported: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failed: Option<StepFailure>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub effect: Option<StepEffect>,
    /// Milliseconds since `started_at`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at_ms: Option<u64>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Selection {
    pub value: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
}

/// How an action failed after it had reached the page, or might have.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct StepFailure {
    pub reason: String,
    pub effect_state: EffectState,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct StepEffect {
    /// The id of the page that it led to.
    #[serde(default, deserialize_with = "text_or_number")]
    pub navigated_to: String,
}

/// An element, in terms that outlast its page. An empty part is not known.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Descriptor {
    pub tag: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub role: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub name: String,
    /// The row, card or group that tells it from its like. It must match.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub ctx: String,
    /// The named group or heading that it stands under.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub section: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub name_attr: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub placeholder: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub nearby_label: String,
    /// What `observe` shows in place of a missing name.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub hint: String,
    /// The address of its frame, without query or fragment.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub frame: String,
    /// It was not drawn, as a file input often is not.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub hidden: bool,
}

impl Trace {
    pub fn page(&self, id: &str) -> Option<&Page> {
        self.pages.iter().find(|page| page.id == id)
    }

    /// Whether the last step is an assertion that held.
    pub fn ends_in_passed_assertion(&self) -> bool {
        self.steps.last().is_some_and(|step| step.op == Op::Assert && step.passed == Some(true))
    }
}

impl TraceStep {
    /// The pattern of a mock, or the name of a page's tool.
    pub fn subject_name(&self) -> Option<&str> {
        self.options.get(if self.op == Op::PageToolCall { "name" } else { "pattern" })?.as_str()
    }

    /// Whether it is a check of a page that had mocked answers, or was made to be offline.
    pub fn rests_on_mocks(&self) -> bool {
        self.options.contains_key(MOCKED)
    }

    pub fn descriptors_mut(&mut self) -> impl Iterator<Item = &mut Descriptor> {
        self.target.iter_mut().chain(&mut self.onto).chain(&mut self.subjects)
    }
}

impl fmt::Display for Op {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(serde_json::json!(self).as_str().unwrap_or_default())
    }
}

/// Such as `button "Delete" [ctx: Kale]`.
impl fmt::Display for Descriptor {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let short = |text: &str| one_line(&shorten(text, 80));
        f.write_str(&short(if self.role.is_empty() { &self.tag } else { &self.role }))?;
        let clues = [&self.nearby_label, &self.placeholder, &self.hint, &self.name_attr];
        match clues.into_iter().find(|clue| !clue.is_empty()) {
            _ if !self.name.is_empty() => write!(f, " {}", quote(&shorten(&self.name, 80)))?,
            Some(clue) => write!(f, " [hint: {}]", short(clue))?,
            None => {}
        }
        if self.ctx.is_empty() { Ok(()) } else { write!(f, " [ctx: {}]", short(&self.ctx)) }
    }
}

/// The op and what it acts on, on one line. Never a value that was entered.
impl fmt::Display for TraceStep {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.op)?;
        let contract = self.contract.as_ref().map(Value::to_string);
        let name = self.subject_name().map(String::from);
        for text in [&self.to, &self.key, &name, &contract].into_iter().flatten() {
            write!(f, " {}", one_line(&shorten(text, 200)))?;
        }
        self.target.iter().chain(&self.subjects).try_for_each(|target| write!(f, " {target}"))?;
        self.onto.iter().try_for_each(|onto| write!(f, " onto {onto}"))
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

fn number_or_zero<'de, D: Deserializer<'de>>(from: D) -> Result<usize, D::Error> {
    Ok(Value::deserialize(from)?.as_u64().unwrap_or_default() as usize)
}

fn text_or_number<'de, D: Deserializer<'de>>(from: D) -> Result<String, D::Error> {
    match Value::deserialize(from)? {
        Value::String(text) => Ok(text),
        Value::Number(number) => Ok(number.to_string()),
        Value::Null => Ok(String::new()),
        _ => Err(serde::de::Error::custom("expected a page's id")),
    }
}
