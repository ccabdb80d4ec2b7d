//! The checks that a request passes before anything reads its body.

use std::time::Instant;

use axum::http::header::{AUTHORIZATION, CONTENT_LENGTH, HOST, ORIGIN, RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderName, StatusCode};
use axum::response::{AppendHeaders, IntoResponse, Response};

pub const MAX_BODY_BYTES: usize = 4 * 1024 * 1024;
/// A tenant may use this many seconds of its rate at once.
const BURST_SECONDS: f64 = 2.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Refusal {
    Host,
    Origin,
    Token,
    TokensUnreadable,
    Rate,
    Body,
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let (status, why) = match self {
            Self::Host => (StatusCode::FORBIDDEN, "Host must be localhost, 127.0.0.1 or [::1]."),
            Self::Origin => (StatusCode::FORBIDDEN, "Web pages may not call this server."),
            Self::Token => (
                StatusCode::UNAUTHORIZED,
                "Send the header `Authorization: Bearer TOKEN`. `bsk mcp token show` prints one.",
            ),
            Self::TokensUnreadable => {
                (StatusCode::SERVICE_UNAVAILABLE, "The tokens cannot be read. `bsk mcp token list` says why.")
            }
            Self::Rate => (StatusCode::TOO_MANY_REQUESTS, "This token is over its rate limit."),
            Self::Body => (StatusCode::PAYLOAD_TOO_LARGE, "The body is over the limit of 4 MiB."),
        };
        let advice = match self {
            Self::Token => Some((WWW_AUTHENTICATE, "Bearer")),
            Self::Rate => Some((RETRY_AFTER, "1")),
            _ => None,
        };
        (status, AppendHeaders(advice), why).into_response()
    }
}

/// Keeps out web pages, and names that have been pointed at loopback. Any port will do: it may be forwarded.
pub fn check_address(headers: &HeaderMap) -> Result<(), Refusal> {
    let host = text(headers, HOST).ok_or(Refusal::Host)?;
    let name = host.parse::<Authority>().map_err(|_| Refusal::Host)?.host().to_ascii_lowercase();
    if host.contains('@') || !["localhost", "127.0.0.1", "[::1]"].contains(&name.as_str()) {
        return Err(Refusal::Host);
    }
    let is_own = headers.get_all(ORIGIN).iter().all(|origin| *origin == format!("http://{host}"));
    is_own.then_some(()).ok_or(Refusal::Origin)
}

pub fn bearer(headers: &HeaderMap) -> Result<&str, Refusal> {
    let (scheme, token) =
        text(headers, AUTHORIZATION).and_then(|it| it.split_once(' ')).ok_or(Refusal::Token)?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim()).ok_or(Refusal::Token)
}

/// A body that states no length is counted as it arrives.
pub fn check_length(headers: &HeaderMap) -> Result<(), Refusal> {
    let stated = text(headers, CONTENT_LENGTH).and_then(|length| length.parse::<u64>().ok());
    if stated > Some(MAX_BODY_BYTES as u64) { Err(Refusal::Body) } else { Ok(()) }
}

fn text(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}

/// The requests that a tenant may still make.
pub struct RateLimiter {
    per_second: f64,
    left: f64,
    counted_at: Instant,
}

impl RateLimiter {
    pub fn new(per_second: u32, now: Instant) -> Self {
        Self { per_second: per_second.into(), left: f64::from(per_second) * BURST_SECONDS, counted_at: now }
    }

    pub fn spend(&mut self, now: Instant) -> Result<(), Refusal> {
        let earned = (now - std::mem::replace(&mut self.counted_at, now)).as_secs_f64() * self.per_second;
        self.left = (self.left + earned).min(self.per_second * BURST_SECONDS);
        if self.left < 1.0 {
            return Err(Refusal::Rate);
        }
        self.left -= 1.0;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn the_rate_limit_comes_back_with_time_but_cannot_be_saved_up() {
        let start = Instant::now();
        let mut rate_limiter = RateLimiter::new(10, start);
        let mut granted =
            |ms| (0..100).filter(|_| rate_limiter.spend(start + Duration::from_millis(ms)).is_ok()).count();
        assert_eq!([0, 500, 500, 3_600_000].map(&mut granted), [20, 5, 0, 20]);
    }
}
