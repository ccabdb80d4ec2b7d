//! `/metrics`, in Prometheus's text format. A tenant sees its own use, and the server's refusals.

use std::collections::HashMap;

use super::guard::Refusal;
use crate::mcp::agent::{Agent, ToolUsage};

pub fn render(agent: &Agent, refusals: &HashMap<Refusal, u64>) -> String {
    let usage = agent.usage();
    let by_tool = |value: fn(&ToolUsage) -> f64| {
        usage.tools.iter().map(|(tool, used)| format!("{{tool=\"{tool}\"}} {}", value(used))).collect()
    };
    let refused =
        refusals.iter().map(|(why, count)| format!("{{reason=\"{why:?}\"}} {count}").to_lowercase());
    [
        family("tool_calls_total", "Tool calls that have ended.", by_tool(|it| it.calls as f64)),
        family("tool_errors_total", "Tool calls that did not succeed.", by_tool(|it| it.errors as f64)),
        family("tool_seconds_total", "Time spent in tool calls.", by_tool(|it| it.time.as_secs_f64())),
        family("tool_calls_running", "Tool calls in progress.", vec![format!(" {}", usage.running)]),
        family(
            "sessions",
            "Sessions started here and not stopped here.",
            vec![format!(" {}", agent.session_count())],
        ),
        family("refused_requests_total", "Requests refused, for all tenants.", refused.collect()),
    ]
    .concat()
}

/// Each sample is its labels and its value.
fn family(name: &str, help: &str, mut samples: Vec<String>) -> String {
    samples.sort();
    let kind = if name.ends_with("_total") { "counter" } else { "gauge" };
    let lines: Vec<_> = samples.iter().map(|sample| format!("lendtab_{name}{sample}\n")).collect();
    format!("# HELP lendtab_{name} {help}\n# TYPE lendtab_{name} {kind}\n{}", lines.concat())
}
