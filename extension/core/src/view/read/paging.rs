//! Pages through the text that `read` gives.

use std::fmt::Write;

use lendtab_protocol::text::{quote, shorten};

use super::table::Table;
use crate::view::render::options::{FOOTER_COST, Rendered, UNTRUSTED};
use crate::view::text::tidy::excerpt;
use crate::view::tree::outline::CHARACTERS_PER_TOKEN;
use crate::view::tree::page::Page;

/// The words that begin our own lines after an `@`.
const DIRECTIVES: [&str; 11] =
    ["vom", "view", "layers", "url", "untrusted", "warning", "continued", "more", "changes", "page", "pdf"];

#[derive(Debug, Clone, Default)]
pub struct ReadOutput {
    header: String,
    text: String,
    /// A limit kept some of the page from it.
    partial: bool,
}

impl ReadOutput {
    pub(crate) fn titled(title: &str, url: &str) -> Self {
        let (title, url) = (quote(&excerpt(title, 200)), quote(&shorten(url, 200)));
        Self { header: format!("@page {title}\n@url {url}\n{UNTRUSTED}\n"), ..Default::default() }
    }

    pub fn of_markdown(page: &Page, markdown: &str) -> Self {
        let mut reading = Self::titled(page.title(), page.url());
        page.warnings().iter().for_each(|warning| reading.warn(warning));
        reading.append(&markdown.lines().map(escape_directive).collect::<Vec<_>>().join("\n"), page.partial);
        reading
    }

    pub(crate) fn warn(&mut self, warning: &str) {
        _ = writeln!(self.header, "@warning {warning}");
    }

    /// Warns of a part that is missing.
    pub fn leave_out(&mut self, warning: &str) {
        self.warn(warning);
        self.partial = true;
    }

    /// Adds text in which each line that is not ours has been escaped.
    pub(crate) fn append(&mut self, text: &str, is_partial: bool) {
        self.text.extend([if self.text.is_empty() { "" } else { "\n\n" }, text]);
        self.partial |= is_partial;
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
        let is_escaped = !self.header.is_empty() && (offset == 0 || self.text[..offset].ends_with('\n'));
        text.extend([&if is_escaped { first.into() } else { escape_directive(first) }, others]);
        let next_cursor = (end < rest.len()).then(|| format!("{cursor_name}-{}", offset + end));
        if let Some(cursor) = &next_cursor {
            let tokens = rest[end..].chars().count().div_ceil(CHARACTERS_PER_TOKEN);
            _ = write!(text, "\n@more read --cursor {cursor}; about {tokens} tokens left out.");
        }
        let truncated = next_cursor.is_some() || self.partial;
        Some(Rendered { text, truncated, next_cursor, ..Default::default() })
    }
}

/// Escapes a line that would pass for one of ours. Others, such as a decorator in code, stay as they are.
pub(crate) fn escape_directive(line: &str) -> String {
    let (lead, rest) = line.split_at(line.len() - line.trim_start_matches([' ', '\t', '-', '+', '~']).len());
    let word = rest.strip_prefix('@').and_then(|rest| rest.split(|c: char| !c.is_alphanumeric()).next());
    let is_ref = |word: &str| word.strip_prefix('e').is_some_and(|digits| digits.parse::<u64>().is_ok());
    let poses = word.is_some_and(|word| is_ref(word) || DIRECTIVES.contains(&word));
    format!("{lead}{}{rest}", if poses { "\\" } else { "" })
}
