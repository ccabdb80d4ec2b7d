//! YAML, edited at the places that its parser reports.
//!
//! `yaml-edit` keeps comments, but removing what it added does not give the file back: it leaves `{}` for an
//! emptied table, and respaces an inline one.

use std::ops::Range;

use lendtab_protocol::text::quote;
use saphyr_parser::{Event, Marker, Parser, ScalarStyle, Span};
use serde_json::Value;

use super::format::{Member, Result, ordered};
use super::splice::{insert_inline, line_end, line_start, remove_inline, replace};

const MAX_DEPTH: usize = 100;
const NULLS: [&str; 3] = ["", "~", "null"];

struct Node {
    span: Range<usize>,
    /// For a table or a list, an empty one.
    value: Value,
    /// A list's items, or a table's keys and values in turn.
    children: Vec<Node>,
}

pub fn parse(text: &str) -> Result<Value> {
    // The parser would take one for the end of the file.
    if text.contains('\0') {
        return Err("it is not text".into());
    }
    Ok(tree(text)?.map(|root| root.to_value()).unwrap_or_default())
}

pub fn insert(text: &str, path: &[&str], addition: &Value) -> Option<String> {
    let root = tree(text).ok()?;
    let Some(root) = root.filter(|root| !root.value.is_null()) else {
        return Some(format!("{text}{}", block(addition, 0)));
    };
    let (key, node) = root.find(path)?;
    if node.is_inline(text) {
        let members = inline(addition);
        return insert_inline(
            text,
            node.span.start,
            node.children.is_empty(),
            &members[1..members.len() - 1],
        );
    }
    let Some(first) = node.children.first() else {
        let key = key?;
        let (colon, end) = (key.span.end + 1, line_end(text, key.span.end));
        let rest = text.get(colon..end)?;
        let comment_start = [" #", "\t#"].iter().filter_map(|it| rest.find(it)).min();
        let (value, comment) = comment_start.map_or((rest, "\n"), |at| rest.split_at(at));
        // Anything else, such as an anchor or a tag, would be lost with the empty value.
        if !NULLS.contains(&value.trim()) {
            return None;
        }
        return replace(text, colon..end, &[comment, &block(addition, indent(text, key) + 2)].concat());
    };
    // A new key would hide one of that name that comes from a merge.
    if node.member("<<").is_some() && path.is_empty() {
        return None;
    }
    let end = content_end(text, node.span.end, indent(text, first));
    replace(text, end..end, &block(addition, indent(text, first)))
}

pub fn remove(text: &str, path: &[&str], member: Member) -> Option<String> {
    let root = tree(text).ok()??;
    let (_, node) = root.find(path)?;
    let (first, last) = match member {
        Member::Key(key) => node.member(key).map(|index| (index, index + 1))?,
        Member::Item(index) => (index, index),
    };
    let first = node.children.get(first)?;
    if node.is_inline(text) {
        return remove_inline(text, first.span.start..node.children.get(last)?.span.end);
    }
    let next = node.children.get(last + 1).map_or(node.span.end, |next| next.span.start);
    replace(text, line_start(text, first.span.start)..content_end(text, next, indent(text, first)), "")
}

fn indent(text: &str, node: &Node) -> usize {
    text[line_start(text, node.span.start)..].bytes().take_while(|&byte| byte == b' ').count()
}

/// Where a member ends, given where the next thing starts. Comments belong to what follows, unless indented more.
fn content_end(text: &str, next: usize, indent: usize) -> usize {
    let mut end = line_start(text, next);
    while end > 0 {
        let start = line_start(text, end - 1);
        let (line, content) = (&text[start..end], text[start..end].trim_start());
        if !(content.is_empty() || content.starts_with('#') && line.len() - content.len() <= indent) {
            break;
        }
        end = start;
    }
    end
}

fn block(value: &Value, indent: usize) -> String {
    let margin = " ".repeat(indent);
    let item = |item| format!("{margin}- {}", block(item, indent + 2).trim_start());
    let member = |(key, value): (&String, &Value)| match value.is_object() || value[0].is_object() {
        true => format!("{margin}{key}:\n{}", block(value, indent + 2)),
        false => format!("{margin}{key}: {}\n", inline(value)),
    };
    match value {
        Value::Array(items) => items.iter().map(item).collect(),
        Value::Object(members) => ordered(members).into_iter().map(member).collect(),
        scalar => format!("{margin}{}\n", inline(scalar)),
    }
}

