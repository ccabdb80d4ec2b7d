//! Reading a condition. Each complaint names its place, as in `any[1].count`.

use serde_json::{Map, Value, json};

use super::{Condition, ElementPredicate, Predicate, ResponsePattern};
use crate::text::{quote, shorten};
use crate::{Error, Query, Reason, Result, Target};

const VERSION: u64 = 1;
const SWITCHES: [&str; 2] = ["no_console_errors", "network_idle"];
const TARGET_KEYS: [&str; 7] = ["target", "ref", "selector", "role", "name", "label", "by_text"];
const QUALITY_KEYS: [&str; 5] = ["gone", "count", "state", "value", "contains"];
const STATES: &str = "visible hidden enabled disabled checked unchecked mixed selected pressed expanded \
    collapsed focused current readonly required invalid busy";
const HINT: &str = "Write KEY=VALUE, or a JSON object whose keys must all hold: text, no_text, url, url_matches, \
    title, response, no_console_errors, network_idle; an element (target, role, name, label, by_text) with gone, \
    count, state, value or contains; the lists all and any; not.";

impl Condition {
    /// Whether `source` is a condition itself, and not the name of a file that holds one.
    pub fn is_inline(source: &str) -> bool {
        source.trim_start().starts_with(['{', '[']) || short_form(source).is_some()
    }

    /// Reads JSON, or the short form `KEY=VALUE`.
    pub fn parse(source: &str) -> Result<Self> {
        Self::from_json(&Self::json_of(source)?)
    }

    /// The JSON that `source` is, or is short for.
    pub fn json_of(source: &str) -> Result<Value> {
        if source.len() > Self::MAX_BYTES {
            return Err(invalid("", &format!("is over the limit of {} bytes", Self::MAX_BYTES)));
        }
        match short_form(source) {
            Some(json) => Ok(json),
            None => {
                serde_json::from_str(source).map_err(|cause| invalid("", &format!("is not JSON: {cause}")))
            }
        }
    }

    /// The condition that holds when each of `sources` does.
    pub fn parse_all(sources: &[String]) -> Result<Option<Self>> {
        let mut parts = Vec::new();
        for source in sources {
            parts.push(Self::parse(source)?);
        }
        Self::all_of(parts).map(Self::bounded).transpose()
    }

    pub fn from_json(json: &Value) -> Result<Self> {
        let version = &json["version"];
        if version.as_u64().is_some_and(|version| version > VERSION) {
            return Err(invalid(
                "version",
                &format!("is {version}, and this Lendtab reads version {VERSION}"),
            )
            .with_hint("Update Lendtab to read this contract."));
        } else if !version.is_null() && text(version, "version")? != VERSION.to_string() {
            return Err(invalid("version", &format!("must be {VERSION}")));
        }
        read(json, "", 0)?.bounded()
    }

    pub(crate) fn bounded(self) -> Result<Self> {
        if self.checks().len() > Self::MAX_CHECKS {
            return Err(invalid("", &format!("has more than {} checks", Self::MAX_CHECKS)));
        }
        if self.depth() > Self::MAX_DEPTH { Err(too_deep("")) } else { Ok(self) }
    }

    fn depth(&self) -> usize {
        match self {
            Self::All(parts) | Self::Any(parts) => 1 + parts.iter().map(Self::depth).max().unwrap_or(0),
            Self::Not(inner) => 1 + inner.depth(),
            Self::Check(_) => 0,
        }
    }

    fn negated_if(self, negated: bool) -> Self {
        if negated { Self::Not(Box::new(self)) } else { self }
    }
}

fn short_form(source: &str) -> Option<Value> {
    let (key, value) = source.split_once('=').map_or((source, None), |(key, value)| (key, Some(value)));
    let key = key.trim().replace('-', "_");
    let is_word = !key.is_empty() && key.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_');
    match value {
        Some(value) => is_word.then(|| json!({ key: value })),
        None => SWITCHES.contains(&key.as_str()).then(|| json!({ key: true })),
    }
}

fn invalid(place: &str, problem: &str) -> Error {
    let subject = if place.is_empty() { "the condition".into() } else { format!("the condition's {place}") };
    Error::new(Reason::InvalidArgument, format!("{subject} {problem}")).with_hint(HINT)
}

