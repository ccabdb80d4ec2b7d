//! A message's headers, kept without their credentials.

use lendtab_protocol::commands::HttpHeader;
use lendtab_protocol::text::shorten;

use super::log::cut;
use crate::secrets::{MASK, Source, is_opaque, is_secret};

const MAX_VALUE_CHARS: usize = 2000;
const MAX_NAME_CHARS: usize = 100;
const MAX_BYTES: usize = 8192;
/// A header with one of these among the words of its name holds a credential, whatever its value looks like.
const CREDENTIAL_WORDS: [&str; 23] = [
    "apikey",
    "assertion",
    "auth",
    "authentication",
    "authorization",
    "cookie",
    "credential",
    "csrf",
    "csrftoken",
    "dpop",
    "jwt",
    "key",
    "otp",
    "pass",
    "passwd",
    "password",
    "pin",
    "secret",
    "session",
    "sessionid",
    "signature",
    "token",
    "xsrf",
];
/// Named like credentials, and needed to follow a request.
const HARMLESS: [&str; 3] = ["idempotency-key", "sec-websocket-key", "surrogate-key"];
const SCHEMES: [&str; 8] =
    ["basic", "bearer", "digest", "dpop", "negotiate", "ntlm", "token", "aws4-hmac-sha256"];
const COOKIE_ATTRIBUTES: [&str; 9] =
    ["domain", "expires", "httponly", "max-age", "partitioned", "path", "priority", "samesite", "secure"];

/// As lines of `name: value`.
#[derive(Debug, Clone, Default)]
pub struct Headers(String);

fn pairs(lines: &str) -> impl Iterator<Item = (&str, &str)> {
    lines.lines().filter_map(|line| line.split_once(':')).map(|(name, value)| (name, value.trim()))
}

fn is_credential(name: &str, value: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let is_named = name.split(['-', '_']).any(|word| CREDENTIAL_WORDS.contains(&word));
    !name.starts_with("access-control-")
        && !HARMLESS.contains(&name.as_str())
        && (is_named || is_secret(&name, value, Source::Data))
}

/// `name=•••`. A cookie without a name is all value, and may end in `=`.
fn cookie_name(pair: &str) -> String {
    match pair.trim().split_once('=') {
        Some((name, value)) if !value.trim_matches('=').is_empty() || !is_opaque(name) => {
            format!("{name}={MASK}")
        }
        _ => MASK.into(),
    }
}

fn masked(name: &str, value: &str) -> String {
    let is = |other: &str| name.eq_ignore_ascii_case(other);
    if is("cookie") {
        Vec::from_iter(value.split(';').map(cookie_name)).join("; ")
    } else if is("set-cookie") {
        let (cookie, rest) = value.split_once(';').unwrap_or((value, ""));
        let is_attribute = |part: &&str| {
            let name = part.split('=').next().unwrap_or_default().trim().to_ascii_lowercase();
            // A server may have folded a second cookie into the line.
            COOKIE_ATTRIBUTES.contains(&name.as_str())
                && part.matches('=').count() <= usize::from(!part.contains(',') || name == "expires")
        };
        rest.split(';').filter(is_attribute).fold(cookie_name(cookie), |line, part| format!("{line};{part}"))
    } else if is("sec-websocket-protocol") {
        // A script can set no other header of a WebSocket, so tokens travel here.
        Vec::from_iter(value.split(',').map(|it| if is_opaque(it.trim()) { MASK } else { it.trim() }))
            .join(", ")
    } else if is_credential(name, value) {
        match value.split_once(' ') {
            Some((scheme, _)) if SCHEMES.contains(&scheme.to_ascii_lowercase().as_str()) => {
                format!("{scheme} {MASK}")
            }
            _ => MASK.into(),
        }
    } else {
        value.into()
    }
}

/// The tokens that a page's script put in a request, to be hidden wherever else they show. Cookies and passwords,
/// which the browser adds, are not remembered: a known secret can be found by guessing at what gets masked.
pub fn tokens_in(request_headers: &str) -> impl Iterator<Item = &str> {
    pairs(request_headers).filter_map(|(name, value)| {
        let token = value.strip_prefix("Bearer ").unwrap_or(value);
        let is_token = !token.contains(' ') && is_opaque(token) && !name.eq_ignore_ascii_case("cookie");
        // A new one with each request would crowd out the secrets that last.
        let is_single_use = ["signature", "dpop"].iter().any(|it| name.to_ascii_lowercase().contains(it));
        (is_token && !is_single_use && is_credential(name, value)).then_some(token)
    })
}

