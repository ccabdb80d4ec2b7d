//! Why a page did not load, and what to do about it.

use lendtab_protocol::{Error, Reason};

use crate::address::without_details;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum LoadError {
    /// The navigation was replaced or stopped, or became a download.
    Aborted,
    Refused,
    /// In the browser's words.
    Other(String),
}

/// Follows the browser's code for being offline, where that is only our doing.
const EMULATED: &str = "by emulate --offline";

impl LoadError {
    /// The same in a tab that we keep offline, whose loads the browser takes to be blocked.
    pub fn while_offline(self) -> Self {
        match self.text().contains("BLOCKED_BY_CLIENT") {
            true => Self::Other(format!("net::ERR_INTERNET_DISCONNECTED {EMULATED}")),
            false => self,
        }
    }

    /// The `error_text` of a result.
    pub fn text(&self) -> &str {
        match self {
            Self::Aborted => "net::ERR_ABORTED",
            Self::Refused => "net::ERR_CONNECTION_REFUSED",
            Self::Other(text) => text,
        }
    }
}

const CHECK_THE_SERVER: &str =
    "The fault is at the server or on the way there. Try once more later, or tell the person.";

/// By parts of the browser's code: the cause, and the next step. The first row that fits counts.
const CAUSES: &[(&[&str], &str, &str)] = &[
    (
        &["CLIENT_AUTH"],
        "the site wants a client certificate that the browser did not give",
        "Only the person can provide one. Ask them with `bsk request-help`.",
    ),
    (
        &["ERR_CERT", "PINNED_KEY"],
        "the browser does not trust the site's certificate",
        "Check the host name. Only the person can choose to go on regardless: ask them with `bsk request-help`.",
    ),
    (
        &["ERR_SSL"],
        "no secure connection could be made",
        "If the server speaks plain HTTP, begin the URL with http://. Otherwise tell the person.",
    ),
    (
        &["NAME_NOT_RESOLVED", "NAME_RESOLUTION", "ERR_DNS"],
        "its host name was not found",
        "Check the spelling of the host. A private name may need the person's VPN.",
    ),
    (
        &[EMULATED],
        "the tab is offline",
        "You made it so. Run `bsk emulate --online`, and load the page again.",
    ),
    (&["INTERNET_DISCONNECTED"], "the computer is offline", "Tell the person."),
    (
        &["PROXY", "TUNNEL", "SOCKS"],
        "the browser's proxy did not get through",
        "Tell the person: only they can change the proxy.",
    ),
    (
        &["TOO_MANY_REDIRECTS"],
        "it redirects in a loop",
        "Loading it again will not help. `bsk network` shows the loop, which is often a sign-in that does not hold.",
    ),
    (&["EMPTY_RESPONSE"], "the server closed the connection without an answer", CHECK_THE_SERVER),
    (
        &["CONNECTION_RESET", "CONNECTION_CLOSED", "CONNECTION_ABORTED"],
        "the connection was cut",
        CHECK_THE_SERVER,
    ),
    (&["TIMED_OUT", "UNREACHABLE"], "the server could not be reached", CHECK_THE_SERVER),
    (
        &[
            "INVALID_HTTP_RESPONSE",
            "INVALID_RESPONSE",
            "INVALID_REDIRECT",
            "RESPONSE_HEADERS",
            "DECODING",
            "ERR_HTTP2",
        ],
        "the server's answer is malformed",
        "Check the scheme and the port. If they are right, the fault is the server's.",
    ),
    (&["UNSAFE_PORT"], "the browser never connects to that port", "Serve it on another port."),
    (
        &["UNSAFE_REDIRECT"],
        "it redirects to an address that the browser refuses",
        "`bsk network` shows the redirects.",
    ),
    (
        &["BLOCKED_BY_CLIENT", "BLOCKED_BY_ADMINISTRATOR"],
        "an extension or a policy of the browser blocks it",
        "Do not seek another way there. Tell the person what you need.",
    ),
    (
        &["CACHE_MISS"],
        "it was the answer to a form, which the browser does not send again by itself",
        "Go to the form with `bsk navigate URL`. Sending it again may repeat what it did.",
    ),
];

