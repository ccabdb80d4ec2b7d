//! The values of a trace that `--set` can replace.

use std::collections::{BTreeMap, BTreeSet};

use lendtab_protocol::text::{one_line, quote, shorten};
use lendtab_protocol::trace::{Op, Selection, Trace, TraceStep};
use lendtab_protocol::{Error, Reason, Result};
use serde_json::Value;

/// What the extension puts in place of a secret.
pub const MASK: &str = "•••";
/// Moves the flow from the site on which it begins to another.
const BASE_URL: &str = "base_url";
/// A shorter value turns up in other text by chance.
const MIN_QUOTE_CHARS: usize = 3;

pub type Values = BTreeMap<String, Vec<String>>;

/// Gives a name to each value that has none: that of its field, with a number if it is taken.
pub fn name(trace: &mut Trace) {
    let mut taken: BTreeSet<_> = trace.steps.iter().filter_map(|step| step.variable.clone()).collect();
    taken.insert(BASE_URL.into());
    let mut last_numbers = BTreeMap::new();
    for step in trace.steps.iter_mut().filter(|step| step.variable.is_none()) {
        let Some(stem) = stem(step) else { continue };
        let last = last_numbers.entry(stem.clone()).or_insert(0);
        step.variable = std::iter::repeat_with(|| {
            *last += 1;
            if *last == 1 { stem.clone() } else { format!("{stem}_{last}") }
        })
        .find(|name| taken.insert(name.clone()));
    }
}

fn stem(step: &TraceStep) -> Option<String> {
    let of_field = || {
        let target = step.target.as_ref()?;
        let names =
            [&target.name, &target.nearby_label, &target.placeholder, &target.name_attr, &target.hint];
        names.into_iter().find_map(|name| {
            let words = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
            Some(words.take(4).collect::<Vec<_>>().join("_").to_lowercase()).filter(|stem| !stem.is_empty())
        })
    };
    let fixed = match step.op {
        Op::Fill | Op::Type | Op::Select | Op::Paste | Op::Replace => {
            return of_field().or(Some("text".into()));
        }
        Op::Upload => "file",
        Op::Download => "out",
        _ if !step.redacted => return None,
        _ if step.dialog_text.is_some() => "answer",
        Op::Navigate | Op::TabCreate => "url",
        Op::Press => "key",
        Op::Evaluate => "script",
        Op::MockAdd => "body",
        Op::PageToolCall => "input",
        _ => "secret",
    };
    Some(fixed.into())
}

/// The value that a step was recorded with, if it is one piece of text.
fn recorded(step: &TraceStep) -> Option<&str> {
    match &step.selection[..] {
        _ if step.redacted || step.variable.is_none() => None,
        [only] => Some(only.label.as_ref().unwrap_or(&only.value)),
        _ => step.value.as_deref(),
    }
}

/// Marks each step that repeats a value entered before it, such as the link to what a form has made.
pub fn find_quotes(trace: &mut Trace) {
    let mut entered: Vec<(String, String)> = Vec::new();
    let mut met_before = BTreeSet::new();
    for step in &mut trace.steps {
        let label = step.target.as_ref().map(ToString::to_string).unwrap_or_default();
        // A value that happens to be a word of a field's label, or of something met before, is no quotation.
        let can_quote = !matches!(step.op, Op::Fill | Op::Type | Op::Select) || label.contains("[ctx: ");
        for (name, value) in entered.iter().rev().filter(|_| can_quote && !met_before.contains(&label)) {
            let mut changed = step.clone();
            follow(&mut changed, &[(value.as_str(), "\0")]);
            if changed != *step && !step.quotes.contains(name) {
                step.quotes.push(name.clone());
            }
        }
        if step.quotes.is_empty() && !label.is_empty() {
            met_before.insert(label);
        }
        if let Some(value) = recorded(step).filter(|value| value.chars().count() >= MIN_QUOTE_CHARS) {
            entered.retain(|(_, other)| other != value);
            entered.drain(..entered.len().saturating_sub(50));
            entered.push((step.variable.clone().unwrap_or_default(), value.into()));
        }
    }
}

