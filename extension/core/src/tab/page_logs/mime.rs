//! Scripts and style sheets that arrive, and that the browser refuses for their MIME type.

use lendtab_protocol::text::{quote, shorten};
use serde::Serialize;

use super::headers::Headers;

/// What only the page can say about a load.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub enum LoadQuestion {
    /// A classic script with `crossorigin` is asked for just as a module is, and may have any type.
    IsModule(String),
    /// In quirks mode a site's own style sheet may have any type.
    IsStrict,
}

#[derive(Debug, PartialEq)]
pub struct Refusal {
    pub cause: String,
    /// It holds only if the page answers yes.
    pub question: Option<LoadQuestion>,
}

fn is_javascript(mime: &str) -> bool {
    let (kind, name) = mime.split_once('/').unwrap_or_default();
    let is_common = ["javascript", "ecmascript"].contains(&name.trim_start_matches("x-"));
    let is_old = name.starts_with("javascript1.") || ["jscript", "livescript"].contains(&name);
    (kind == "application" && is_common) || (kind == "text" && (is_common || is_old))
}

/// For a response with a status of 2xx. `url` is the one that the page asked for.
pub fn refusal(resource_type: &str, url: &str, asked: &Headers, answer: &Headers) -> Option<Refusal> {
    let mime = answer.mime_type().to_ascii_lowercase();
    let is_nosniff = || {
        answer.members("x-content-type-options").first().is_some_and(|it| it.eq_ignore_ascii_case("nosniff"))
    };
    let refused = |what: &str, question| {
        Some(Refusal {
            cause: format!("its MIME type is {}, and {what}", quote(&shorten(&mime, 80))),
            question,
        })
    };
    match resource_type {
        "stylesheet" if mime == "text/css" => None,
        "stylesheet" if is_nosniff() => refused("with nosniff a style sheet needs text/css", None),
        "stylesheet" if ["", "application/x-unknown-content-type"].contains(&mime.as_str()) => None,
        "stylesheet" => refused("a style sheet needs text/css", Some(LoadQuestion::IsStrict)),
        "script" => {
            // A module may also be JSON, CSS or WebAssembly.
            let is_data = asked.get("accept").is_some_and(|it| it != "*/*") || mime == "application/wasm";
            let is_media = ["audio/", "image/", "video/", "text/csv"].iter().any(|it| mime.starts_with(it));
            match () {
                () if is_javascript(&mime) || is_data => None,
                () if is_nosniff() => refused("with nosniff a script needs a JavaScript one", None),
                () if is_media => refused("a script needs a JavaScript one", None),
                () if asked.get("origin").is_none() && asked.get("sec-fetch-mode") != Some("cors") => None,
                () => refused(
                    "a module script needs a JavaScript one",
                    Some(LoadQuestion::IsModule(url.into())),
                ),
            }
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_type_is_refused_only_where_the_browser_is_strict() {
        const NOSNIFF: &str = "\nX-Content-Type-Options: nosniff";
        for (kind, asked, mime, more, expected) in [
            ("script", "Origin: a", "Text/JavaScript; charset=utf-8", NOSNIFF, None),
            ("script", "", "text/plain", "", None),
            ("script", "", "text/plain", NOSNIFF, Some(false)),
            ("script", "", "video/mp2t", "", Some(false)),
            ("script", "Origin: a", "text/html", "", Some(true)),
            ("script", "Sec-Fetch-Mode: cors", "text/html", "", Some(true)),
            ("script", "Origin: a\nAccept: application/json,*/*;q=0.5", "application/json", NOSNIFF, None),
            ("stylesheet", "", "text/css", NOSNIFF, None),
            ("stylesheet", "", "text/html", NOSNIFF, Some(false)),
            ("stylesheet", "", "text/html", "", Some(true)),
            ("image", "", "text/html", NOSNIFF, None),
        ] {
            let found = refusal(
                kind,
                "",
                &Headers::new(asked),
                &Headers::new(&format!("Content-Type: {mime}{more}")),
            );
            assert_eq!(found.map(|it| it.question.is_some()), expected, "{kind} {mime} {more}");
        }
    }
}
