//! TOML, edited at the places that its parser reports.
//!
//! Printing a `toml_edit::DocumentMut` would change lines that are not ours: it regroups dotted keys, and gives a
//! repeated key the quotes and spacing of its first use.

use std::ops::Range;

use lendtab_protocol::text::quote;
use serde_json::Value;
use toml_edit::{Document, Item, TableLike};

use super::format::{Result, ordered};
use super::splice::{insert_inline, line_end, line_number, line_start, remove_inline, replace};

pub fn parse(text: &str) -> Result<Value> {
    let document = Document::parse(text).map_err(|cause| {
        let line = line_number(text, cause.span().map_or(0, |span| span.start));
        format!("it is not valid TOML: {} on line {line}", cause.message().trim())
    })?;
    Ok(table_value(document.as_table()))
}

pub fn insert(text: &str, path: &[&str], addition: &Value) -> Option<String> {
    let document = Document::parse(text).ok()?;
    let parent = path.iter().try_fold(document.as_item(), |item, key| item.get(key))?;
    if let Some(table) = parent.as_inline_table() {
        return insert_inline(text, table.span()?.start, table.is_empty(), &pairs(addition).join(", "));
    }
    let (mut header, mut table) = (path.to_vec(), addition);
    while let Some([(key, inner @ Value::Object(_))]) = table.as_object().map(ordered).as_deref() {
        header.push(key.as_str());
        table = inner;
    }
    let gap = if text.is_empty() { "" } else { "\n" };
    Some(format!("{text}{gap}[{}]\n{}\n", header.join("."), pairs(table).join("\n")))
}

pub fn remove(text: &str, path: &[&str], key: &str) -> Option<String> {
    let document = Document::parse(text).ok()?;
    let parent = path.iter().try_fold(document.as_item(), |item, key| item.get(key))?;
    let (key, item) = parent.as_table_like()?.get_key_value(key)?;
    if parent.is_inline_table() {
        return remove_inline(text, key.span()?.start..item.span()?.end);
    }
    let mut to_remove = Vec::new();
    lines_of(text, item, &mut to_remove);
    to_remove.sort_by_key(|lines| std::cmp::Reverse(lines.start));
    to_remove.dedup();
    to_remove.into_iter().try_fold(text.into(), |text: String, lines| replace(&text, lines, ""))
}

/// The lines of an item's headers and values, with the blank line before each header.
fn lines_of(text: &str, item: &Item, found: &mut Vec<Range<usize>>) {
    match (item, item.span()) {
        (Item::Table(table), span) => {
            if let Some(span) = span.filter(|_| !table.is_implicit() && !table.is_dotted()) {
                let start = line_start(text, span.start);
                found.push(start - usize::from(text[..start].ends_with("\n\n"))..line_end(text, start));
            }
            table.iter().for_each(|(_, inner)| lines_of(text, inner, found));
        }
        (Item::Value(_), Some(span)) => found.push(line_start(text, span.start)..line_end(text, span.end)),
        _ => {}
    }
}

fn pairs(table: &Value) -> Vec<String> {
    let members = table.as_object().map(ordered).unwrap_or_default();
    members.into_iter().map(|(key, value)| format!("{key} = {}", inline(value))).collect()
}

fn inline(value: &Value) -> String {
    match value {
        Value::String(text) => quote(text),
        Value::Array(items) => format!("[{}]", items.iter().map(inline).collect::<Vec<_>>().join(", ")),
        Value::Object(_) => format!("{{ {} }}", pairs(value).join(", ")),
        other => other.to_string(),
    }
}

fn table_value(table: &dyn TableLike) -> Value {
    let member = |item: &Item| match item {
        Item::None => Value::Null,
        Item::Value(inner) => value(inner),
        Item::Table(table) => table_value(table),
        Item::ArrayOfTables(tables) => tables.iter().map(|table| table_value(table)).collect(),
    };
    table.iter().map(|(key, item)| (key, member(item))).collect()
}

fn value(item: &toml_edit::Value) -> Value {
    use toml_edit::Value::*;
    match item {
        String(it) => it.value().as_str().into(),
        Integer(it) => (*it.value()).into(),
        Float(it) => (*it.value()).into(),
        Boolean(it) => (*it.value()).into(),
        Datetime(it) => it.value().to_string().into(),
        Array(items) => items.iter().map(value).collect(),
        InlineTable(table) => table_value(table),
    }
}