/// Puts new values for old ones in what a step looks for.
fn follow(step: &mut TraceStep, changes: &[(&str, &str)]) {
    if changes.is_empty() {
        return;
    }
    for target in step.descriptors_mut() {
        for text in [&mut target.name, &mut target.ctx, &mut target.section] {
            *text = replace_words(text, changes, str::to_owned);
        }
    }
    if matches!(step.op, Op::SelectText | Op::Replace) {
        let words = step.options.iter_mut().filter(|(name, _)| ["text", "replace"].contains(&name.as_str()));
        words.for_each(|(_, it)| each_text(it, &|text| replace_words(text, changes, str::to_owned)));
    }
    if let Some(text) = step.value.as_mut().filter(|_| step.op == Op::Find && !step.redacted) {
        *text = replace_words(text, changes, str::to_owned);
    }
    if let Some(url) = &mut step.to {
        let (site, rest) = url.split_at(origin(url).len());
        *url = format!("{site}{}", replace_words(rest, changes, url_encoded));
    }
    step.contract
        .iter_mut()
        .for_each(|it| each_text(it, &|text| replace_words(text, changes, str::to_owned)));
}

/// One pass, so that a new value is never taken for an old one. The longest old value wins.
fn replace_words(text: &str, changes: &[(&str, &str)], spell: fn(&str) -> String) -> String {
    let mut changes: Vec<_> = changes.iter().map(|(old, new)| (spell(old), spell(new))).collect();
    changes.sort_by_key(|(old, _)| std::cmp::Reverse(old.len()));
    let (mut out, mut at) = (String::new(), 0);
    while let Some(next) = text[at..].chars().next() {
        let is_word = |old: &String| {
            !old.is_empty()
                && !text[..at].ends_with(char::is_alphanumeric)
                && text[at..]
                    .strip_prefix(old.as_str())
                    .is_some_and(|rest| !rest.starts_with(char::is_alphanumeric))
        };
        match changes.iter().find(|(old, _)| is_word(old)) {
            Some((old, new)) => (out, at) = (out + new, at + old.len()),
            None => {
                out.push(next);
                at += next.len_utf8();
            }
        }
    }
    out
}

fn url_encoded(text: &str) -> String {
    let plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte);
    text.bytes()
        .map(|byte| if plain(byte) { char::from(byte).into() } else { format!("%{byte:02X}") })
        .collect()
}

/// Changes the texts of a condition, but not the words of its language.
fn each_text(value: &mut Value, change: &dyn Fn(&str) -> String) {
    match value {
        Value::String(text) => *text = change(text),
        Value::Array(items) => items.iter_mut().for_each(|item| each_text(item, change)),
        Value::Object(fields) => {
            let texts =
                fields.iter_mut().filter(|(key, _)| !["role", "state", "method"].contains(&key.as_str()));
            texts.for_each(|(_, field)| each_text(field, change));
        }
        _ => {}
    }
}

/// Scheme, host and port.
pub fn origin(url: &str) -> &str {
    let host = url.find("://").map_or(0, |scheme| scheme + 3);
    &url[..url[host..].find(['/', '?', '#']).map_or(url.len(), |end| host + end)]
}

pub fn invalid(problem: String, hint: impl Into<String>) -> Error {
    Error::new(Reason::InvalidArgument, problem).with_hint(hint)
}

/// The trace as it is to run. Steps before `from` need no values.
pub fn apply(trace: &Trace, values: &Values, from: usize) -> Result<Trace> {
    check_names(trace, values, from)?;
    let mut applied = trace.clone();
    let change_of = |step: &'_ TraceStep| {
        Some((recorded(step)?.to_owned(), values.get(step.variable.as_ref()?)?.first()?.clone()))
    };
    let changes: BTreeMap<_, _> =
        trace.steps.iter().filter_map(|step| Some((step.variable.as_ref()?, change_of(step)?))).collect();
    for step in &mut applied.steps {
        let quoted = step.quotes.iter().filter_map(|name| changes.get(name));
        let quoted: Vec<_> = quoted.map(|(old, new)| (old.as_str(), new.as_str())).collect();
        follow(step, &quoted);
        if let Some(given) = step.variable.as_ref().and_then(|name| values.get(name)) {
            enter(step, given)?;
        }
    }
    if let Some([.., site]) = values.get(BASE_URL).map(Vec::as_slice) {
        move_to(&mut applied, site.trim_end_matches('/'))?;
    }
    Ok(applied)
}

