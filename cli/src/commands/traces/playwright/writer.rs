//! What the steps of one test share, and writing their values as JavaScript.

use std::collections::{BTreeMap, BTreeSet};

use lendtab_protocol::text::quote;
use lendtab_protocol::trace::{Op, Trace, TraceStep};
use serde_json::{Map, Value};

use crate::commands::traces::variables::{MASK, origin};

/// The error says why there is no translation.
pub type Translated<T = String> = Result<T, String>;

#[derive(Clone)]
pub struct Writer<'a> {
    pub trace: &'a Trace,
    /// The origin on which the flow begins. The test has it as `SITE`.
    pub site: String,
    /// Each variable of the trace that has no value, with its name in the environment.
    pub variables: Vec<(String, String)>,
    pub keeps_log: bool,
    pub has_mocks: bool,
    pub uses_devices: bool,
    /// For each tab, the arguments of `emulate` that are in force.
    pub emulated: BTreeMap<usize, Map<String, Value>>,
    open_tabs: BTreeSet<usize>,
    /// Of the step in hand.
    tab: usize,
    variable: String,
}

pub fn indented(lines: Vec<String>) -> Vec<String> {
    lines.into_iter().map(|line| if line.is_empty() { line } else { format!("  {line}") }).collect()
}

/// An object of those fields that have a value, each of which is code.
pub fn object<const N: usize>(fields: [(&str, Option<String>); N]) -> Option<String> {
    let given: Vec<_> =
        fields.into_iter().filter_map(|(key, code)| Some(format!("{key}: {}", code?))).collect();
    (!given.is_empty()).then(|| format!("{{ {} }}", given.join(", ")))
}

/// Options come from a file, so only what really is a number may stand as code.
pub fn number(value: &Value) -> Option<String> {
    value.as_f64().map(|number| number.to_string())
}

pub fn option<'a>(step: &'a TraceStep, name: &str) -> &'a Value {
    step.options.get(name).unwrap_or(&Value::Null)
}

fn page_name(tab: usize) -> String {
    if tab == 0 { "page".into() } else { format!("page{}", tab + 1) }
}

impl<'a> Writer<'a> {
    pub fn new(trace: &'a Trace) -> Self {
        let typed = trace.steps.iter().filter_map(|step| step.to.as_ref()).chain([&trace.entry.start_url]);
        let mut urls =
            [&trace.entry.start_url].into_iter().chain(trace.pages.iter().map(|it| &it.url)).chain(typed);
        let reads_log = |step: &TraceStep| {
            let contract = step.contract.as_ref().map(Value::to_string).unwrap_or_default();
            ["\"response\":", "\"no_console_errors\":"].iter().any(|key| contract.contains(key))
        };
        Self {
            trace,
            site: urls
                .find(|url| url.starts_with("http") && url.contains("://"))
                .map(|it| origin(it))
                .unwrap_or_default()
                .into(),
            variables: Vec::new(),
            keeps_log: trace.steps.iter().any(reads_log),
            has_mocks: trace.steps.iter().any(|step| step.op.is_mocking()),
            uses_devices: false,
            emulated: BTreeMap::new(),
            open_tabs: BTreeSet::from([0]),
            tab: 0,
            variable: String::new(),
        }
    }

    pub fn begin(&mut self, step: &TraceStep) {
        self.tab = step.tab;
        self.variable = step.variable.clone().unwrap_or_else(|| format!("step_{}", step.id));
    }

    /// The line that gets the step's tab, if no step before it has.
    pub fn reach_tab(&mut self, step: &TraceStep) -> Option<String> {
        let known: Vec<_> = self.open_tabs.iter().copied().map(page_name).collect();
        let source = match step.op {
            Op::TabCreate => "context.newPage()".into(),
            _ => format!("newTab(context, [{}])", known.join(", ")),
        };
        self.open_tabs.insert(step.tab).then(|| format!("const {} = await {source};", page_name(step.tab)))
    }

    pub fn page(&self) -> String {
        page_name(self.tab)
    }

    /// The variable that stands for what the step does not hold.
    pub fn variable(&mut self) -> String {
        if let Some((_, name)) = self.variables.iter().find(|(variable, _)| *variable == self.variable) {
            return name.clone();
        }
        // The prefix keeps a field named "user" or "path" clear of what a shell has set.
        let letter = |c: char| if c.is_ascii_alphanumeric() { c.to_ascii_uppercase() } else { '_' };
        let mut name = format!("FLOW_{}", self.variable.chars().take(60).map(letter).collect::<String>());
        while self.variables.iter().any(|(_, taken)| *taken == name) {
            name.push('_');
        }
        self.variables.push((self.variable.clone(), name.clone()));
        name
    }

    /// A string, with the step's variable for any part that was masked.
    pub fn text(&mut self, text: &str) -> String {
        if !text.contains(MASK) {
            return quote(text);
        }
        let joined =
            text.split(MASK).map(quote).collect::<Vec<_>>().join(&format!(" + {} + ", self.variable()));
        format!("({joined})")
    }

    /// The same, but if any of it was masked, the variable is all of it.
    pub fn whole_value(&mut self, text: &str) -> String {
        if text.contains(MASK) { self.variable() } else { quote(text) }
    }

    /// What the step enters.
    pub fn value(&mut self, step: &TraceStep) -> Option<String> {
        let is_about_dialog = step.dialog_text.as_ref().is_some_and(|text| text.contains(MASK));
        if step.redacted && !is_about_dialog {
            Some(self.variable())
        } else {
            step.value.as_deref().map(quote)
        }
    }

    /// An address, which follows `SITE` if it is on that.
    pub fn url(&mut self, url: &str) -> String {
        if self.site.is_empty() || origin(url) != self.site || url.contains(MASK) {
            return self.whole_value(url);
        }
        format!("SITE + {}", quote(&url[self.site.len()..]))
    }

    /// A pattern for URLs, which does the same.
    pub fn url_pattern(&mut self, pattern: &str) -> String {
        if pattern.contains(MASK) { self.text(pattern) } else { self.url(pattern) }
    }
}
