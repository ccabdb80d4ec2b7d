//! Which check of the Fetch standard a cross-origin request failed. The browser says only `net::ERR_FAILED`.

use lendtab_protocol::text::{quote, shorten};

use super::headers::Headers;
use crate::address::origin;

const ALLOW_ORIGIN: &str = "Access-Control-Allow-Origin";
const ALLOW_CREDENTIALS: &str = "Access-Control-Allow-Credentials";
const ALLOW_METHODS: &str = "Access-Control-Allow-Methods";
const ALLOW_HEADERS: &str = "Access-Control-Allow-Headers";

#[derive(Debug, Clone, Default)]
pub struct Preflight {
    pub asked: Headers,
    pub status: Option<u16>,
    pub answer: Headers,
}

/// For a request that the server answered, and whose answer the browser then withheld.
pub fn of_response(url: &str, asked: &Headers, status: u16, answer: &Headers) -> Option<String> {
    let from = asked.get("origin").filter(|from| *from != origin(url))?;
    if asked.get("sec-fetch-mode").is_some_and(|mode| mode != "cors") {
        return None;
    }
    // With the origin allowed, only credentials are left to fail on, unless the page refused a redirect.
    let fault =
        origin_fault(from, answer).or_else(|| credentials_fault(answer).filter(|_| !is_redirect(status)));
    Some(format!("CORS: the response ({status}) {}", fault?))
}

/// Whether the headers alone show that an answer fails. Only the page knows of credentials that it had none to send.
pub fn is_sure_to_fail(asked: &Headers, answer: &Headers) -> bool {
    let Some(from) = asked.get("origin") else { return false };
    // Over plain HTTP the mode is not sent, and a form-like POST has an origin without being checked.
    let is_checked =
        asked.get("sec-fetch-mode").map_or(asked.get("content-length").is_none(), |it| it == "cors");
    let lacks_credentials = asked.get("cookie").is_some() && credentials_fault(answer).is_some();
    is_checked && (origin_fault(from, answer).is_some() || lacks_credentials)
}

/// For a request that was never sent, after its preflight had been answered.
pub fn of_preflight(Preflight { asked, status, answer }: &Preflight) -> Option<String> {
    let status = (*status)?;
    let fault = if is_redirect(status) {
        Some("is a redirect, which is not allowed".into())
    } else {
        origin_fault(asked.get("origin")?, answer)
            .or_else(|| (!matches!(status, 200..300)).then(|| "needs a status of 2xx".into()))
            .or_else(|| list_fault(asked, answer, true))
            .or_else(|| credentials_fault(answer))
            .or_else(|| Some(list_fault(asked, answer, false)? + ", where * does not count with credentials"))
    };
    Some(format!("CORS: the answer to its OPTIONS preflight ({status}) {}", fault?))
}

fn is_redirect(status: u16) -> bool {
    matches!(status, 301..=303 | 307 | 308)
}

fn origin_fault(from: &str, answer: &Headers) -> Option<String> {
    let allowed = Vec::from_iter(answer.all(ALLOW_ORIGIN)).join(", ");
    let shown = quote(&shorten(&allowed, 80));
    match allowed.as_str() {
        _ if answer.get(ALLOW_ORIGIN).is_none() => Some(format!("has no {ALLOW_ORIGIN} header for {from}")),
        allowed if allowed == "*" || allowed == from => None,
        allowed if allowed.contains([',', ' ']) => {
            Some(format!("has several values in {ALLOW_ORIGIN}, {shown}"))
        }
        _ => Some(format!("has {ALLOW_ORIGIN} {shown}, and the origin is {from}")),
    }
}

fn credentials_fault(answer: &Headers) -> Option<String> {
    if answer.get(ALLOW_ORIGIN) == Some("*") {
        return Some(format!("has {ALLOW_ORIGIN} \"*\", which a request with credentials does not accept"));
    }
    (answer.members(ALLOW_CREDENTIALS) != ["true"])
        .then(|| format!("lacks {ALLOW_CREDENTIALS}: true, which a request with credentials needs"))
}