fn inline(value: &Value) -> String {
    let list = |parts: Vec<String>| parts.join(", ");
    let member = |(key, value)| format!("{key}: {}", inline(value));
    match value {
        Value::String(text) => quote(text),
        Value::Array(items) => format!("[{}]", list(items.iter().map(inline).collect())),
        Value::Object(members) => format!("{{{}}}", list(ordered(members).into_iter().map(member).collect())),
        other => other.to_string(),
    }
}

fn tree(text: &str) -> Result<Option<Node>> {
    let offsets = Offsets::new(text);
    let (mut open, mut root): (Vec<Node>, _) = (Vec::new(), None);
    for event in Parser::new_from_str(text) {
        let (event, span) = event.map_err(|cause| {
            format!("it is not valid YAML: {} on line {}", cause.info(), cause.marker().line())
        })?;
        let span = offsets.of(span);
        let node = |value| Node { span: span.clone(), value, children: Vec::new() };
        let done = match event {
            Event::MappingStart(..) | Event::SequenceStart(..) if open.len() == MAX_DEPTH => {
                return Err("it is nested too deeply".into());
            }
            Event::MappingStart(..) | Event::SequenceStart(..) => {
                let is_table = matches!(event, Event::MappingStart(..));
                open.push(node(if is_table {
                    Value::Object(Default::default())
                } else {
                    Value::Array(Vec::new())
                }));
                None
            }
            Event::MappingEnd | Event::SequenceEnd => open.pop().map(|it| it.closed(text, span.start)),
            Event::Scalar(word, ScalarStyle::Plain, ..) if NULLS.contains(&&*word) => Some(node(Value::Null)),
            Event::Scalar(word, ..) => Some(node(word.into())),
            Event::Alias(anchor) => Some(node(anchor.into())),
            _ => None,
        };
        match (done, open.last_mut()) {
            (Some(done), Some(parent)) => parent.children.push(done),
            (Some(_), None) if root.is_some() => return Err("it holds more than one YAML document".into()),
            (Some(done), None) => root = Some(done),
            (None, _) => {}
        }
    }
    Ok(root)
}

impl Node {
    /// `at` is its closing bracket, or the start of whatever follows it.
    fn closed(mut self, text: &str, at: usize) -> Self {
        self.span.end = at + usize::from(self.is_inline(text));
        self
    }

    fn is_inline(&self, text: &str) -> bool {
        let bracket = if self.value.is_object() { '{' } else { '[' };
        text[self.span.start..].starts_with(bracket) && !self.value.is_null()
    }

    /// The node at `path`, and its key.
    fn find(&self, path: &[&str]) -> Option<(Option<&Self>, &Self)> {
        path.iter().try_fold((None, self), |(_, node), key| {
            let index = node.member(key)?;
            Some((node.children.get(index), node.children.get(index + 1)?))
        })
    }

    fn member(&self, key: &str) -> Option<usize> {
        (0..self.children.len()).step_by(2).rfind(|&index| self.children[index].value == key)
    }

    fn to_value(&self) -> Value {
        let key = |node: &Self| node.value.as_str().map_or_else(|| node.value.to_string(), String::from);
        match self.value {
            Value::Object(_) => {
                self.children.chunks_exact(2).map(|it| (key(&it[0]), it[1].to_value())).collect()
            }
            Value::Array(_) => self.children.iter().map(Self::to_value).collect(),
            _ => self.value.clone(),
        }
    }
}

/// Turns the parser's lines and columns into byte offsets.
struct Offsets {
    /// The offset of each character, and then the text's length.
    bytes: Vec<usize>,
    /// The index of each line's first character.
    lines: Vec<usize>,
}

impl Offsets {
    fn new(text: &str) -> Self {
        let starts = text.chars().enumerate().filter(|(_, c)| *c == '\n').map(|(index, _)| index + 1);
        Self {
            bytes: text.char_indices().map(|(at, _)| at).chain([text.len()]).collect(),
            lines: [0].into_iter().chain(starts).collect(),
        }
    }

    fn of(&self, span: Span) -> Range<usize> {
        let last = self.bytes.len() - 1;
        let at = |mark: Marker| {
            let start = self.lines.get(mark.line().saturating_sub(1));
            self.bytes[start.map_or(last, |start| last.min(start + mark.col()))]
        };
        at(span.start)..at(span.end)
    }
}