/// `status` is that of the response, if one came.
pub fn failure(url: &str, error: &LoadError, status: Option<u16>) -> Error {
    let (url, code) = (without_details(url), error.text());
    let failed = |message: String| Error::new(Reason::NavigationFailed, format!("{url} {message}"));
    let sign_in = |message: &str| Error::new(Reason::SignInRequired, format!("{url} {message}"));
    let says = |parts: &[&str]| parts.iter().any(|part| code.contains(part));
    let asks_for_password = says(&["AUTH_CREDENTIALS", "PROXY_AUTH_REQUESTED"]);
    let failure = match (error, status) {
        (LoadError::Refused, _) => {
            Error::new(Reason::ConnectionRefused, format!("{url} refused the connection"))
        }
        (LoadError::Aborted, Some(status @ (204 | 205))) => {
            failed(format!("gave no page: it answered {status}, which means no content"))
                .with_hint("The request was made, and the tab still shows the page before.")
        }
        (LoadError::Aborted, Some(_)) => failed("gave no page, but a file".into())
            .with_hint("Save it with `bsk download --url URL`. The tab still shows the page before."),
        (LoadError::Aborted, None) => {
            failed("gave no page: the load was stopped, or handed to another program".into())
                .with_hint("The tab still shows the page before.")
        }
        _ if says(&["UNEXPECTED_PROXY_AUTH"]) => sign_in(
            "needs a sign-in to a proxy (407), which the browser does not offer, as it uses no proxy there",
        )
        .with_hint("Only the person can set up the proxy. Ask them with `bsk request-help`."),
        (_, None | Some(407)) if asks_for_password && (status.is_some() || says(&["PROXY"])) => {
            sign_in("needs a sign-in to the proxy (407), in the browser's own dialog")
        }
        _ if asks_for_password => sign_in("needs a sign-in (401), in the browser's own dialog"),
        (_, Some(status @ 400..)) => {
            let hint = match status {
                401 | 403 => "Open the site's own sign-in page, and ask the person with `bsk request-help`.",
                ..500 => "The server was reached. Check the path and the query.",
                _ => CHECK_THE_SERVER,
            };
            failed(format!("answered {status}, with no page to show")).with_hint(hint)
        }
        _ => match CAUSES.iter().find(|(parts, ..)| says(parts)) {
            Some((_, cause, hint)) => failed(format!("did not load: {cause} ({code})")).with_hint(*hint),
            None => failed(format!("did not load: {code}")),
        },
    };
    let failure = failure.with_data("error_text", code);
    status.into_iter().fold(failure, |failure, status| failure.with_data("status", status))
}

/// Time ran out before the server answered. No command can read the tab until it does.
pub fn unanswered(message: String) -> Error {
    Error::new(Reason::NavigationTimeout, format!("{message}: the server has not answered")).with_hint(
        "Go elsewhere with `bsk navigate URL`. If the server is only slow, wait with `bsk wait-for-navigation --timeout 2m`.",
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_failure_names_its_own_cause() {
        use Reason::{NavigationFailed, SignInRequired};
        for (code, status, reason, words) in [
            ("INVALID_AUTH_CREDENTIALS", Some(401), SignInRequired, "sign-in (401)"),
            ("INVALID_AUTH_CREDENTIALS", Some(407), SignInRequired, "the proxy"),
            ("PROXY_AUTH_REQUESTED", None, SignInRequired, "the proxy"),
            ("PROXY_CONNECTION_FAILED", None, NavigationFailed, "proxy did not"),
            ("HTTP_RESPONSE_CODE_FAILURE", Some(503), NavigationFailed, "answered 503"),
            ("CERT_DATE_INVALID", None, NavigationFailed, "does not trust"),
            ("BAD_SSL_CLIENT_AUTH_CERT", None, NavigationFailed, "client certificate"),
            ("SOMETHING_NEW", None, NavigationFailed, "net::ERR_SOMETHING_NEW"),
        ] {
            let error =
                failure("https://a.example/?key=1", &LoadError::Other(format!("net::ERR_{code}")), status);
            assert!(error.reason == reason && error.message.contains(words), "{error}");
            assert!(!error.message.contains("key"));
        }
    }
}
