//! Pages through the text that `read` gives.

use std::fmt::Write;

use lendtab_protocol::text::{quote, shorten};

use super::table::Table;
use crate::view::distil::outline::CHARACTERS_PER_TOKEN;
use crate::view::render::options::{FOOTER_COST, Rendered, UNTRUSTED};
use crate::view::text::tidy::excerpt;
use crate::view::tree::page::Page;

/// The words that begin our own lines after an `@`.
const DIRECTIVES: [&str; 10] =
    ["vom", "view", "layers", "url", "untrusted", "warning", "continued", "more", "changes", "page"];

#[derive(Debug, Clone, Default)]
pub struct ReadOutput {
    header: String,
    text: String,
    /// A limit kept some of the page from it.
    partial: bool,
}

impl ReadOutput {
    pub fn of_markdown(page: &Page, markdown: &str) -> Self {
        let (title, url) = (quote(&excerpt(page.title(), 200)), quote(&shorten(page.url(), 200)));
        let mut header = format!("@page {title}\n@url {url}\n{UNTRUSTED}\n");
        page.warnings().iter().for_each(|warning| _ = writeln!(header, "@warning {warning}"));
        Self {
            header,
            text: markdown.lines().map(escape_directive).collect::<Vec<_>>().join("\n"),
            partial: page.partial,
        }
    }

    /// With no header, so that it can go straight into a file.
    pub fn of_csv(page: &Page, table: &Table) -> Self {
        Self { header: String::new(), text: table.to_csv(), partial: page.partial || table.partial }
    }

    /// The page that begins `offset` bytes in, or None if no page can begin there.
    pub(crate) fn render(
        &self,
        cursor_name: &str,
        offset: usize,
        max_tokens: Option<usize>,
    ) -> Option<Rendered> {
        let rest = self.text.get(offset..)?;
        let mut text = self.header.clone();
        if offset > 0 && !text.is_empty() {
            text.push_str("@continued\n");
        }
        let budget = max_tokens.map_or(usize::MAX, |tokens| tokens.saturating_mul(CHARACTERS_PER_TOKEN));
        let room = budget.saturating_sub(text.chars().count() + FOOTER_COST).max(FOOTER_COST);
        let end = rest.char_indices().nth(room).map_or(rest.len(), |(limit, _)| {
            let at = rest[..limit].rfind('\n').or_else(|| rest[..limit].rfind(' '));
            at.map_or(limit, |at| at + 1)
        });
        let shown = rest[..end].trim_end_matches('\n');
        // A cut inside a line puts new text at the start of one.
        let (first, others) = shown.split_at(shown.find('\n').unwrap_or(shown.len()));
        text.extend([&escape_directive(first), others]);
        let next_cursor = (end < rest.len()).then(|| format!("{cursor_name}-{}", offset + end));
        if let Some(cursor) = &next_cursor {
            let tokens = rest[end..].chars().count().div_ceil(CHARACTERS_PER_TOKEN);
            _ = write!(text, "\n@more read --cursor {cursor}; about {tokens} tokens left out.");
        }
        Some(Rendered { text, ref_count: 0, truncated: next_cursor.is_some() || self.partial, next_cursor })
    }
}

/// Escapes a line that would pass for one of ours. Others, such as a decorator in code, stay as they are.
fn escape_directive(line: &str) -> String {
    let (lead, rest) = line.split_at(line.len() - line.trim_start_matches([' ', '\t', '-', '+', '~']).len());
    let word = rest.strip_prefix('@').and_then(|rest| rest.split(|c: char| !c.is_alphanumeric()).next());
    let is_ref = |word: &str| word.strip_prefix('e').is_some_and(|digits| digits.parse::<u64>().is_ok());
    let poses = word.is_some_and(|word| is_ref(word) || DIRECTIVES.contains(&word));
    format!("{lead}{}{rest}", if poses { "\\" } else { "" })
}
