//! Edits to text that the formats share.

use std::ops::Range;

/// Lets `change` work on lines that all end in `\n`, then gives each line that it kept its own ending back.
/// New lines end as the first line does.
pub fn keeping_line_ends(text: &str, change: impl FnOnce(&str) -> Option<String>) -> Option<String> {
    let old = lines(text);
    let changed = change(&old.iter().flat_map(|(line, _)| [line, "\n"]).collect::<String>())?;
    let mut new = lines(&changed);
    let is_same = |(one, other): &(&(&str, &str), &(&str, &str))| one.0 == other.0;
    let before = old.iter().zip(&new).take_while(is_same).count();
    let after = old[before..].iter().rev().zip(new[before..].iter().rev()).take_while(is_same).count();
    let usual = old.first().map(|(_, ending)| *ending).filter(|it| !it.is_empty()).unwrap_or("\n");
    let count = new.len();
    for (index, (_, ending)) in new.iter_mut().enumerate() {
        let kept = match index {
            _ if index < before => old[index].1,
            _ if count - index <= after => old[old.len() - (count - index)].1,
            _ => usual,
        };
        *ending = if kept.is_empty() { usual } else { kept };
    }
    if let (Some((_, "")), Some((_, ending))) = (old.last(), new.last_mut()) {
        *ending = "";
    }
    Some(new.iter().flat_map(|&(line, ending)| [line, ending]).collect())
}

/// Each line and its ending.
fn lines(mut text: &str) -> Vec<(&str, &str)> {
    let mut lines = Vec::new();
    while !text.is_empty() {
        let (line, rest) = text.split_at(text.find(['\r', '\n']).unwrap_or(text.len()));
        let (ending, rest) = rest.split_at(if rest.starts_with("\r\n") { 2 } else { rest.len().min(1) });
        lines.push((line, ending));
        text = rest;
    }
    lines
}

pub fn replace(text: &str, range: Range<usize>, new: &str) -> Option<String> {
    (range.start <= range.end).then_some(())?;
    Some([text.get(..range.start)?, new, text.get(range.end..)?].concat())
}

pub fn line_start(text: &str, at: usize) -> usize {
    text.bytes().take(at).rposition(|byte| byte == b'\n').map_or(0, |index| index + 1)
}

/// Just past the line break of the line that `at` is in.
pub fn line_end(text: &str, at: usize) -> usize {
    text.bytes().skip(at).position(|byte| byte == b'\n').map_or(text.len(), |index| at + index + 1)
}

pub fn line_number(text: &str, at: usize) -> usize {
    1 + text.bytes().take(at).filter(|&byte| byte == b'\n').count()
}

/// Puts a member first in the `{…}` or `[…]` that opens at `open`.
pub fn insert_inline(text: &str, open: usize, is_empty: bool, member: &str) -> Option<String> {
    replace(text, open + 1..open + 1, &[member, if is_empty { "" } else { "," }].concat())
}

/// Takes a member, and a comma, out of a `{…}` or `[…]`.
pub fn remove_inline(text: &str, member: Range<usize>) -> Option<String> {
    let after = text.get(member.end..)?;
    let after = after.trim_start().strip_prefix(',').unwrap_or(after);
    let mut before = text.get(..member.start)?;
    if after.trim_start().starts_with(['}', ']']) {
        before = before.trim_end().strip_suffix(',').unwrap_or(before);
    }
    Some([before, after].concat())
}