fn too_deep(place: &str) -> Error {
    invalid(place, &format!("is nested more than {} deep", Condition::MAX_DEPTH))
}

fn within(place: &str, key: &str) -> String {
    if place.is_empty() { key.into() } else { format!("{place}.{key}") }
}

fn read(json: &Value, place: &str, depth: usize) -> Result<Condition> {
    if depth > Condition::MAX_DEPTH {
        return Err(too_deep(place));
    }
    let parts = match json {
        Value::Object(fields) => read_object(fields, place, depth)?,
        Value::Array(_) => read_list(json, place, depth)?,
        Value::String(text) => match short_form(text) {
            Some(json) => vec![read(&json, place, depth)?],
            None => return Err(invalid(place, "must be an object, or KEY=VALUE")),
        },
        _ => return Err(invalid(place, "must be an object")),
    };
    Condition::all_of(parts).ok_or_else(|| invalid(place, "names nothing to check"))
}

fn read_list(json: &Value, place: &str, depth: usize) -> Result<Vec<Condition>> {
    let items = json.as_array().filter(|items| !items.is_empty());
    let items = items.ok_or_else(|| invalid(place, "must be a list of one or more conditions"))?;
    let mut parts = Vec::new();
    for (index, item) in items.iter().enumerate() {
        parts.push(read(item, &format!("{place}[{index}]"), depth + 1)?);
    }
    Ok(parts)
}

fn read_object(fields: &Map<String, Value>, outer: &str, depth: usize) -> Result<Vec<Condition>> {
    let mut parts = read_element(fields, outer)?;
    for (key, value) in fields {
        let place = &within(outer, key);
        let words = || filled(value, place);
        let shows = |css| Predicate::Element(Query::Selector(css), ElementPredicate::Shows);
        let (check, negated) = match key.as_str() {
            "all" => {
                parts.extend(read_list(value, place, depth)?);
                continue;
            }
            "any" => {
                parts.push(Condition::Any(read_list(value, place, depth)?));
                continue;
            }
            "not" => {
                parts.push(read(value, place, depth + 1)?.negated_if(true));
                continue;
            }
            "version" if outer.is_empty() => continue,
            key if TARGET_KEYS.contains(&key) || QUALITY_KEYS.contains(&key) => continue,
            // Writers of completion criteria send every key, and leave blank those that they do not mean.
            "url_contains" | "url_matches" | "selector_exists" | "selector_missing" | "text_exists"
            | "text_missing"
                if value.is_null() || value.as_str().is_some_and(|text| text.trim().is_empty()) =>
            {
                continue;
            }
            "text" | "text_exists" => (Predicate::Text(words()?), false),
            "no_text" | "text_missing" => (Predicate::Text(words()?), true),
            "selector_exists" => (shows(words()?), false),
            "selector_missing" => (shows(words()?), true),
            "url" => (Predicate::Url(words()?), false),
            "url_contains" => (Predicate::UrlContains(words()?), false),
            "url_matches" => (Predicate::UrlMatches(words()?), false),
            "title" => (Predicate::Title(words()?), false),
            "response" => (Predicate::Response(response(value, place)?), false),
            "no_console_errors" => (Predicate::NoConsoleErrors, !switch(value, place)?),
            "network_idle" => (Predicate::NetworkIdle, !switch(value, place)?),
            _ => return Err(invalid(outer, &format!("has the unknown key {}", quote(&shorten(key, 40))))),
        };
        parts.push(Condition::Check(check).negated_if(negated));
    }
    Ok(parts)
}

