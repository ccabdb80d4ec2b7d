//! The small parts that the report's sections share.

use lendtab_protocol::commands::Conclusion;
use maud::{Markup, html};

/// How a conclusion is shown.
pub struct Badge {
    pub word: &'static str,
    /// A CSS class.
    pub tone: &'static str,
    pub sign: &'static str,
}

impl Badge {
    pub fn of(conclusion: Conclusion) -> Self {
        let (word, tone, sign) = match conclusion {
            Conclusion::Passed => ("Passed", "good", "✓"),
            Conclusion::PassedWithMocks => ("Passed with mocks", "warn", "✓"),
            Conclusion::Mixed => ("Partly passed", "warn", "!"),
            Conclusion::Failed => ("Failed", "bad", "✕"),
            Conclusion::Unchecked => ("Not checked", "plain", "?"),
            Conclusion::Incomplete => ("Incomplete", "warn", "!"),
        };
        Self { word, tone, sign }
    }
}

pub fn table(rows: impl Iterator<Item = Markup>) -> Markup {
    html! { table { @for row in rows { (row) } } }
}

pub fn folded(summary: &str, body: Markup) -> Markup {
    html! { details { summary { (summary) } (body) } }
}

pub fn remark(text: &str) -> Markup {
    html! { p.muted { (text) } }
}

pub fn sentence(text: &str) -> String {
    let mut chars = text.chars();
    chars.next().into_iter().flat_map(char::to_uppercase).chain(chars).collect()
}

pub fn duration(ms: u64) -> String {
    if ms < 1000 { format!("{ms} ms") } else { format!("{:.1} s", ms as f64 / 1000.0) }
}