fn list_fault(asked: &Headers, answer: &Headers, takes_wildcard: bool) -> Option<String> {
    let allows_all = |listed: &[&str]| takes_wildcard && listed.contains(&"*");
    let (method, methods) = (asked.get("access-control-request-method")?, answer.members(ALLOW_METHODS));
    if !(["GET", "HEAD", "POST"].contains(&method) || methods.contains(&method) || allows_all(&methods)) {
        return Some(format!("lacks the method {method} in {ALLOW_METHODS}"));
    }
    let headers = answer.members(ALLOW_HEADERS);
    let mut missing = asked.members("access-control-request-headers");
    missing.retain(|name| !allows_all(&headers) && !headers.iter().any(|it| it.eq_ignore_ascii_case(name)));
    (!missing.is_empty()).then(|| format!("lacks {} in {ALLOW_HEADERS}", shorten(&missing.join(", "), 80)))
}

#[cfg(test)]
mod tests {
    use super::*;

    const FROM: &str = "Origin: http://app";

    fn allowing(lines: &str) -> Headers {
        Headers::new(&lines.replace('+', "\nAccess-Control-Allow-"))
    }

    #[test]
    fn a_response_is_blamed_only_for_what_its_headers_show() {
        let cause = |url, asked: &str, status, answer| {
            of_response(url, &Headers::new(asked), status, &allowing(answer))
        };
        for (answer, words) in [
            ("", "no Access-Control-Allow-Origin header for http://app"),
            ("+Origin: http://app/", "\"http://app/\", and the origin is http://app"),
            ("+Origin: *+Origin: *", "several values"),
            ("+Origin: *", "with credentials does not accept"),
            ("+Origin: http://app", "lacks Access-Control-Allow-Credentials"),
        ] {
            assert!(cause("http://api/", FROM, 200, answer).unwrap().contains(words), "{answer}");
        }
        assert_eq!(cause("http://api/", FROM, 200, "+Origin: http://app+Credentials: true"), None);
        assert_eq!(cause("http://api/", FROM, 302, "+Origin: *"), None);
        assert_eq!(cause("http://app/x", FROM, 200, ""), None);
        assert_eq!(cause("http://api/", "", 200, ""), None);
        assert_eq!(cause("http://api/", "Origin: http://app\nSec-Fetch-Mode: no-cors", 200, ""), None);
    }

    #[test]
    fn the_headers_alone_convict_only_a_request_that_is_checked() {
        let fails =
            |asked, answer| is_sure_to_fail(&Headers::new(&format!("{FROM}{asked}")), &allowing(answer));
        assert!(fails("", "") && fails("\nCookie: a", "+Origin: *"));
        assert!(!fails("", "+Origin: *") && !fails("\nSec-Fetch-Mode: no-cors", ""));
        assert!(!fails("\nContent-Length: 1", ""));
    }

    #[test]
    fn so_is_a_preflight() {
        let asked =
            format!("{FROM}\nAccess-Control-Request-Method: PUT\nAccess-Control-Request-Headers: a,b");
        let cause = |status, answer| {
            of_preflight(&Preflight { asked: Headers::new(&asked), status, answer: allowing(answer) })
        };
        for (status, answer, words) in [
            (302, "+Origin: *", "redirect"),
            (404, "", "(404) has no Access-Control-Allow-Origin"),
            (401, "+Origin: *", "status of 2xx"),
            (204, "+Origin: *+Methods: GET, POST", "the method PUT"),
            (204, "+Origin: *+Methods: *+Headers: A", "lacks b in Access-Control-Allow-Headers"),
            (204, "+Origin: *+Methods: *+Headers: *", "with credentials"),
            (204, "+Origin: http://app+Credentials: true+Methods: PUT+Headers: *", "* does not count"),
        ] {
            assert!(cause(Some(status), answer).unwrap().contains(words), "{answer}");
        }
        assert_eq!(
            cause(Some(204), "+Origin: http://app+Credentials: true+Methods: PUT+Headers: a, b"),
            None
        );
        assert_eq!(cause(None, ""), None);
    }
}
