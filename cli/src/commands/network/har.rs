//! Requests as an HTTP Archive 1.2. The extension has masked them already.

use jiff::Timestamp;
use lendtab_protocol::commands::{HttpHeader, LoggedRequest, NetworkRequest, PendingRequest, RequestType};
use lendtab_protocol::wire::PRODUCT_VERSION;
use serde_json::{Value, json};

/// The browser tells extensions neither the protocol's version nor any size.
const UNKNOWN_VERSION: &str = "unknown";
const UNKNOWN: i8 = -1;

/// By their start. One that broke off after its answer has two entries, which become one.
pub fn in_order(
    entries: impl Iterator<Item = LoggedRequest>,
    pending: Vec<PendingRequest>,
) -> Vec<LoggedRequest> {
    let mut requests = Vec::<LoggedRequest>::new();
    for entry in entries {
        match requests.iter_mut().find(|it| it.facts.request_id == entry.facts.request_id) {
            Some(answered) => answered.request.error_text = entry.request.error_text,
            None => requests.push(entry),
        }
    }
    requests.extend(pending.into_iter().map(
        |PendingRequest { method, url, resource_type, request_body, facts }| LoggedRequest {
            request: NetworkRequest { method, url, resource_type, request_body, ..Default::default() },
            facts,
        },
    ));
    requests.sort_by_key(|it| it.facts.started);
    requests
}

pub fn archive(requests: &[LoggedRequest]) -> Value {
    json!({ "log": {
        "version": "1.2",
        "creator": { "name": "Lendtab", "version": PRODUCT_VERSION },
        "comment": "Credentials and other secrets are masked. Long bodies are cut, and end in an ellipsis.",
        "entries": requests.iter().map(entry).collect::<Value>(),
    } })
}

fn header<'a>(headers: &'a [HttpHeader], name: &str) -> &'a str {
    headers.iter().find(|it| it.name.eq_ignore_ascii_case(name)).map_or("", |it| &it.value)
}

/// A URL as RFC 3986 has it, which strict readers insist on. Browsers leave more unescaped, as does our mask.
fn strict_url(url: &str) -> String {
    let url = url.split('#').next().unwrap_or_default();
    let path_at = url.match_indices('/').nth(2).map_or(0, |(at, _)| at);
    let mut strict = String::new();
    for (at, byte) in url.bytes().enumerate() {
        let is_escape =
            || url.get(at + 1..at + 3).is_some_and(|it| it.bytes().all(|it| it.is_ascii_hexdigit()));
        let stays = match byte {
            b'[' | b']' => at < path_at,
            b'%' => is_escape(),
            _ => byte.is_ascii_alphanumeric() || b"-._~:/?@!$&'()*+,;=".contains(&byte),
        };
        if stays { strict.push(byte.into()) } else { strict.push_str(&format!("%{byte:02X}")) }
    }
    strict
}

fn parameters(encoded: &str) -> Value {
    form_urlencoded::parse(encoded.as_bytes())
        .map(|(name, value)| json!({ "name": name, "value": value }))
        .collect()
}

fn cookies<'a>(pairs: impl Iterator<Item = &'a str>) -> Value {
    let pairs = pairs.filter_map(|pair| pair.trim().split_once('='));
    pairs.map(|(name, value)| json!({ "name": name, "value": value })).collect()
}

/// Fields that begin with `_` are the format's way to add one. Those that Chrome writes have its names.
fn entry(LoggedRequest { request, facts }: &LoggedRequest) -> Value {
    let details = facts.details.clone().unwrap_or_default();
    let (asked, answer) = (&details.request_headers, &details.response_headers);
    let url = strict_url(&request.url);
    let [blocked, wait, receive] =
        [details.blocked_ms, details.wait_ms, details.receive_ms].map(|ms| ms.unwrap_or(0));
    let set_cookies = answer.iter().filter(|it| it.name.eq_ignore_ascii_case("set-cookie"));
    let location = header(answer, "location");
    let mime_type = Some(request.mime_type.as_str()).filter(|it| !it.is_empty()).unwrap_or("x-unknown");
    let started = Timestamp::from_millisecond(facts.started as i64).unwrap_or_default();
    let mut entry = json!({
        "startedDateTime": format!("{started:.3}"),
        "time": blocked + wait + receive,
        "request": {
            "method": request.method,
            "url": url,
            "httpVersion": UNKNOWN_VERSION,
            "cookies": cookies(header(asked, "cookie").split(';')),
            "headers": asked,
            "queryString": parameters(url.split_once('?').unwrap_or_default().1),
            "headersSize": UNKNOWN,
            "bodySize": UNKNOWN,
        },
        "response": {
            "status": request.status.unwrap_or(0),
            "statusText": request.status_text,
            "httpVersion": UNKNOWN_VERSION,
            "cookies": cookies(set_cookies.filter_map(|it| it.value.split(';').next())),
            "headers": answer,
            "content": { "size": request.response_body.as_ref().map_or(0, String::len), "mimeType": mime_type },
            "redirectURL": location,
            "headersSize": UNKNOWN,
            "bodySize": UNKNOWN,
        },
        "cache": {},
        "timings": { "blocked": blocked, "send": 0, "wait": wait, "receive": receive },
        "_resourceType": RequestType::of(&request.resource_type),
    });
    if let Some(body) = &request.request_body {
        let mime_type = header(asked, "content-type");
        // The fields of a multipart form are kept as if they had been URL-encoded.
        entry["request"]["postData"] =
            match mime_type.starts_with("multipart/form-data") && !body.contains([' ', '\n']) {
                true => json!({ "mimeType": mime_type, "params": parameters(body) }),
                false => json!({ "mimeType": mime_type, "text": body }),
            };
    }
    request.response_body.iter().for_each(|body| entry["response"]["content"]["text"] = json!(body));
    if !request.error_text.is_empty() {
        entry["response"]["_error"] = json!(request.error_text);
    }
    facts.answered_by.iter().for_each(|by| entry["_answeredBy"] = json!(by));
    let message = |sent: bool, text: &str, ms: u64| json!({ "type": if sent { "send" } else { "receive" }, "time": ms as f64 / 1000.0, "opcode": 1, "data": text });
    if !details.messages.is_empty() {
        entry["_webSocketMessages"] =
            details.messages.iter().map(|it| message(it.sent, &it.text, it.timestamp)).collect();
    }
    let remarks = [
        facts.open.then(|| if request.status.is_some() { "still open" } else { "pending" }.to_owned()),
        facts.answered_by.map(|by| format!("[{by}]")),
        Some(facts.cause.clone()).filter(|cause| !cause.is_empty()),
    ];
    let remarks = Vec::from_iter(remarks.into_iter().flatten());
    if !remarks.is_empty() {
        entry["comment"] = json!(remarks.join(" "));
    }
    entry
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_is_escaped_once() {
        assert_eq!(
            strict_url("http://[::1]:8/a|b?x[]=•%20%é#top"),
            "http://[::1]:8/a%7Cb?x%5B%5D=%E2%80%A2%20%25%C3%A9"
        );
    }
}