/// The checks of the one element that an object may name.
fn read_element(fields: &Map<String, Value>, outer: &str) -> Result<Vec<Condition>> {
    let mut names = TARGET_KEYS.map(|_| None);
    for (name, key) in names.iter_mut().zip(TARGET_KEYS) {
        *name = fields.get(key).map(|value| filled(value, &within(outer, key))).transpose()?;
    }
    let [target, reference, selector, role, name, label, by_text] = names;
    let query = Target { target, reference, selector, role, name, label, by_text }.optional();
    let query = query.map_err(|error| invalid(outer, &format!("names no one element: {}", error.message)))?;
    let mut parts = Vec::new();
    for key in QUALITY_KEYS {
        let (Some(value), place) = (fields.get(key), &within(outer, key)) else { continue };
        let query = query.clone().ok_or_else(|| invalid(place, "needs an element to go with it"))?;
        let (quality, negated) = match key {
            "gone" => (ElementPredicate::Shows, switch(value, place)?),
            "count" => (count(&text(value, place)?).ok_or_else(|| bad_count(place))?, false),
            "value" => (ElementPredicate::Value(text(value, place)?), false),
            "contains" => (ElementPredicate::Contains(filled(value, place)?), false),
            _ => {
                let wanted = text(value, place)?;
                match STATES.split(' ').find(|state| state.eq_ignore_ascii_case(wanted.trim())) {
                    Some(state @ ("visible" | "hidden")) => (ElementPredicate::Shows, state == "hidden"),
                    Some(state) => (ElementPredicate::State(state), false),
                    None => return Err(invalid(place, &format!("must be one of: {STATES}"))),
                }
            }
        };
        parts.push(Condition::Check(Predicate::Element(query, quality)).negated_if(negated));
    }
    if parts.is_empty() {
        parts.extend(query.map(|query| Condition::Check(Predicate::Element(query, ElementPredicate::Shows))));
    }
    Ok(parts)
}

fn text(value: &Value, place: &str) -> Result<String> {
    match value {
        Value::String(text) => Ok(text.clone()),
        // Some writers of JSON spell 3 as 3.0.
        Value::Number(number) => Ok(number.to_string().trim_end_matches(".0").into()),
        _ => Err(invalid(place, "must be a string")),
    }
}

fn filled(value: &Value, place: &str) -> Result<String> {
    Some(text(value, place)?).filter(|it| !it.trim().is_empty()).ok_or_else(|| invalid(place, "is empty"))
}

fn switch(value: &Value, place: &str) -> Result<bool> {
    let written = value.as_bool().or_else(|| value.as_str()?.parse().ok());
    written.ok_or_else(|| invalid(place, "must be true or false"))
}

fn count(text: &str) -> Option<ElementPredicate> {
    let number = |digits: &str| digits.trim().parse::<u32>().ok();
    let text = text.trim();
    let (sign, rest) = text.split_at(text.find(|c| !"<>=".contains(c))?);
    let (least, most) = match (sign, rest.split_once("..")) {
        ("", Some((least, most))) => (number(least)?, Some(number(most)?)),
        ("" | "=", _) => (number(rest)?, number(rest)),
        (">=", _) => (number(rest)?, None),
        (">", _) => (number(rest)?.checked_add(1)?, None),
        ("<=", _) => (0, Some(number(rest)?)),
        ("<", _) => (0, Some(number(rest)?.checked_sub(1)?)),
        _ => return None,
    };
    most.is_none_or(|most| least <= most).then_some(ElementPredicate::Count(least, most))
}

fn bad_count(place: &str) -> Error {
    invalid(place, "must be a whole number, a bound such as >=2, or a range such as 2..5")
}

fn response(value: &Value, place: &str) -> Result<ResponsePattern> {
    let malformed =
        || invalid(place, "must be a string of the form [METHOD] URL [STATUS], as in POST /orders 201");
    let is_status = |word: &str| match word.as_bytes() {
        [b'1'..=b'5', rest @ ..] => rest == b"xx" || (rest.len() == 2 && rest.iter().all(u8::is_ascii_digit)),
        _ => false,
    };
    let mut words: Vec<_> = value.as_str().ok_or_else(malformed)?.split_whitespace().collect();
    let status = (words.len() > 1).then(|| words.pop_if(|word| is_status(word))).flatten().map(String::from);
    let (method, url) = match words[..] {
        [url] => (None, url),
        [method, url] if method.bytes().all(|byte| byte.is_ascii_alphabetic()) => {
            (Some(method.to_ascii_uppercase()), url)
        }
        _ => return Err(malformed()),
    };
    Ok(ResponsePattern { method, url: url.into(), status })
}