/// What tells one version of a file from the next.
pub fn version_in(response_headers: &str) -> Option<&str> {
    let value = |wanted| pairs(response_headers).find(|(name, _)| name.eq_ignore_ascii_case(wanted));
    value("etag").or_else(|| value("last-modified")).map(|(_, value)| value)
}

impl Headers {
    pub fn new(lines: &str) -> Self {
        let mut kept = String::new();
        for (name, value) in pairs(lines) {
            let is_ours = name.eq_ignore_ascii_case("server-timing") && value.starts_with("lendtab");
            // A cause is worked out from these, so that none may seem to be missing.
            let is_needed = ["access-control-", "content-type", "origin", "x-content-type"]
                .iter()
                .any(|start| name.get(..start.len()).is_some_and(|it| it.eq_ignore_ascii_case(start)));
            if !is_ours && kept.len() < MAX_BYTES * if is_needed { 2 } else { 1 } {
                let mut value = masked(name, value);
                cut(&mut value, MAX_VALUE_CHARS);
                kept.extend([&shorten(name, MAX_NAME_CHARS), ": ", &value, "\n"]);
            }
        }
        kept.shrink_to_fit();
        Self(kept)
    }

    pub fn all(&self, name: &str) -> impl Iterator<Item = &str> {
        pairs(&self.0).filter(move |(other, _)| other.eq_ignore_ascii_case(name)).map(|(_, value)| value)
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        pairs(&self.0).find(|(other, _)| other.eq_ignore_ascii_case(name)).map(|(_, value)| value)
    }

    /// The members of a header that is a list.
    pub fn members(&self, name: &str) -> Vec<&str> {
        self.all(name).flat_map(|it| it.split(',')).map(str::trim).filter(|it| !it.is_empty()).collect()
    }

    /// The content type without its parameters.
    pub fn mime_type(&self) -> &str {
        self.all("content-type").last().and_then(|it| it.split(';').next()).unwrap_or_default().trim()
    }

    pub fn list(&self) -> Vec<HttpHeader> {
        pairs(&self.0).map(|(name, value)| HttpHeader { name: name.into(), value: value.into() }).collect()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::select;

    use super::*;

    #[test]
    fn what_helps_to_debug_stays() {
        for (line, kept) in [
            ("Cookie: a=1; theme=dark", "a=•••; theme=•••"),
            (
                "Set-Cookie: sid=x; Path=/; Expires=Wed, 21 Oct 2026 07:28:00 GMT; HttpOnly",
                "sid=•••; Path=/; Expires=Wed, 21 Oct 2026 07:28:00 GMT; HttpOnly",
            ),
            ("Authorization: Bearer x", "Bearer •••"),
            ("Authorization: open sesame", "•••"),
            ("Access-Control-Allow-Credentials: true", "true"),
            ("WWW-Authenticate: Basic realm=x", "Basic realm=x"),
            ("Keep-Alive: timeout=5", "timeout=5"),
            ("Sec-WebSocket-Protocol: chat, a81f0c2e77d94b1c", "chat, •••"),
        ] {
            assert_eq!(Headers::new(line).list()[0].value, kept);
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_credential_is_kept(
            lead in select(vec![
                "Cookie: a=1; b=", "cookie: ", "Set-Cookie: a=", "Set-Cookie: ", "Set-Cookie: a=1; Path=/, b=",
                "Authorization: ", "Proxy-Authorization: Basic ", "X-API-Key: ", "apikey: ", "X-Auth-Token: ",
                "X-CSRFToken: ", "Ocp-Apim-Subscription-Key: ", "X-Amz-Security-Token: ", "X-Hasura-Admin-Secret: ",
            ]),
            secret in "zq[a-z0-9]{4,30}",
        ) {
            let kept = Headers::new(&format!("Accept: */*\n{lead}{secret}")).0;
            prop_assert!(!kept.contains(&secret) && kept.starts_with("Accept: */*\n"), "{}", kept);
        }
    }
}
