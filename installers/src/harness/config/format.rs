//! What the editors of all formats share.

use serde_json::{Map, Value};

/// A failure is its cause, in words that never quote the file, which may hold secrets.
pub type Result<T> = std::result::Result<T, String>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    /// With comments and trailing commas.
    Json,
    Json5,
    Toml,
    Yaml,
}

/// One member of a table or list.
#[derive(Clone, Copy)]
pub enum Member<'a> {
    Key(&'a str),
    Item(usize),
}

/// The members of a new table, in the order in which a person would write them.
pub fn ordered(members: &Map<String, Value>) -> Vec<(&String, &Value)> {
    let first = ["id", "name", "serverName", "type", "transport", "command", "url", "httpUrl", "serverUrl"];
    let mut members: Vec<_> = members.iter().collect();
    members.sort_by_key(|(key, _)| first.iter().position(|it| it == key).unwrap_or(first.len()));
    members
}
