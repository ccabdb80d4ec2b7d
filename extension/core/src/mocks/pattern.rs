//! What `mock add` accepts, and which URLs its pattern then means.

use lendtab_protocol::commands::{MAX_MOCK_BODY_BYTES, MockAdd};
use lendtab_protocol::text::{quote, shorten};
use lendtab_protocol::{Error, Millis, Reason, Result};
use percent_encoding::{CONTROLS, utf8_percent_encode};

use crate::secrets::MASK;

const MAX_PATTERN_BYTES: usize = 500;
const MAX_HEADER_BYTES: usize = 8192;
const MAX_DELAY: Millis = Millis::minutes(10);
const PATTERN_HINT: &str =
    "Give part of the URL, with * for any text, as in /api/orders or /api/users/*/posts.";

/// The texts that a URL must hold, in this order, spelled as the browser spells a URL.
pub fn parts(pattern: &str) -> Vec<String> {
    let parts = pattern.split('*').filter(|part| !part.is_empty());
    parts.map(|part| utf8_percent_encode(part, CONTROLS).to_string()).collect()
}

pub fn matches(pattern: &str, url: &str) -> bool {
    parts(pattern).iter().try_fold(url, |rest, part| Some(&rest[rest.find(part)? + part.len()..])).is_some()
}

/// Refuses a mock that could never answer as it says.
pub fn check(mock: &MockAdd) -> Result<()> {
    let invalid = |message: String| Err(Error::new(Reason::InvalidArgument, message));
    if let Some(problem) = problem_of(&mock.pattern) {
        let message = format!("the pattern {} {problem}", quote(&shorten(&mock.pattern, 80)));
        return invalid(message).map_err(|error| error.with_hint(PATTERN_HINT));
    }
    if let Some(method) = mock.method.as_ref().filter(|it| it.len() > 20 || !is_token(it) || it.contains('*'))
    {
        return invalid(format!("{} is not a method such as GET or POST", quote(&shorten(method, 40))));
    }
    let (status, body) = (mock.response_status(), mock.body.as_deref().unwrap_or_default());
    if body.len() > MAX_MOCK_BODY_BYTES {
        return invalid(format!("the body is over the limit of {MAX_MOCK_BODY_BYTES} bytes"));
    }
    if mock.header.iter().map(String::len).sum::<usize>() > MAX_HEADER_BYTES {
        return invalid(format!("the headers are over the limit of {MAX_HEADER_BYTES} bytes"));
    }
    for (given, (name, value)) in mock.header.iter().zip(mock.response_headers()) {
        if !is_token(&name) || value.contains(|c| !matches!(c, ' '..='~' | '\t')) {
            let given = quote(&shorten(given, 80));
            return invalid(format!(
                "{given} is not a header such as \"Retry-After: 5\", in printable ASCII"
            ));
        } else if name == "set-cookie" {
            return invalid("a mock cannot set a cookie".into());
        }
    }
    match status {
        Some(status @ (204 | 205 | 304)) if !body.is_empty() => {
            invalid(format!("a response with status {status} has no body"))
        }
        Some(..200 | 600..) => invalid("--status takes 200 to 599".into()),
        _ if mock.abort && (mock.status.is_some() || mock.body.is_some() || !mock.header.is_empty()) => {
            invalid("--abort gives no response, so it takes no status, body or header".into())
        }
        _ if mock.delay > Some(MAX_DELAY) => invalid(format!("--delay takes at most {MAX_DELAY}")),
        _ if mock.times == Some(0) => invalid("--times takes 1 or more".into()),
        _ => Ok(()),
    }
}

fn problem_of(pattern: &str) -> Option<String> {
    let count = |sign| pattern.matches(sign).count();
    let is_regex = pattern.starts_with('^')
        || pattern.ends_with('$')
        || [".*", ".+"].iter().any(|it| pattern.starts_with(it))
        || ["\\", "/.*", "/.+", "[^", "(?"].iter().any(|it| pattern.contains(it));
    let scheme =
        pattern.split_once("://").map(|(scheme, _)| scheme).filter(|it| is_token(it) && !it.contains('*'));
    let problem = match pattern {
        "" => "is empty",
        _ if pattern.len() > MAX_PATTERN_BYTES => return Some(format!("is over {MAX_PATTERN_BYTES} bytes")),
        _ if pattern.contains(|c: char| c.is_whitespace() || c.is_control()) => {
            "has a space, which no URL has; a method goes in --method"
        }
        _ if pattern.contains(MASK) => "has a part that was masked as a secret",
        _ if is_regex => "looks like a regular expression",
        _ if count('[') != count(']') || count('(') != count(')') => "has a bracket without its partner",
        _ if pattern.split('?').next()?.contains(['{', '}']) => "has braces, but only * is a wildcard",
        _ if pattern.contains('#') => "has a fragment, which no request has",
        _ if scheme.is_some_and(|it| !["http", "https"].contains(&it)) => "is not for http or https",
        _ => return None,
    };
    Some(problem.into())
}

fn is_token(text: &str) -> bool {
    !text.is_empty()
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&byte))
}