fn check_names(trace: &Trace, values: &Values, from: usize) -> Result<()> {
    let mut known: Vec<_> = trace.steps.iter().filter_map(|step| step.variable.as_deref()).collect();
    known.push(BASE_URL);
    if let Some(unknown) = values.keys().find(|name| !known.contains(&name.as_str())) {
        let message = format!("the trace has no value named {}", quote(&shorten(unknown, 60)));
        return Err(invalid(message, format!("Its names are: {}.", one_line(&known.join(", "))))
            .with_data("names", known));
    }
    // Files are the caller's to name, whatever the trace says.
    let needs_one = |step: &&TraceStep| {
        step.id >= from
            && step.passed != Some(false)
            && (step.redacted || matches!(step.op, Op::Upload | Op::Download))
    };
    let unset = trace.steps.iter().filter(needs_one).filter_map(|step| Some((step.variable.as_ref()?, step)));
    let (names, lines): (Vec<_>, Vec<_>) = unset
        .filter(|(name, _)| !values.contains_key(*name))
        .map(|(name, step)| (name, format!("\n{}: step {}, {step}", one_line(name), step.id)))
        .unzip();
    if names.is_empty() {
        return Ok(());
    }
    let hint = "Supply each with --set NAME=VALUE. For a secret, --set-env NAME=VARIABLE or --set-file NAME=FILE keeps it off the command line.";
    Err(invalid(format!("the trace does not hold these values, so no step has run:{}", lines.concat()), hint)
        .with_data("names", names))
}

fn enter(step: &mut TraceStep, given: &[String]) -> Result<()> {
    match (step.op, given) {
        (Op::Select | Op::Upload, _) => {
            step.selection =
                given.iter().map(|value| Selection { value: value.clone(), label: None }).collect();
        }
        (Op::Fill | Op::Type | Op::Paste | Op::Replace | Op::Download, [value]) => {
            step.value = Some(value.clone())
        }
        (_, [value]) if step.dialog_text.is_some() => step.dialog_text = Some(value.clone()),
        (Op::Navigate | Op::TabCreate, [value]) => step.to = Some(value.clone()),
        (Op::Press, [value]) => step.key = Some(value.clone()),
        (Op::Assert | Op::Wait, [value]) => {
            step.contract.iter_mut().for_each(|it| each_text(it, &|text| text.replace(MASK, value)));
        }
        (_, [value]) => step.value = Some(value.clone()),
        _ => {
            let name = quote(step.variable.as_deref().unwrap_or_default());
            return Err(invalid(
                format!("{name} is set more than once"),
                "Only a select or an upload takes several.",
            ));
        }
    }
    Ok(())
}

fn move_to(trace: &mut Trace, site: &str) -> Result<()> {
    if !site.starts_with("http") || !site.contains("://") || origin(site) != site {
        return Err(invalid(
            format!("{BASE_URL} is not a site"),
            "Give a scheme, host and port only, such as http://localhost:8000.",
        ));
    }
    // The first step may have the URL as it was typed, without a scheme.
    let start = trace.entry.start_url.clone();
    let arrived =
        trace.pages.first().filter(|_| !start.contains("://")).map_or(&start, |page| &page.url).clone();
    let site = site.to_ascii_lowercase();
    let moved = |url: &str| match origin(url) {
        old if !old.is_empty() && [origin(&start), origin(&arrived)].contains(&old) => {
            format!("{site}{}", &url[old.len()..])
        }
        _ => url.into(),
    };
    for step in &mut trace.steps {
        step.contract.iter_mut().for_each(|it| each_text(it, &moved));
        step.to = step.to.as_deref().map(moved);
        step.descriptors_mut().for_each(|it| it.frame = moved(&it.frame));
    }
    trace
        .pages
        .iter_mut()
        .map(|page| &mut page.url)
        .chain([&mut trace.entry.start_url])
        .for_each(|url| *url = moved(url));
    Ok(())
}
